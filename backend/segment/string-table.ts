import { randomInt } from "node:crypto";
import { codePointRank } from "../../core/text-order.ts";
import { type ByteReader, ByteWriter } from "../storage/bytes.ts";
import { firstWhere } from "./blocks.ts";
import { scratchBytes } from "./scratch.ts";

/** Writes the number of strings, each one's length in UTF-16 units, and then their text. */
export class StringTableWriter {
  readonly #lengths = new ByteWriter(64, scratchBytes);
  readonly #text = new ByteWriter(256, scratchBytes);
  #count = 0;

  /** The string is well-formed. */
  add(string: string): void {
    this.#text.utf8(string);
    this.#lengths.varint(string.length);
    this.#count++;
  }

  addUtf8(bytes: Uint8Array, start: number, end: number): void {
    let length = 0;
    // A character starts with any byte but 10xxxxxx, and takes two units if it takes four bytes.
    for (let at = start; at < end; at++) length += Number(bytes[at] >> 6 !== 2) + Number(bytes[at] >= 0xf0);
    this.#text.bytes(bytes, start, end);
    this.#lengths.varint(length);
    this.#count++;
  }

  finish(output: ByteWriter): void {
    output.varint(this.#count);
    output.bytes(this.#lengths.view());
    output.varint(this.#text.length);
    output.bytes(this.#text.view());
  }
}

/** Seeded for each process, so that no fixed set of strings collides. */
const HASH_SEED = randomInt(2 ** 31);

export function hashOf(text: string, start: number, end: number): number {
  let hash = HASH_SEED;
  for (let index = start; index < end; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

/** Many strings held as one, which loads in one call and costs the garbage collector nothing. */
export class StringTable {
  readonly count: number;
  /** String `i` is `text` from `offsets[i]` to `offsets[i + 1]`. */
  readonly offsets: Int32Array;
  readonly text: string;
  /** Never read. Writing it keeps the compiler from dropping a read ahead as useless. */
  touched = 0;
  /** Open addressing. A slot holds an index plus one, under the bits of its hash that the slot does not imply. */
  #slots: Int32Array | undefined;

  constructor(input: ByteReader) {
    this.count = input.varint();
    this.offsets = input.offsets(this.count);
    this.text = input.string();
  }

  at(index: number): string {
    return this.text.slice(this.offsets[index], this.offsets[index + 1]);
  }

  /** As `at` for each. Scattered entries miss the processor's cache, and a short loop lets the misses overlap. */
  atEach(indexes: readonly number[]): string[] {
    const { text, offsets } = this;
    for (const index of indexes) this.touched ^= text.charCodeAt(offsets[index]);
    return indexes.map((index) => this.at(index));
  }

  /** As `compareText(this.at(index), other)`, looking at no more than `maxLength` units of the entry. */
  compareAt(index: number, other: string, maxLength = 0x3fffffff): number {
    const start = this.offsets[index];
    const length = Math.min(this.offsets[index + 1] - start, maxLength);
    const shared = Math.min(length, other.length);
    for (let offset = 0; offset < shared; offset++) {
      const unit = this.text.charCodeAt(start + offset);
      const otherUnit = other.charCodeAt(offset);
      if (unit !== otherUnit) return codePointRank(unit) - codePointRank(otherUnit);
    }
    return length - other.length;
  }

  /** In a sorted table, the first entry that is not below `string`. */
  lowerBound(string: string): number {
    return firstWhere(this.count, (index) => this.compareAt(index, string) >= 0);
  }

  /** In a sorted table, the first entry past those that start with `prefix`, which begin at `first`. */
  endOfPrefix(prefix: string, first: number): number {
    // Most runs are short, so the search widens from their start.
    let step = 1;
    let low = first;
    while (low + step <= this.count && this.compareAt(low + step - 1, prefix, prefix.length) === 0) {
      low += step;
      step *= 2;
    }
    let high = Math.min(low + step - 1, this.count);
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.compareAt(middle, prefix, prefix.length) === 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The index of `string`, or -1. */
  indexOf(string: string): number {
    this.#slots ??= this.#buildSlots();
    const slots = this.#slots;
    const mask = slots.length - 1;
    const hash = hashOf(string, 0, string.length);
    for (let slot = hash & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const index = (slots[slot] & mask) - 1;
      if (((slots[slot] ^ hash) & ~mask) === 0 && this.compareAt(index, string) === 0) return index;
    }
    return -1;
  }

  #buildSlots(): Int32Array {
    const { count, text, offsets } = this;
    const slots = new Int32Array(2 ** Math.ceil(Math.log2(count * 1.5 + 1)));
    const mask = slots.length - 1;
    for (let index = 0; index < count; index++) {
      const hash = hashOf(text, offsets[index], offsets[index + 1]);
      let slot = hash & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = (hash & ~mask) | (index + 1);
    }
    return slots;
  }
}
