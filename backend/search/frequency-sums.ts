import { BLOCK_SHIFT, BLOCK_WORDS, blockCountOf, lowestBit, newBitset } from "../segment/blocks.ts";
import { PostingList } from "../segment/posting-list.ts";
import { type PostingsSweep, SweepMemory } from "../segment/postings-sweep.ts";

const MAX_SPARE = 4;
const spare: FrequencySums[] = [];

/**
 * Adds up the frequencies of a set's members. It is reused, since a new one costs more than most sets do.
 *
 * Most sums are 1, and those touch only bitsets, which stay in the processor's cache where an array would not.
 */
export class FrequencySums {
  readonly sweepMemory = new SweepMemory();
  readonly #seen: Int32Array;
  /** For each block, which of its words in `seen` are not 0. */
  readonly #usedWords: Int32Array;
  /** The documents whose sum is above 1, and by how much. */
  readonly #repeated: Int32Array;
  readonly #repeats: Int32Array;
  #length = 0;

  private constructor(docCount: number) {
    this.#seen = newBitset(docCount);
    this.#usedWords = new Int32Array(blockCountOf(docCount));
    this.#repeated = newBitset(docCount);
    this.#repeats = new Int32Array(docCount);
  }

  static borrow(docCount: number): FrequencySums {
    const sums = spare.pop();
    return sums && sums.#repeats.length >= docCount ? sums : new FrequencySums(docCount);
  }

  add(doc: number, frequency: number): void {
    const word = doc >> 5;
    const wasSeen = (this.#seen[word] >> doc) & 1;
    const repeats = frequency - 1 + wasSeen;
    // All ones or all zeros, since a branch here would often be guessed wrong.
    const isRepeated = (0 - repeats) >> 31;
    this.#length += 1 - wasSeen;
    this.#seen[word] |= 1 << doc;
    this.#usedWords[doc >> BLOCK_SHIFT] |= 1 << word;
    this.#repeated[word] |= (1 << doc) & isRepeated;
    this.#repeats[doc & isRepeated] += repeats;
  }

  addPostings({ docs, totals }: PostingsSweep, count: number): void {
    for (let at = 0; at < count; at++) this.add(docs[at], totals[at + 1] - totals[at]);
  }

  giveBackAsList(docCount: number): PostingList {
    const list = new PostingList(this.#length, docCount, (docs, totals) => {
      this.#takeDocs(docs);
      this.#takeSums(docs, totals);
    });
    this.#length = 0;
    if (spare.length < MAX_SPARE) spare.push(this);
    return list;
  }

  #takeDocs(docs: Int32Array): void {
    const seen = this.#seen;
    for (let block = 0, at = 0; at < docs.length; block++) {
      for (let words = this.#usedWords[block]; words !== 0; words &= words - 1) {
        const word = block * BLOCK_WORDS + lowestBit(words);
        for (let rest = seen[word]; rest !== 0; rest &= rest - 1) docs[at++] = (word << 5) + lowestBit(rest);
        seen[word] = 0;
      }
      this.#usedWords[block] = 0;
    }
  }

  #takeSums(docs: Int32Array, totals: Int32Array): void {
    const repeated = this.#repeated;
    const repeats = this.#repeats;
    for (let at = 0, total = 0; at < docs.length; at++) {
      const doc = docs[at];
      const isRepeated = (repeated[doc >> 5] << ~doc) >> 31;
      total += 1 + (repeats[doc & isRepeated] & isRepeated);
      totals[at + 1] = total;
      repeats[doc & isRepeated] &= ~isRepeated;
      repeated[doc >> 5] &= ~(1 << doc);
    }
  }
}
