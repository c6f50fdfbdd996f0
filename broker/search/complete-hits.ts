import type { Hit, Passage, ScorePart } from "../../core/api.ts";
import { termScore } from "../../core/bm25.ts";
import type { RankedHit } from "../../core/hits.ts";
import { checkAnswerSize, DEFAULTS, SCORE_PART_BYTES } from "../../core/limits.ts";
import type { Leaf } from "../../core/query.ts";
import type { Annotation, FoundPassage, MatchedLeaf } from "../../core/reads.ts";
import type { PinnedPartitions } from "../pinned-partitions.ts";
import type { Plan } from "../planner/plan.ts";
import { formatTerm } from "../query/format-query.ts";
import type { WeighedLeaves } from "./global-statistics.ts";

/** Gives a page's hits their documents, highlights and explanations, in one round at most. */
export function completeHits(
  pinned: PinnedPartitions,
  plan: Plan,
  scoring: WeighedLeaves,
  page: readonly RankedHit[],
): Hit<string>[] | Promise<Hit<string>[]> {
  const { select, explain, highlight } = plan.search.request;
  const wantsDocuments = select?.length !== 0;
  const hits = page.map(
    ({ id, score, document }): Hit<string> => (wantsDocuments ? { id, score, document } : { id, score }),
  );
  if (!wantsDocuments && !explain && !highlight) return hits;
  const lacking = explain || highlight ? hits : hits.filter(({ document }) => !document);
  // Everything that a partition counts is counted here, so that no layout answers what another refuses.
  const checked = (annotationBytes: number) => {
    checkAnswerSize(hits.reduce((sum, { document = "" }) => sum + document.length, annotationBytes));
    return hits;
  };
  return lacking.length === 0 ? checked(0) : fillIn(pinned, plan, scoring, lacking).then(checked);
}

/** Returns the size of the annotations. */
async function fillIn(
  pinned: PinnedPartitions,
  plan: Plan,
  scoring: WeighedLeaves,
  hits: Hit<string>[],
): Promise<number> {
  const { request, collection } = plan.search;
  const { select, explain = false, passages } = request;
  const highlight = [...new Set(request.highlight)];
  const annotating = {
    query: plan.query,
    scoring,
    explain,
    highlight,
    passageCount: passages?.count ?? DEFAULTS.passages,
    passageLength: passages?.length ?? DEFAULTS.passageLength,
  };
  const wantsDocuments = select?.length !== 0 && hits.some(({ document }) => !document);
  const wantsAnnotations = explain || highlight.length > 0;
  async function ask(partition: number, ids: string[]): Promise<{ document?: string; annotation?: Annotation }[]> {
    const [fetched, annotated] = await Promise.all([
      wantsDocuments ? pinned.read(partition, "fetch", { ids, select: select ?? [] }) : undefined,
      wantsAnnotations ? pinned.read(partition, "annotate", { ids, ...annotating }) : undefined,
    ]);
    return ids.map((_, at) => ({ document: fetched?.documents[at], annotation: annotated?.hits[at] }));
  }
  const ids = hits.map(({ id }) => id);
  const answers = await pinned.readByIds(ids, collection.schema.partitioning, ask);
  for (const [at, { document, annotation = NO_ANNOTATION }] of answers.entries()) {
    const hit = hits[at];
    if (wantsDocuments) hit.document = document;
    if (request.highlight) hit.highlights = highlightsOf(annotation.passages, highlight);
    if (explain) hit.explanation = annotation.leaves.map((leaf) => scorePartOf(leaf, plan.needed.leaves, scoring));
    if (explain && plan.fused) hit.fusion = plan.fused.get(hit.id);
  }
  return answers.reduce((sum, { annotation }) => sum + sizeOf(annotation), 0);
}

const NO_ANNOTATION: Annotation = { leaves: [], passages: [] };

function sizeOf({ leaves, passages } = NO_ANNOTATION): number {
  return passages.reduce((sum, { text }) => sum + text.length, leaves.length * SCORE_PART_BYTES);
}

function highlightsOf(found: readonly FoundPassage[], fields: readonly string[]): Record<string, Passage[]> {
  const passages = fields.map((): Passage[] => []);
  for (const { field, text, offsets } of found) {
    const matches: Passage["matches"] = [];
    for (let at = 0; at < offsets.length; at += 2) matches.push([offsets[at], offsets[at + 1]]);
    passages[field].push({ text, matches });
  }
  return Object.fromEntries(fields.map((name, field) => [name, passages[field]]));
}

function scorePartOf(
  { place, frequency, length }: MatchedLeaf,
  leaves: readonly Leaf[],
  scoring: WeighedLeaves,
): ScorePart {
  const { field, boost } = leaves[place];
  const averageLength = scoring.averageLengths[place];
  const score = termScore(scoring.weights[place], frequency, length, averageLength, scoring.k1, scoring.b);
  return {
    field,
    term: formatTerm(leaves[place]),
    score,
    boost,
    idf: scoring.idfs[place],
    tf: frequency,
    length,
    averageLength,
  };
}
