import type { Segment } from "../segment/segment.ts";
import type { SegmentView } from "./snapshot.ts";

/** Segments below this size count as equal, so that single writes are merged promptly. */
const SMALLEST_BYTES = 16 * 1024;
/** A segment is rewritten by itself once this share of it is deleted. */
const MAX_DELETED_SHARE = 1 / 3;

export function liveBytes(view: SegmentView): number {
  return (view.segment.source.size * view.liveCount) / view.segment.docCount;
}

/**
 * Picks the longest run of `width` or more segments in which none dominates. A merge makes each larger by at least a
 * fixed factor, so a document is rewritten only a logarithmic number of times. Only neighbours are merged, which keeps
 * documents in order of arrival and lets date filters skip whole segments and blocks.
 */
export function chooseMerge(
  views: readonly SegmentView[],
  merging: ReadonlySet<Segment>,
  width: number,
  maxBytes: number,
): SegmentView[] | undefined {
  const largestShare = width === 2 ? 0.95 : 1.6 / width;
  let best: SegmentView[] | undefined;
  for (let start = 0; start + width <= views.length; start++) {
    for (let end = start, bytes = 0, largest = 0; end < views.length && !merging.has(views[end].segment); ) {
      const size = Math.max(liveBytes(views[end++]), SMALLEST_BYTES);
      bytes += size;
      largest = Math.max(largest, size);
      if (bytes > maxBytes) break;
      const isLonger = end - start > (best?.length ?? width - 1);
      if (isLonger && largest <= bytes * largestShare) best = views.slice(start, end);
    }
  }
  const isWasteful = (view: SegmentView) =>
    view.deletions.count > view.segment.docCount * MAX_DELETED_SHARE &&
    liveBytes(view) <= maxBytes &&
    !merging.has(view.segment);
  const wasteful = views.find(isWasteful);
  return best ?? (wasteful && [wasteful]);
}
