import type { ByteReader } from "../storage/bytes.ts";
import { lowerBound } from "./blocks.ts";
import { readPostings, type TermIndex } from "./term-index.ts";

const FAR_BYTES = 64 * 1024;
const NEAR_BYTES = 1024;
/** Reading this much more costs about as much as another read does. */
const BYTES_PER_READ = 4096;

/** What one sweep after another may use. */
export class SweepMemory {
  readonly bytes = Buffer.allocUnsafeSlow(2 * FAR_BYTES);
  readonly docs = new Int32Array(FAR_BYTES / 2);
  readonly totals = new Int32Array(FAR_BYTES / 2 + 1);
}

/** Decodes the postings of many terms in ascending order, in a few large reads and without the cache. */
export class PostingsSweep {
  docs: Int32Array;
  totals: Int32Array;
  #window: ByteReader | undefined;
  #firstInWindow = 0;
  #endOfWindow = 0;

  constructor(
    private readonly index: TermIndex,
    private readonly readAheadBytes = FAR_BYTES,
    private readonly memory?: SweepMemory,
  ) {
    this.docs = memory?.docs ?? new Int32Array(0);
    this.totals = memory?.totals ?? new Int32Array(1);
  }

  /** Reads far ahead only where the terms lie close together. */
  static over(index: TermIndex, ordinals: readonly number[], memory?: SweepMemory): PostingsSweep {
    const { postingOffsets } = index;
    const span =
      ordinals.length > 0 ? postingOffsets[ordinals[ordinals.length - 1] + 1] - postingOffsets[ordinals[0]] : 0;
    const areClose = span <= ordinals.length * BYTES_PER_READ;
    return new PostingsSweep(index, areClose ? Math.min(span, FAR_BYTES) : NEAR_BYTES, memory);
  }

  /** Returns the term's number of postings. They stay in `docs` and `totals` until the next call. */
  read(ordinal: number): number {
    const { counts, postingOffsets } = this.index;
    if (!this.#window || ordinal >= this.#endOfWindow) {
      const wanted = postingOffsets[ordinal] + this.readAheadBytes;
      this.#firstInWindow = ordinal;
      this.#endOfWindow = lowerBound(postingOffsets, wanted, ordinal + 1, counts.length);
      this.#window = this.index.readPostingsOf(ordinal, this.#endOfWindow, this.memory?.bytes);
    }
    const count = counts[ordinal];
    if (count > this.docs.length) {
      this.docs = new Int32Array(count * 2);
      this.totals = new Int32Array(count * 2 + 1);
    }
    this.#window.position = postingOffsets[ordinal] - postingOffsets[this.#firstInWindow];
    readPostings(this.#window, count, this.docs, this.totals);
    return count;
  }
}
