import type { SearchRequest } from "../../core/api.ts";
import type { Bm25Parameters } from "../../core/bm25.ts";
import { invalid } from "../../core/errors.ts";
import { BY_SCORE, type HitOrder, SCORE } from "../../core/hits.ts";
import { DEFAULTS, LIMITS } from "../../core/limits.ts";
import type { Query } from "../../core/query.ts";
import type { Schema } from "../../core/schema.ts";
import type { Collection } from "../collections.ts";
import { type Facet, facetsOf } from "../facets/facets.ts";
import { checkStrategyNames } from "../planner/strategies.ts";
import type { QueryContext } from "../query/compiler.ts";
import { contextOf, queryOf } from "../query/request-query.ts";
import { Cursor } from "./cursor.ts";
import { type VectorSearch, withVector } from "./vector-search.ts";

/** A request, checked against its collection and with its defaults filled in. */
export interface Search {
  readonly collection: Collection;
  readonly request: SearchRequest;
  readonly context: QueryContext;
  /** With `like`, only the filter until the words have been chosen. */
  readonly query: Query;
  readonly vector: VectorSearch | undefined;
  readonly bm25: Bm25Parameters;
  readonly offset: number;
  readonly limit: number;
  readonly order: HitOrder;
  readonly facets: readonly Facet[];
  readonly cursor: Cursor | undefined;
  /** Equal for requests with equal answers. Absent when the result cache is bypassed. */
  readonly cacheKey: string | undefined;
}

export function checkSearch(collection: Collection, request: SearchRequest): Search {
  const { schema } = collection;
  const { limit = DEFAULTS.limit, collapse, like } = request;
  const context = contextOf(request, schema);
  const { query, vector } =
    request.vector || request.fusion
      ? withVector(request, context)
      : { query: queryOf(request, context), vector: undefined };
  const bm25 = { k1: request.bm25?.k1 ?? DEFAULTS.k1, b: request.bm25?.b ?? DEFAULTS.b };
  const order = request.sort?.length ? orderOf(request.sort, schema) : BY_SCORE;
  if (collapse !== undefined) schema.requireValues(collapse, "collapse");
  if (like && (like.id === undefined) === (like.text === undefined)) throw invalid("like: give either id or text");
  for (const name of request.highlight ?? []) schema.requireText(name, "highlight");
  if (request.disable) checkStrategyNames(request.disable);
  const cursor =
    request.cursor === undefined ? undefined : Cursor.of(request, collection, [query, vector, bm25, order]);
  const offset = cursor?.offset ?? request.offset ?? 0;
  if (offset + limit > LIMITS.resultWindow) {
    const what = cursor ? "with collapse, the hits of all pages" : "offset + limit";
    throw invalid(`${what} may be at most ${LIMITS.resultWindow}`);
  }
  const facets = facetsOf(request, context);
  const isCached = request.cache !== false && !request.explain && !cursor;
  const cacheKey = isCached ? JSON.stringify({ ...request, timeoutMs: 0, allowPartial: 0 }) : undefined;
  return { collection, request, context, query, vector, bm25, offset, limit, order, facets, cursor, cacheKey };
}

function orderOf(sort: NonNullable<SearchRequest["sort"]>, schema: Schema): HitOrder {
  return sort.map(({ field, order }) =>
    field === "_score" && !schema.find(field)
      ? { field: SCORE, isDescending: order !== "asc" }
      : { field: schema.requireValues(field, "sort").name, isDescending: order === "desc" },
  );
}
