import type { Segment } from "../segment/segment.ts";
import type { SegmentView } from "./snapshot.ts";

/** Segments below this size count as equal, so that single writes are merged promptly. */
const SMALLEST_BYTES = 16 * 1024;

/** A run is worth rewriting if it has `width` segments of which none has over `largestShare`, or enough deleted. */
export interface MergeRule {
  readonly width: number;
  readonly largestShare: number;
  readonly deletedShare: number;
}

/** Every segment costs each search a lookup, so a collection at rest is merged further than a busy one. */
export const AT_REST: MergeRule = { width: 2, largestShare: 0.95, deletedShare: 0.1 };

export function whileBusy(width: number): MergeRule {
  return { width, largestShare: 1.6 / width, deletedShare: 1 / 3 };
}

export function liveBytes(view: SegmentView): number {
  return (view.segment.source.size * view.liveCount) / view.segment.docCount;
}

/**
 * Picks the longest run that is worth rewriting. A merge either makes each segment larger by a fixed factor, so that a
 * document is rewritten only a logarithmic number of times, or rewrites a fixed number for each that was deleted. Only
 * neighbours are merged, which keeps documents in order of arrival and lets date filters skip whole segments and blocks.
 */
export function chooseMerge(
  views: readonly SegmentView[],
  merging: ReadonlySet<Segment>,
  { width, largestShare, deletedShare }: MergeRule,
  maxBytes: number,
): SegmentView[] | undefined {
  let best: SegmentView[] | undefined;
  for (let start = 0; start < views.length; start++) {
    const run = { bytes: 0, largest: 0, stored: 0, deleted: 0 };
    for (let end = start + 1; end <= views.length && !merging.has(views[end - 1].segment); end++) {
      const view = views[end - 1];
      const size = Math.max(liveBytes(view), SMALLEST_BYTES);
      run.bytes += size;
      run.largest = Math.max(run.largest, size);
      run.stored += view.segment.source.size;
      run.deleted += view.segment.source.size - liveBytes(view);
      if (run.bytes > maxBytes) break;
      const isBalanced = end - start >= width && run.largest <= run.bytes * largestShare;
      const isWasteful = run.deleted > run.stored * deletedShare;
      if ((isBalanced || isWasteful) && end - start > (best?.length ?? 0)) best = views.slice(start, end);
    }
  }
  return best;
}
