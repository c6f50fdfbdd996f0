import { type Bm25Parameters, inverseDocumentFrequency, type Scoring } from "../../core/bm25.ts";
import { type CountedTerm, countedTerms, type Leaf, termKey } from "../../core/query.ts";
import type { Statistics, StatisticsRequest, Totals } from "../../core/reads.ts";
import type { Schema } from "../../core/schema.ts";
import type { Summary } from "../../core/summary.ts";
import type { PinnedPartitions } from "../pinned-partitions.ts";

/** The distinct terms whose frequencies a query's scores depend on. */
export class NeededTerms {
  readonly terms: CountedTerm[] = [];
  readonly keys: string[];
  /** For each leaf, the places of its terms in `terms`. */
  readonly ofLeaves: number[][];

  constructor(readonly leaves: readonly Leaf[]) {
    const places = new Map<string, number>();
    this.ofLeaves = leaves.map((leaf) =>
      countedTerms(leaf).map((term) => {
        const key = termKey(term);
        const place = places.get(key) ?? this.terms.push(term) - 1;
        places.set(key, place);
        return place;
      }),
    );
    this.keys = [...places.keys()];
  }
}

/** The statistics of one index that held every partition's documents. */
export interface GlobalStatistics extends Totals {
  readonly frequencies: readonly number[];
  /** For some fields, each pinned partition's summary. */
  readonly summaries: ReadonlyMap<string, readonly Summary[]>;
  /** What each pinned partition sent, unless the sums came from elsewhere. */
  readonly parts?: readonly Statistics[];
}

export async function gatherStatistics(
  pinned: PinnedPartitions,
  request: StatisticsRequest,
): Promise<GlobalStatistics> {
  const parts = await pinned.readAll("statistics", request);
  const sumEach = (key: "fieldDocuments" | "fieldTokens" | "frequencies") =>
    parts[0][key].map((_, at) => parts.reduce((sum, part) => sum + part[key][at], 0));
  return {
    documents: parts.reduce((sum, part) => sum + part.documents, 0),
    fieldDocuments: sumEach("fieldDocuments"),
    fieldTokens: sumEach("fieldTokens"),
    frequencies: sumEach("frequencies"),
    summaries: new Map(request.fields.map((field, at) => [field, parts.map((part) => part.summaries[at])])),
    parts,
  };
}

export function placeOfTextField(schema: Schema, field: string): number {
  return schema.textFields.findIndex(({ name }) => name === field);
}

/** A scoring, and the idf that went into each of its weights. */
export interface WeighedLeaves extends Scoring {
  readonly idfs: readonly number[];
}

/** Works out each leaf's weight once, so that every partition multiplies by the same double. */
export function scoringOf(
  needed: NeededTerms,
  statistics: GlobalStatistics,
  schema: Schema,
  { k1, b }: Bm25Parameters,
): WeighedLeaves {
  const idfs: number[] = [];
  const weights: number[] = [];
  const averageLengths: number[] = [];
  needed.leaves.forEach((leaf, at) => {
    const field = placeOfTextField(schema, leaf.field);
    const documents = statistics.fieldDocuments[field];
    let idf = 0;
    for (const place of needed.ofLeaves[at]) idf += inverseDocumentFrequency(documents, statistics.frequencies[place]);
    idfs.push(idf);
    weights.push(leaf.boost * idf);
    // With no live document in the field nothing is scored, but deleted ones are still bounded.
    averageLengths.push(documents === 0 ? 1 : statistics.fieldTokens[field] / documents);
  });
  return { k1, b, weights, averageLengths, idfs };
}
