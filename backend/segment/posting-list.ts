import { BLOCK_SHIFT, BLOCK_WORDS, blockCountOf, countBitsBefore, countBitsInWord, lowerBound } from "./blocks.ts";
import type { Deletions } from "./deletions.ts";
import type { Impacts } from "./impacts.ts";

/** A list that holds more than one document in this many also gets a bitmap. */
const DENSE_RATIO = 64;
/** Looking one document up takes about as long as walking this many postings. */
const POSTINGS_PER_LOOKUP = 16;
const NO_BITMAP = new Int32Array(0);

/** One term's documents in one segment, decoded into flat arrays for lookups in constant time. */
export class PostingList {
  /** Ascending. */
  readonly docs: Int32Array;
  /** The running total of frequencies, which is also where each posting's positions start. */
  readonly totals: Int32Array;
  /** Block `b` holds the postings from `blockStarts[b]` up to `blockStarts[b + 1]`. */
  readonly blockStarts: Int32Array;
  readonly blockCount: number;
  readonly isDense: boolean;
  readonly bitmap: Int32Array = NO_BITMAP;
  /** How many postings lie before each word of the bitmap. */
  readonly bitmapRanks: Int32Array = NO_BITMAP;
  readonly byteSize: number;
  /** Score bounds for the last parameters that the list was searched with. */
  impacts: Impacts | undefined;
  #countedDeletions = 0;
  #liveCount: number;

  /** `fill` writes `docs`, and `totals` from index 1. */
  constructor(
    readonly length: number,
    docCount: number,
    fill: (docs: Int32Array, totals: Int32Array) => void,
  ) {
    const blockCount = blockCountOf(docCount);
    this.blockCount = blockCount;
    this.isDense = length * DENSE_RATIO > docCount;
    const words = this.isDense ? blockCount * BLOCK_WORDS : 0;
    const bitmapAt = 2 * length + blockCount + 2;
    const memory = new Int32Array(bitmapAt + 2 * words);
    this.docs = memory.subarray(0, length);
    this.totals = memory.subarray(length, 2 * length + 1);
    this.blockStarts = memory.subarray(2 * length + 1, bitmapAt);
    // Impacts are counted in advance.
    this.byteSize = memory.byteLength + 2 * length + 1200;
    this.#liveCount = length;
    fill(this.docs, this.totals);
    this.#indexBlocks();
    if (this.isDense) {
      this.bitmap = memory.subarray(bitmapAt, bitmapAt + words);
      this.bitmapRanks = memory.subarray(bitmapAt + words);
      this.#indexBitmap();
    }
  }

  /** Where the document stands in the list, or -1. */
  indexOf(doc: number): number {
    if (this.isDense) {
      const word = this.bitmap[doc >> 5];
      return (word & (1 << doc)) === 0 ? -1 : this.bitmapRanks[doc >> 5] + countBitsBefore(word, doc);
    }
    const end = this.blockStarts[(doc >> BLOCK_SHIFT) + 1];
    const index = lowerBound(this.docs, doc, this.blockStarts[doc >> BLOCK_SHIFT], end);
    return index < end && this.docs[index] === doc ? index : -1;
  }

  /**
   * As `indexOf`, for many documents. For each one that the list holds it gives its place in `docs` and its index, and
   * it returns their number. The loops are short, since the processor then overlaps more of their cache misses.
   */
  locate(docs: Int32Array, count: number, places: Int32Array, indexes: Int32Array): number {
    return this.isDense
      ? this.#locateByBitmap(docs, count, places, indexes)
      : this.#search(docs, count, places, indexes);
  }

  #locateByBitmap(docs: Int32Array, count: number, places: Int32Array, indexes: Int32Array): number {
    const { bitmap, bitmapRanks } = this;
    let held = 0;
    for (let at = 0; at < count; at++) {
      places[held] = at;
      indexes[held] = docs[at] >> 5;
      held += (bitmap[docs[at] >> 5] >> docs[at]) & 1;
    }
    for (let at = 0; at < held; at++) indexes[at] = bitmapRanks[indexes[at]];
    for (let at = 0; at < held; at++) {
      const doc = docs[places[at]];
      indexes[at] += countBitsBefore(bitmap[doc >> 5], doc);
    }
    return held;
  }

  #search(docs: Int32Array, count: number, places: Int32Array, indexes: Int32Array): number {
    const { blockStarts, docs: listed } = this;
    const last = this.length - 1;
    // This only brings each document's block into the processor's cache.
    for (let at = 0; at < count; at++) indexes[at] = listed[Math.min(blockStarts[docs[at] >> BLOCK_SHIFT], last)];
    let held = 0;
    for (let at = 0; at < count; at++) {
      places[held] = at;
      indexes[held] = this.indexOf(docs[at]);
      held += ~indexes[held] >>> 31;
    }
    return held;
  }

  frequencyAt(index: number): number {
    return this.totals[index + 1] - this.totals[index];
  }

  countIn(block: number): number {
    return this.blockStarts[block + 1] - this.blockStarts[block];
  }

  /** The document frequency. A segment's deletions only grow, so their number identifies them. */
  liveCount(deletions: Deletions): number {
    const news = deletions.count - this.#countedDeletions;
    if (news === 0) return this.#liveCount;
    const isFew = news > 0 && news <= deletions.latest.length && news * POSTINGS_PER_LOOKUP < this.length;
    this.#liveCount = isFew
      ? this.#liveCount - this.#countLast(deletions.latest, news)
      : this.length - this.#countAmong(deletions.bits);
    this.#countedDeletions = deletions.count;
    return this.#liveCount;
  }

  /** How many of the last `count` documents the list holds. */
  #countLast(docs: Int32Array, count: number): number {
    let held = 0;
    for (let at = docs.length - count; at < docs.length; at++) if (this.indexOf(docs[at]) >= 0) held++;
    return held;
  }

  #countAmong(bits: Int32Array): number {
    const { bitmap, docs } = this;
    let held = 0;
    if (this.length > bitmap.length && this.isDense) {
      for (let word = 0; word < bitmap.length; word++) held += countBitsInWord(bitmap[word] & bits[word]);
    } else {
      for (let index = 0; index < docs.length; index++) held += (bits[docs[index] >> 5] >>> docs[index]) & 1;
    }
    return held;
  }

  #indexBlocks(): void {
    const { docs, blockStarts } = this;
    for (let index = 0; index < docs.length; index++) blockStarts[(docs[index] >> BLOCK_SHIFT) + 1] = index + 1;
    for (let block = 1; block < blockStarts.length; block++) {
      if (blockStarts[block] === 0) blockStarts[block] = blockStarts[block - 1];
    }
  }

  #indexBitmap(): void {
    const { docs, bitmap } = this;
    for (let index = 0; index < docs.length; index++) bitmap[docs[index] >> 5] |= 1 << docs[index];
    for (let word = 1; word < bitmap.length; word++) {
      this.bitmapRanks[word] = this.bitmapRanks[word - 1] + countBitsInWord(bitmap[word - 1]);
    }
  }
}
