import { BLOCK_WORDS, newBitset } from "../segment/blocks.ts";
import type { BoundedList } from "./bounded-lists.ts";
import type { BlockSpan } from "./matcher.ts";

/**
 * The documents that are in several of a query's sparse lists, and what all but the first of those add.
 * One pass over a sparse list costs less than searching it for each candidate. The pass mostly touches a
 * bitset, which stays in the processor's cache where an array of sums would not.
 */
export class Overlaps {
  readonly #seen: Int32Array;
  /** The documents with an entry in `sums`. Other entries are left over from earlier searches. */
  readonly shared: Int32Array;
  readonly sums: Int32Array;

  constructor(readonly docCount: number) {
    this.#seen = newBitset(docCount);
    this.shared = newBitset(docCount);
    this.sums = new Int32Array(docCount);
  }

  clear({ first, end }: BlockSpan): void {
    this.#seen.fill(0, first * BLOCK_WORDS, end * BLOCK_WORDS);
    this.shared.fill(0, first * BLOCK_WORDS, end * BLOCK_WORDS);
  }

  add({ list: { docs }, impacts, scale, bonus }: BoundedList, from: number, to: number): void {
    const { shared, sums } = this;
    const seen = this.#seen;
    for (let at = from; at < to; at++) {
      const doc = docs[at];
      const word = seen[doc >> 5];
      seen[doc >> 5] = word | (1 << doc);
      if ((word & (1 << doc)) === 0) continue;
      const earlier = sums[doc] & -((shared[doc >> 5] >> doc) & 1);
      sums[doc] = earlier + (impacts ? Math.imul(impacts.impacts[at], scale) : 0) + bonus;
      shared[doc >> 5] |= 1 << doc;
    }
  }
}
