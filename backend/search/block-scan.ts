import { BLOCK_DOCS, BLOCK_SHIFT, BLOCK_WORDS, blockCountOf } from "../segment/blocks.ts";
import type { SegmentView } from "../store/snapshot.ts";
import { borrowMask, type Matcher, returnMask } from "./matcher.ts";
import type { Meter, Steps } from "./steps.ts";

/** One query on one segment. */
export interface SegmentSearch {
  readonly view: SegmentView;
  readonly matcher: Matcher;
  readonly meter: Meter;
  /** What one block costs, for the meter. */
  readonly effort: number;
}

/** Takes a segment's matches, a block at a time. */
export interface Collector {
  /** False when no match in the block could change the result. */
  wants(block: number): boolean;
  /** `mask` has a bit for each match in the block, and is only lent. Work that may be long comes back as steps. */
  collect(block: number, mask: Int32Array): Steps<void> | undefined;
}

/** Sets the block's live documents in `mask`, and says whether there are any. */
function fillWithLive({ segment, deletions }: SegmentView, block: number, mask: Int32Array): boolean {
  const { bits } = deletions;
  const base = block * BLOCK_WORDS;
  let live = 0;
  if (segment.docCount - (block << BLOCK_SHIFT) >= BLOCK_DOCS) {
    for (let word = 0; word < BLOCK_WORDS; word++) live |= mask[word] = ~bits[base + word];
    return live !== 0;
  }
  for (let word = 0; word < BLOCK_WORDS; word++) {
    const docsLeft = segment.docCount - ((base + word) << 5);
    const inSegment = docsLeft >= 32 ? -1 : docsLeft <= 0 ? 0 : ~(-1 << docsLeft);
    live |= mask[word] = inSegment & ~bits[base + word];
  }
  return live !== 0;
}

/** Gives the collector every live match that it wants, without scoring any. */
export function* scanMatches(search: SegmentSearch, collector: Collector, blockOrder?: Int32Array): Steps<void> {
  const { view, matcher, meter, effort } = search;
  const blockCount = blockCountOf(view.segment.docCount);
  const mask = borrowMask();
  for (let step = 0; step < blockCount; step++) {
    const block = blockOrder ? blockOrder[step] : step;
    if (!collector.wants(block) || !matcher.mayMatch(block)) {
      meter.work.blocksSkipped++;
      continue;
    }
    meter.work.blocksRead++;
    const steps = fillWithLive(view, block, mask) && matcher.restrict(block, mask) && collector.collect(block, mask);
    if (steps) yield* steps;
    if (meter.isDue(effort)) yield;
  }
  returnMask(mask);
}
