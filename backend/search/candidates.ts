/**
 * A batch of documents, each with a bound on its score. Every step runs over the whole batch without a branch
 * on the data, so the processor overlaps the cache misses that a search mostly consists of.
 */
import { BLOCK_SHIFT, countBitsInWord, hasBit, setBit } from "../segment/blocks.ts";
import type { ImpactRun, Impacts } from "../segment/impacts.ts";
import type { PostingList } from "../segment/posting-list.ts";
import type { BoundedList } from "./bounded-lists.ts";
import type { Sieve } from "./matcher.ts";
import { Overlaps } from "./overlaps.ts";

export const BATCH_SIZE = 1024;
const WORDS_PER_CACHE_LINE = 16;
const MAX_SPARE = 4;
const spare: Candidates[] = [];

export class Candidates {
  count = 0;
  /** Never read. Writing it keeps the compiler from dropping a read-through as useless. */
  touched = 0;
  readonly docs = new Int32Array(BATCH_SIZE);
  readonly bounds = new Int32Array(BATCH_SIZE);
  readonly #places = new Int32Array(BATCH_SIZE);
  readonly #found = new Int32Array(BATCH_SIZE);
  overlaps = new Overlaps(0);

  static borrow(docCount: number): Candidates {
    const candidates = spare.pop() ?? new Candidates();
    if (candidates.overlaps.docCount < docCount) candidates.overlaps = new Overlaps(docCount);
    return candidates;
  }

  giveBack(): void {
    if (spare.length < MAX_SPARE) spare.push(this);
  }

  /** Starts a batch with the postings that add from `least` to `most`. */
  take(run: ImpactRun, from: number, to: number, list: BoundedList, least: number, most: number): void {
    const { docs: source, impacts } = run;
    const { docs, bounds } = this;
    const { scale, bonus } = list;
    let count = 0;
    for (let at = from; at < to; at++) {
      const bound = (Math.imul(impacts[at], scale) + bonus) | 0;
      docs[count] = source[at];
      bounds[count] = bound;
      count += ((least - 1 - bound) & (bound - 1 - most)) >>> 31;
    }
    this.count = count;
  }

  /** Starts a batch with postings of a list that only filters. */
  takeAll({ list, bonus }: BoundedList, from: number, to: number): void {
    this.count = to - from;
    this.docs.set(list.docs.subarray(from, to));
    this.bounds.fill(bonus, 0, this.count);
  }

  /** Drops the documents that are in `proposed`, and adds the others to it. */
  keepNew(proposed: Int32Array): void {
    const { docs, bounds, count } = this;
    for (let at = 0; at < count; at++) {
      if (hasBit(proposed, docs[at])) bounds[at] = -1;
      setBit(proposed, docs[at]);
    }
    this.#keep(0);
  }

  /** Adds the later sparse lists. Only a document's first list needs them, so each sum is used once. */
  addOverlaps(least: number): void {
    const { docs, bounds, count } = this;
    const { shared, sums } = this.overlaps;
    for (let at = 0; at < count; at++) {
      const doc = docs[at];
      const word = shared[doc >> 5];
      const isShared = -((word >> doc) & 1);
      bounds[at] += sums[doc & isShared] & isShared;
      shared[doc >> 5] = word & ~(1 << doc);
    }
    this.#keep(least);
  }

  /** Adds a dense list's highest bound where it has the document. Bitmaps are small enough to stay in cache. */
  addPresence(list: BoundedList, least: number): void {
    const { docs, bounds, count } = this;
    const { highest } = list;
    const { bitmap } = list.list;
    if (list.coldLookups >= 0 && list.coldLookups < count) this.touched = readThrough(bitmap);
    list.coldLookups -= count;
    for (let at = 0; at < count; at++) bounds[at] += highest & -((bitmap[docs[at] >> 5] >> docs[at]) & 1);
    this.#keep(least);
  }

  /** Replaces what `addPresence` added by each document's own impact. */
  tighten({ bitmap, bitmapRanks }: PostingList, { impacts, highest }: Impacts, scale: number, least: number): void {
    const { docs, bounds, count } = this;
    const places = this.#places;
    const found = this.#found;
    let present = 0;
    for (let at = 0; at < count; at++) {
      places[present] = at;
      found[present] = docs[at] >> 5;
      present += (bitmap[docs[at] >> 5] >> docs[at]) & 1;
    }
    // The shorter a loop, the more of its cache misses overlap.
    for (let at = 0; at < present; at++) found[at] = bitmapRanks[found[at]];
    for (let at = 0; at < present; at++) {
      const doc = docs[places[at]];
      found[at] += countBitsInWord(bitmap[doc >> 5] & ~(-1 << doc));
    }
    for (let at = 0; at < present; at++) found[at] = impacts[found[at]];
    for (let at = 0; at < present; at++) bounds[places[at]] -= Math.imul(highest - found[at], scale);
    this.#keep(least);
  }

  /** Lowers a phrase's share of each bound: to nothing where it cannot match, or to that of its weakest word. */
  cap(phrase: BoundedList, own: Impacts, sieve: Sieve, least: number): void {
    const { docs, bounds, count } = this;
    const passes = this.#found;
    sieve.sift(docs, count, passes);
    for (let at = 0; at < count; at++) {
      if (passes[at] === 0 && phrase.isRequired) {
        bounds[at] = -1;
        continue;
      }
      const doc = docs[at];
      const counted = impactAt(phrase.list, own, doc);
      let lowest = passes[at] === 0 ? 0 : counted;
      for (const { list, impacts } of phrase.caps)
        if (lowest > 0) lowest = Math.min(lowest, impactAt(list, impacts, doc));
      bounds[at] -= Math.imul(counted - lowest, phrase.scale);
    }
    this.#keep(least);
  }

  /** Brings what scoring will read of a list into the processor's cache. One score at a time would wait for each. */
  readAhead({ docs: listed, totals, blockStarts, bitmapRanks, isDense }: PostingList, lengths: Int32Array): void {
    const { docs, count } = this;
    let touched = 0;
    for (let at = 0; at < count; at++) {
      const doc = docs[at];
      const near = Math.min(isDense ? bitmapRanks[doc >> 5] : blockStarts[doc >> BLOCK_SHIFT], listed.length - 1);
      touched |= lengths[doc] | totals[near] | (isDense ? 0 : listed[near]);
    }
    this.touched = touched;
  }

  /** Drops the candidates whose bounds are below `least`. */
  #keep(least: number): void {
    const { docs, bounds, count } = this;
    let kept = 0;
    for (let at = 0; at < count; at++) {
      const bound = bounds[at];
      docs[kept] = docs[at];
      bounds[kept] = bound;
      kept += (least - 1 - bound) >>> 31;
    }
    this.count = kept;
  }

  /** Puts the highest bound first. Few candidates are ever tried, so a heap is cheaper than a sort. */
  makeHeap(): void {
    for (let at = (this.count >> 1) - 1; at >= 0; at--) this.#siftDown(at, this.docs[at], this.bounds[at]);
  }

  /** Takes the first document out of the heap. */
  pop(): number {
    const best = this.docs[0];
    this.count--;
    this.#siftDown(0, this.docs[this.count], this.bounds[this.count]);
    return best;
  }

  #siftDown(start: number, doc: number, bound: number): void {
    const { docs, bounds, count } = this;
    let at = start;
    for (let child = 2 * at + 1; child < count; child = 2 * at + 1) {
      if (child + 1 < count) child += (bounds[child] - bounds[child + 1]) >>> 31;
      if (bounds[child] <= bound) break;
      docs[at] = docs[child];
      bounds[at] = bounds[child];
      at = child;
    }
    docs[at] = doc;
    bounds[at] = bound;
  }
}

function readThrough(bitmap: Int32Array): number {
  let seen = 0;
  for (let at = 0; at < bitmap.length; at += WORDS_PER_CACHE_LINE) seen |= bitmap[at];
  return seen;
}

function impactAt(list: PostingList, { impacts }: Impacts, doc: number): number {
  const index = list.indexOf(doc);
  return index < 0 ? 0 : impacts[index];
}
