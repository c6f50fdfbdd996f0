import type { SearchResponse } from "../../core/api.ts";
import { BY_SCORE, compareHits, mergeHits, type RankedHit } from "../../core/hits.ts";
import type { Collected, CollectRequest } from "../../core/reads.ts";
import { finishFacets } from "../facets/facets.ts";
import type { PinnedPartitions } from "../pinned-partitions.ts";
import type { Plan } from "../planner/plan.ts";
import { refinePlan } from "../planner/strategies.ts";
import { completeHits } from "./complete-hits.ts";
import { type GlobalStatistics, scoringOf } from "./global-statistics.ts";
import { rankingByVector } from "./vector-search.ts";

const NOTHING: Collected = { hits: [], total: 0, facets: [] };

/** The rounds after the statistics: each partition's best hits and counts, merged, and then the winners' documents. */
export async function answer(
  pinned: PinnedPartitions,
  plan: Plan,
  statistics: GlobalStatistics,
): Promise<SearchResponse<string>> {
  const { request, collection, bm25, offset, limit, order, facets, cursor, vector } = plan.search;
  if (plan.countsFromStatistics) {
    await pinned.confirmAll();
    const counted = { hits: [], total: statistics.frequencies[0] ?? statistics.documents };
    return request.facets ? { ...counted, facets: {} } : counted;
  }
  refinePlan(plan, statistics, pinned.numbers);
  const scoring = scoringOf(plan.needed, statistics, collection.schema, bm25);
  const collect: CollectRequest = {
    query: plan.query,
    scoring,
    limit: plan.share,
    count: request.count ?? false,
    order: order === BY_SCORE ? [] : order,
    collapse: request.collapse ?? "",
    after: cursor?.after ?? null,
    facets: facets.map(({ source }) => source),
    ignoresMetadata: !plan.usesMetadata,
    ignoresBounds: !plan.usesBounds,
    bring: plan.documentsBrought > 0 ? { count: plan.documentsBrought, select: request.select ?? [] } : null,
  };
  const requestTo = vector ? await rankingByVector(pinned, plan, vector, collect) : () => collect;
  const parts = await pinned.round(
    pinned.numbers.map((partition) =>
      plan.skipped.includes(partition)
        ? pinned.confirm(partition).then(() => NOTHING)
        : pinned.read(partition, "collect", requestTo(partition)),
    ),
  );
  const ranking = await mergeShares(pinned, plan, requestTo, parts);
  const page = ranking.slice(offset, offset + limit);
  const response: SearchResponse<string> = { hits: await completeHits(pinned, plan, scoring, page) };
  if (request.count) response.total = parts.reduce((sum, part) => sum + part.total, 0);
  if (request.facets) response.facets = await finishFacets(pinned, facets, parts);
  if (cursor && ranking.length > offset + limit) response.nextCursor = cursor.next(pinned.versions, page);
  return response;
}

/** A partition that filled its share, with a last hit ahead of the merged last, may have more. It is asked again. */
function mergeShares(
  pinned: PinnedPartitions,
  { depth, share, search: { order } }: Plan,
  requestTo: (partition: number) => CollectRequest,
  parts: readonly Collected[],
): RankedHit[] | Promise<RankedHit[]> {
  const rankings = parts.map(({ hits }) => hits);
  const merged = mergeHits(rankings, depth, order);
  const mayHaveMore = (hits: readonly RankedHit[]) =>
    hits.length === share && (merged.length < depth || compareHits(hits[share - 1], merged[depth - 1], order) < 0);
  if (share === depth || !rankings.some(mayHaveMore)) return merged;
  const askAgain = (partition: number) =>
    pinned.read(partition, "collect", { ...requestTo(partition), limit: depth, count: false, facets: [], bring: null });
  const whole = rankings.map(async (hits, at) =>
    mayHaveMore(hits) ? (await askAgain(pinned.numbers[at])).hits : hits,
  );
  return pinned.round(whole).then((all) => mergeHits(all, depth, order));
}
