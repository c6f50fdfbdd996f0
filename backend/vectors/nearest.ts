import { type SegmentSearch, scanMatches } from "../search/block-scan.ts";
import type { Steps } from "../search/steps.ts";
import type { TopDocs } from "../search/top-docs.ts";
import { BLOCK_DOCS, BLOCK_SHIFT, listBits } from "../segment/blocks.ts";
import { QuantizedQuery } from "./quantized.ts";
import type { SimilarityScorer } from "./rescorers.ts";
import { ScanWindow, WINDOW_BYTES } from "./scan-window.ts";
import type { VectorColumn } from "./vector-column.ts";

/** Survivors are rescored once there are this many. The first batch sets a bar that few others reach. */
const SURVIVORS_PER_BATCH = 2048;
/** Copying this many unwanted bytes between two rows costs less than starting another copy. */
const MAX_GAP_BYTES = 2048;

interface Survivor {
  readonly doc: number;
  readonly ceiling: number;
}

/** A block's matches, and where each one's row starts: in the column, and later in the window. */
const docs = new Int32Array(BLOCK_DOCS);
const starts = new Int32Array(BLOCK_DOCS);

/**
 * Offers every match that could be among the most similar. The quantized rows only rule documents out, and only
 * when their ceiling is strictly below the bar: an equal similarity can still win on id.
 */
export function* offerNearest(search: SegmentSearch, scorer: SimilarityScorer, top: TopDocs): Steps<void> {
  const { column, probe } = scorer;
  if (column.centre.length === 0) return;
  const query = new QuantizedQuery(probe.values, column.centre, column.metadata.metric);
  const survivors: Survivor[] = [];

  function* rescore(): Steps<void> {
    for (const { doc, ceiling } of survivors.splice(0).sort((left, right) => right.ceiling - left.ceiling)) {
      if (top.bar && ceiling < top.bar.score) return;
      if (top.isOutscoredInGroup(doc, ceiling)) continue;
      top.offer(doc, scorer.score(doc));
      if (search.meter.isDue(4)) yield;
    }
  }
  function* collect(block: number, mask: Int32Array): Steps<void> {
    const count = listRows(column, block, mask);
    sift(column, count, query, top, survivors);
    probe.work.scanned += count;
    probe.work.scannedBytes += count * column.rowBytes;
    if (survivors.length >= SURVIVORS_PER_BATCH) yield* rescore();
    if (search.meter.isDue()) yield;
  }
  yield* scanMatches(search, { wants: () => true, collect });
  yield* rescore();
}

/** Fills `docs` and `starts`, and returns how many there are. */
function listRows(column: VectorColumn, block: number, mask: Int32Array): number {
  const count = listBits(mask, docs);
  for (let at = 0; at < count; at++) {
    docs[at] += block << BLOCK_SHIFT;
    starts[at] = column.rowOf(docs[at]) * column.rowBytes;
  }
  return count;
}

function sift(column: VectorColumn, count: number, query: QuantizedQuery, top: TopDocs, survivors: Survivor[]): void {
  const window = ScanWindow.shared;
  const { slots, doubles } = window;
  const bar = top.bar?.score ?? Number.NEGATIVE_INFINITY;
  const read = column.openRows();
  for (let first = 0, end = 0; first < count; first = end) {
    end = fillWindow(window, read, column.rowBytes, first, count);
    window.multiply(query.codes, end - first);
    for (let at = first; at < end; at++) {
      const product = slots[at - first];
      const row = starts[at] >> 3;
      const ceiling = query.bound(1, product, doubles, row);
      if (ceiling < bar || top.isOutscoredInGroup(docs[at], ceiling)) continue;
      const isOnEarlierPage = top.start && query.bound(-1, product, doubles, row) > top.start.score;
      if (!isOnEarlierPage) survivors.push({ doc: docs[at], ceiling });
    }
  }
}

/** Copies in the rows of the matches from `first` on, a run at a time, and returns the first that did not fit. */
function fillWindow(
  { bytes, slots }: ScanWindow,
  read: (start: number, end: number) => Uint8Array,
  rowBytes: number,
  first: number,
  count: number,
): number {
  let at = first;
  for (let filled = 0; at < count && filled + rowBytes <= WINDOW_BYTES;) {
    const runStart = starts[at];
    const lastStart = runStart + WINDOW_BYTES - filled - rowBytes;
    let runEnd = runStart;
    for (; at < count && starts[at] <= lastStart && starts[at] - runEnd <= MAX_GAP_BYTES; at++) {
      runEnd = starts[at] + rowBytes;
      starts[at] += filled - runStart;
      slots[at - first] = starts[at];
    }
    bytes.set(read(runStart, runEnd), filled);
    filled += runEnd - runStart;
  }
  return at;
}
