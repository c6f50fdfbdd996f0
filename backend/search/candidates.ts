/**
 * A batch of documents, each with a bound on its score. Every step runs over the whole batch without a branch
 * on the data, so the processor overlaps the cache misses that a search mostly consists of.
 */
import { hasBit, setBit } from "../segment/blocks.ts";
import { IMPACT_STEPS, type ImpactRun, type Impacts } from "../segment/impacts.ts";
import type { PostingList } from "../segment/posting-list.ts";
import type { BoundedList } from "./bounded-lists.ts";
import { newBatch, type Sieve } from "./matcher.ts";
import { Overlaps } from "./overlaps.ts";

const WORDS_PER_CACHE_LINE = 16;
const MAX_SPARE = 4;
const spare: Candidates[] = [];

/** Scratch for one step at a time, so never held across a pause: where in a batch a list has documents, and what it has. */
const places = newBatch();
const found = newBatch();
/** Likewise, the candidates that pass a phrase's sieve. */
const sifted = { places: newBatch(), docs: newBatch(), impacts: newBatch() };

export class Candidates {
  count = 0;
  /** Never read. Writing it keeps the compiler from dropping a read-through as useless. */
  touched = 0;
  readonly docs = newBatch();
  readonly bounds = newBatch();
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
  tighten(list: PostingList, impacts: Impacts, scale: number, least: number): void {
    const { docs, bounds, count } = this;
    const { highest } = impacts;
    const held = findImpacts(list, impacts, docs, count);
    for (let at = 0; at < held; at++) bounds[places[at]] -= Math.imul(highest - found[at], scale);
    this.#keep(least);
  }

  /** Lowers a phrase's share of each bound: to nothing where it cannot match, or to that of its weakest word. */
  cap({ list, caps, scale, isRequired }: BoundedList, own: Impacts, sieve: Sieve, least: number): void {
    const { docs, bounds } = this;
    const siftedCount = sieve.sift(docs, this.count, sifted.places);
    for (let at = 0; at < siftedCount; at++) sifted.docs[at] = docs[sifted.places[at]];
    if (isRequired) this.#keepSifted(siftedCount);
    const held = findImpacts(list, own, docs, this.count);
    for (let at = 0; at < held; at++) bounds[places[at]] -= Math.imul(found[at], scale);
    findWeakest([{ list, impacts: own }, ...caps], siftedCount);
    for (let at = 0; at < siftedCount; at++) bounds[sifted.places[at]] += Math.imul(sifted.impacts[at], scale);
    this.#keep(least);
  }

  #keepSifted(count: number): void {
    for (let at = 0; at < count; at++) {
      this.docs[at] = sifted.docs[at];
      this.bounds[at] = this.bounds[sifted.places[at]];
      sifted.places[at] = at;
    }
    this.count = count;
  }

  /** Brings what scoring will read of a list into the processor's cache. One score at a time would wait for each. */
  readAhead(list: PostingList, lengths: Int32Array): void {
    const { docs, count } = this;
    let touched = 0;
    for (let at = 0; at < count; at++) touched |= lengths[docs[at]];
    const held = list.locate(docs, count, places, found);
    for (let at = 0; at < held; at++) touched |= list.totals[found[at]];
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

/** Returns how many of the documents the list holds, and leaves their places and impacts in `places` and `found`. */
function findImpacts(list: PostingList, { impacts }: Impacts, docs: Int32Array, count: number): number {
  const held = list.locate(docs, count, places, found);
  for (let at = 0; at < held; at++) found[at] = impacts[found[at]];
  return held;
}

/** Gives each sifted document the lowest of its impacts in the words' lists. */
function findWeakest(words: BoundedList["caps"], count: number): void {
  const weakest = sifted.impacts.fill(IMPACT_STEPS, 0, count);
  for (const { list, impacts } of words) {
    findImpacts(list, impacts, sifted.docs, count);
    for (let at = 0; at < count; at++) weakest[at] = Math.min(weakest[at], found[at]);
  }
}

function readThrough(bitmap: Int32Array): number {
  let seen = 0;
  for (let at = 0; at < bitmap.length; at += WORDS_PER_CACHE_LINE) seen |= bitmap[at];
  return seen;
}
