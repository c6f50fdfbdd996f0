import type { Segment } from "../segment/segment.ts";
import type { SegmentView } from "./snapshot.ts";

/** Segments below this size count as equal, so that single writes are merged promptly. */
const SMALLEST_BYTES = 16 * 1024;

export function liveBytes(view: SegmentView): number {
  return (view.segment.source.size * view.liveCount) / view.segment.docCount;
}

/**
 * Picks the longest run that is worth rewriting: `width` or more segments in which none dominates, or any number with
 * enough deleted. The first makes each larger by at least a fixed factor, so a document is rewritten only a logarithmic
 * number of times, and the second rewrites a fixed number of documents for each that was deleted. Only neighbours are
 * merged, which keeps documents in order of arrival and lets date filters skip whole segments and blocks.
 */
export function chooseMerge(
  views: readonly SegmentView[],
  merging: ReadonlySet<Segment>,
  width: number,
  maxBytes: number,
): SegmentView[] | undefined {
  const [largestShare, deletedShare] = width === 2 ? [0.95, 0.1] : [1.6 / width, 1 / 3];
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
