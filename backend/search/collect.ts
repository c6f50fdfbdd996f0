import { invalid, quote } from "../../core/errors.ts";
import { BY_SCORE, mergeHits, type RankedHit } from "../../core/hits.ts";
import type { Collected, CollectRequest } from "../../core/reads.ts";
import { blockCountOf } from "../segment/blocks.ts";
import type { SegmentView, Snapshot } from "../store/snapshot.ts";
import { rescoringOf } from "../vectors/rescorers.ts";
import { bestHits } from "./best-hits.ts";
import { QueryBinder } from "./bind-query.ts";
import { bringDocuments } from "./documents.ts";
import type { FacetTables } from "./facets/facet-tables.ts";
import { MatchSet } from "./match-set.ts";
import { type SortKeys, sortKeysOf } from "./sort-keys.ts";
import type { Meter, Steps } from "./steps.ts";

/** A partition's share of an answer. */
export function* collect(
  snapshot: Snapshot,
  request: CollectRequest,
  meter: Meter,
  tables: FacetTables,
): Steps<Collected> {
  const { limit, collapse, facets } = request;
  const order = request.order.length > 0 ? request.order : BY_SCORE;
  const binder = new QueryBinder(request.query, request.scoring, meter, !request.ignoresMetadata);
  const rescoring = rescoringOf(request, meter);
  let hits: RankedHit[] = [];
  let total = 0;
  if (facets.length > 0) tables.start(facets);
  for (const view of snapshot.largestFirst) {
    const groups = collapse === "" ? undefined : yield* groupsOf(view, collapse, meter);
    const matcher = yield* binder.bind(view.segment);
    if (!matcher) {
      meter.work.blocksSkipped += blockCountOf(view.segment.docCount);
      continue;
    }
    const search = { view, matcher: rescoring?.(matcher, view.segment) ?? matcher, meter, effort: binder.effort };
    if (request.count || facets.length > 0) {
      const matches = yield* MatchSet.of(search);
      const { bits, count } = matches;
      total += count;
      if (count > 0) yield* tables.add({ view, bits, count, meter });
      matches.giveBack();
    }
    if (limit === 0) continue;
    const best = yield* bestHits(search, request, order, groups, hits.length === limit ? hits[limit - 1] : undefined);
    hits = hits.length === 0 ? best : mergeHits([hits, best], limit, order);
  }
  if (request.bring) yield* bringDocuments(snapshot, hits, request.bring, meter);
  return { hits, total, facets: facets.length > 0 ? yield* tables.finish(meter) : [] };
}

/** Any live list is refused, whether or not it matches, so that the refusal cannot depend on what was pruned. */
function* groupsOf({ segment, deletions }: SegmentView, field: string, meter: Meter): Steps<SortKeys> {
  const groups = yield* sortKeysOf(segment.field(field), false, meter);
  if (groups.docsWithLists.every((doc) => deletions.has(doc))) return groups;
  throw invalid(`collapse: ${quote(field)} is not single-valued: some documents have several values in it`);
}
