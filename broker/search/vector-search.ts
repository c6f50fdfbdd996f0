import type { SearchRequest } from "../../core/api.ts";
import { invalid, quote } from "../../core/errors.ts";
import { BY_SCORE, mergeHits } from "../../core/hits.ts";
import { checkId } from "../../core/ids.ts";
import { partitionIn } from "../../core/partition.ts";
import { ALL, addsToScore, allOf, type Clause, hasScore, NONE, type Query } from "../../core/query.ts";
import { type CollectRequest, type Nearest, UNSCORED } from "../../core/reads.ts";
import type { Field } from "../../core/schema.ts";
import { checkVector } from "../../core/vectors.ts";
import type { PinnedPartitions } from "../pinned-partitions.ts";
import type { Plan } from "../planner/plan.ts";
import type { QueryContext } from "../query/compiler.ts";
import { filtered, queryOf, wordsOf } from "../query/request-query.ts";
import { type Fusion, fuse, fusionOf, sumOfShares } from "./fusion.ts";
import { fetchSource } from "./more-like-this.ts";

/** A request's `vector` and `fusion`, checked. */
export interface VectorSearch {
  readonly field: Field;
  /** Rounded to float32; or the id of the document that has them. */
  readonly source: readonly number[] | string;
  /** The documents that are ranked by similarity. */
  readonly candidates: Query;
  /** Absent when there are no words to rank by. */
  readonly fusion: Fusion | undefined;
}

/** The search's query, which with fusion is that of the words' ranking, and its vector. */
export function withVector(request: SearchRequest, context: QueryContext): { query: Query; vector: VectorSearch } {
  if (!request.vector) throw invalid("fusion: there is no vector to fuse the words with");
  const { field: name, id } = request.vector;
  // Packed floats have no empty list apart from none, so JSON has none either.
  const values = request.vector.values?.length ? request.vector.values : undefined;
  const field = context.schema.require(name, "vector");
  if (!field.space) throw invalid(`vector: ${quote(name)} is a ${field.type} field, not a vector`);
  if ((values === undefined) === (id === undefined)) throw invalid("vector: give either values or id");
  const source = values ? [...checkVector(values, field.space, `vector: field ${quote(name)}`)] : checkId(String(id));
  const fusion = fusionOf(request.fusion);

  let filter = queryOf({ filter: request.filter }, context);
  // A document that the search starts from is in neither ranking.
  const ids = [...new Set([id, request.like?.id].flatMap((given) => (given === undefined ? [] : checkId(`${given}`))))];
  if (ids.length > 0) filter = filtered(filter, allOf([{ occur: "not", query: { kind: "ids", ids } }]));
  const words = wordsOf(request, context);
  // A query such as `places:uk` ranks nothing, and only restricts.
  const isFused = request.like !== undefined || !words || hasScore(words);
  const matches = filtered(words ? restrictionsOf(words) : ALL, filter);
  const candidates = filtered(matches, { kind: "exists", field: name });
  const vector = { field, source, candidates, fusion: isFused ? fusion : undefined };
  return { query: isFused ? filtered(words ?? NONE, filter) : candidates, vector };
}

/** The clauses that score nothing and that every match must pass: `places:uk` and `-coffee` beside `cocoa`. */
function restrictionsOf(query: Query): Query {
  if (!hasScore(query)) return query;
  if (query.kind !== "boolean") return ALL;
  const needsEveryWord = query.minShould >= query.clauses.filter(({ occur }) => occur === "should").length;
  return allOf(
    query.clauses.flatMap((clause): Clause | [] => {
      if (!addsToScore(clause.occur)) return clause;
      const isRequired = clause.occur === "must" || (clause.occur === "should" && needsEveryWord);
      return isRequired ? { occur: "filter", query: restrictionsOf(clause.query) } : [];
    }),
  );
}

/**
 * Turns the request that would rank by words into each partition's request to rank by similarity. With fusion, that
 * takes a round for the two rankings, and a partition then ranks its documents among them by the fused scores. Either
 * way the partitions sort, collapse, page and count as they do for words.
 */
export async function rankingByVector(
  pinned: PinnedPartitions,
  plan: Plan,
  vector: VectorSearch,
  byWords: CollectRequest,
): Promise<(partition: number) => CollectRequest> {
  const nearest = await nearestOf(pinned, plan, vector);
  const { candidates, fusion } = vector;
  if (!fusion) return () => ({ ...byWords, nearest });
  const { query, scoring, ignoresMetadata, ignoresBounds } = byWords;
  const window = { ...UNSCORED, limit: fusion.window, facets: [], ignoresMetadata, ignoresBounds };
  const requests = [
    { ...window, query, scoring },
    { ...window, query: candidates, nearest },
  ];
  const { numbers } = pinned;
  const parts = await pinned.round(
    requests.flatMap((request) => numbers.map((partition) => pinned.read(partition, "collect", request))),
  );
  const [words, similar] = [parts.slice(0, numbers.length), parts.slice(numbers.length)].map((own) =>
    mergeHits(
      own.map(({ hits }) => hits),
      fusion.window,
      BY_SCORE,
    ),
  );
  plan.fused = fuse(fusion, words, similar);
  const owned = pinned.layout.partitions.map(() => ({ ids: [] as string[], scores: [] as number[] }));
  for (const [id, shares] of plan.fused) {
    const { ids, scores } = owned[partitionIn(pinned.layout, id, plan.search.collection.schema.partitioning)];
    ids.push(id);
    scores.push(sumOfShares(shares));
  }
  return (partition) => {
    const { ids, scores } = owned[partition];
    return { ...byWords, scoring: UNSCORED.scoring, query: { kind: "ids", ids }, given: { scores } };
  };
}

async function nearestOf(
  pinned: PinnedPartitions,
  { search }: Plan,
  { field, source }: VectorSearch,
): Promise<Nearest> {
  if (typeof source !== "string") return { field: field.name, values: source };
  const values = (await fetchSource(pinned, search.collection, source, [field.name], "vector")).vector(field);
  if (values) return { field: field.name, values: [...values] };
  throw invalid(`vector: the document ${quote(source)} has no value in ${quote(field.name)}`);
}
