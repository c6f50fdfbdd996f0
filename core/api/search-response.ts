import { z } from "zod";
import { document } from "./cluster.ts";
import { count, fieldValue } from "./values.ts";

const passage = z.object({
  text: z.string().describe("Plain text, cut from one value of the field."),
  matches: z.array(z.tuple([count, count])).describe("Each match's start and end in `text`, in UTF-16 units."),
});

const scorePart = z.object({
  field: z.string(),
  term: z.string(),
  score: z.number().describe("Added up in order, the parts' scores give the hit's BM25 score."),
  boost: z.number().describe("Times the field's weight."),
  idf: z.number(),
  tf: count,
  length: count,
  averageLength: z.number(),
});

const fusedPart = z.object({
  ranking: z.enum(["words", "vector"]),
  rank: count.describe("From 1."),
  score: z.number().describe("The hit's score in that ranking."),
  share: z.number().describe("What that adds to the fused score."),
});

const hit = z.object({
  id: z.string(),
  score: z.number(),
  document: document.optional(),
  highlights: z.record(z.string(), z.array(passage)).optional().describe("For each field, the best first."),
  explanation: z.array(scorePart).optional(),
  fusion: z.array(fusedPart).optional().describe("With `explain`: the rankings whose windows held a fused hit."),
});

const facetBucket = z.object({
  value: fieldValue,
  count,
  from: fieldValue.optional().describe("For ranges and histograms: the bucket's start."),
  to: fieldValue.optional().describe("Its end, which is not included."),
});

const termShare = {
  documents: count.describe("Those with a token in the field."),
  tokens: count,
  frequency: count.describe("The documents that hold the term."),
};

const explanation = z.object({
  query: z.string().describe("The analyzed query, as it was run."),
  strategies: z.array(z.string()).describe("Those that fired."),
  statistics: z.array(
    z.object({
      field: z.string(),
      term: z.string(),
      ...termShare,
      partitions: z.array(z.object({ partition: count, ...termShare })),
    }),
  ),
  partitions: z.array(
    z.object({
      partition: count,
      reads: count,
      microseconds: count,
      postings: count,
      postingsOpened: count,
      blocksRead: count,
      blocksSkipped: count,
      bytesRead: count,
      vectors: z.object({ scanned: count, scannedBytes: count, rescored: count }).optional(),
    }),
  ),
});

export const searchResponse = z.object({
  hits: z.array(hit),
  total: count.optional(),
  facets: z.record(z.string(), z.array(facetBucket)).optional(),
  nextCursor: z.string().optional().describe("Absent on the last page."),
  likeWords: z.array(z.string()).optional().describe("The words that `like` searched for, most telling first."),
  explain: explanation.optional(),
  missingPartitions: z.array(count).optional().describe("Present with `allowPartial`."),
});

export type Passage = z.output<typeof passage>;
export type ScorePart = z.output<typeof scorePart>;
export type FusedPart = z.output<typeof fusedPart>;
export type FacetBucket = z.output<typeof facetBucket>;
export type Explanation = z.output<typeof explanation>;

/** Inside Concord a document is its JSON text, which keeps every digit: `Hit<string>`. */
export type Hit<Document> = Omit<z.output<typeof hit>, "document"> & { document?: Document };
export type SearchResponse<Document> = Omit<z.output<typeof searchResponse>, "hits"> & { hits: Hit<Document>[] };
