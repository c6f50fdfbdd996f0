import type { HitOrder, RankedHit } from "../../core/hits.ts";
import type { CollectRequest } from "../../core/reads.ts";
import { BLOCK_SHIFT, BLOCK_WORDS, lowestBit } from "../segment/blocks.ts";
import { offerNearest } from "../vectors/nearest.ts";
import { SimilarityScorer } from "../vectors/rescorers.ts";
import { type SegmentSearch, scanMatches } from "./block-scan.ts";
import { DocOrder, type Place } from "./doc-order.ts";
import type { ListedLeaf } from "./matcher.ts";
import { rankByScore } from "./max-score.ts";
import type { SortKeys } from "./sort-keys.ts";
import type { Steps } from "./steps.ts";
import { TopDocs } from "./top-docs.ts";

const HITS_PER_STEP = 256;

/** One segment's best hits, in order. `bar` is the hit to beat, once other segments have given enough. */
export function* bestHits(
  search: SegmentSearch,
  { limit, after, ignoresBounds, given }: CollectRequest,
  hitOrder: HitOrder,
  groups: SortKeys | undefined,
  bar: RankedHit | undefined,
): Steps<RankedHit[]> {
  const { view, matcher, meter, effort } = search;
  const order = yield* DocOrder.of(view.segment, hitOrder, meter);
  const top = new TopDocs(limit, order, after ? order.placeOf(after) : undefined, bar && order.placeOf(bar), groups);
  if (ignoresBounds || given || (order.startsWithScore && !order.startsWithHighestScore)) {
    yield* offerMatches(search, top, order, { isScored: true, wants: () => true });
  } else if (order.startsWithScore && matcher instanceof SimilarityScorer) yield* offerNearest(search, matcher, top);
  else if (order.startsWithScore) yield* offerByScore(search, top, order);
  else
    yield* offerMatches(search, top, order, {
      isScored: order.usesScore,
      isKeyFirst: true,
      wants: byLeadKey(top, order, true),
    });

  const places: Place[] = [];
  for (let place = top.pop(); place; place = top.pop()) {
    places.push(order.usesScore ? place : { ...place, score: matcher.score(place.doc, 0) });
    if (meter.isDue(order.usesScore ? 1 : effort)) yield;
  }
  places.reverse();
  const hits: RankedHit[] = [];
  for (let from = 0; from < places.length; from += HITS_PER_STEP) {
    hits.push(...order.hitsOf(places.slice(from, from + HITS_PER_STEP), groups));
    if (meter.isDue(4)) yield;
  }
  return hits;
}

function* offerByScore(search: SegmentSearch, top: TopDocs, order: DocOrder): Steps<void> {
  const leaves: ListedLeaf[] = [];
  search.matcher.listLeaves(leaves, true);
  const tried = leaves.some((leaf) => leaf.scoring) ? yield* rankByScore(search, leaves, top) : undefined;
  if (top.threshold > 0 || search.matcher.alwaysScores) return;
  // Nothing was pruned, so the matches that are left all score 0, and the next key decides among them.
  const wants = byLeadKey(top, order, top.start?.score === 0);
  yield* offerMatches(search, top, order, { isScored: false, wants, tried });
}

/** Passes over the blocks that lie wholly beyond the bar, or wholly before the start. */
function byLeadKey(top: TopDocs, order: DocOrder, isStartKeyed: boolean): (block: number) => boolean {
  const { least, greatest } = order.lead;
  const startKey = top.start && isStartKeyed ? order.leadKeyOf(top.start) : Number.NEGATIVE_INFINITY;
  return (block) => greatest[block] >= startKey && (!top.bar || least[block] <= order.leadKeyOf(top.bar));
}

interface Offering {
  /** Otherwise every match is offered with a score of 0. */
  readonly isScored: boolean;
  /** Whether a match whose lead key is beyond the bar can be passed over without its score. */
  readonly isKeyFirst?: boolean;
  readonly tried?: ReadonlySet<number>;
  wants(block: number): boolean;
}

function offerMatches(search: SegmentSearch, top: TopDocs, order: DocOrder, offering: Offering): Steps<void> {
  const { matcher, meter, effort } = search;
  const { isScored, isKeyFirst, tried, wants } = offering;
  const { keys, blockOrder } = order.lead;
  // Documents that arrived in order of the key are best taken from the end that the blocks are taken from.
  const isBackwards = keys[0] > keys[keys.length - 1];
  function offerWord(first: number, word: number): void {
    for (let rest = word; rest !== 0;) {
      const bit = isBackwards ? 31 - Math.clz32(rest) : lowestBit(rest);
      rest ^= 1 << bit;
      if (isScored && isKeyFirst && top.bar && keys[first + bit] > order.leadKeyOf(top.bar)) continue;
      if (!tried?.has(first + bit)) top.offer(first + bit, isScored ? matcher.score(first + bit, 0) : 0);
    }
  }
  function* collect(block: number, mask: Int32Array): Steps<void> {
    for (let step = 0; step < BLOCK_WORDS; step++) {
      const word = isBackwards ? BLOCK_WORDS - 1 - step : step;
      if (mask[word] === 0) continue;
      offerWord((block << BLOCK_SHIFT) + (word << 5), mask[word]);
      if (isScored && meter.isDue(effort)) yield;
    }
  }
  return scanMatches(search, { wants, collect }, blockOrder);
}
