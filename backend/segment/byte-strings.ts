import { randomInt } from "node:crypto";
import { scratchBytes, scratchInts } from "./scratch.ts";

/** Seeded for each thread, so that no fixed set of strings collides. */
const HASH_SEED = randomInt(2 ** 30);
/** A slot holds a hash and a number plus one. */
const SLOT_SIZE = 2;
/** Runs up to this long are sorted by insertion. */
const SHORT_RUN = 24;
/** One for each byte, after one for the strings that have ended. */
const BUCKETS = 257;

export const UNCHANGED = Uint8Array.from({ length: 256 }, (_, byte) => byte);

/** Numbers distinct strings of bytes from 0, in order of arrival. Unlike a `Map`, it makes no object for any. */
export class ByteStrings {
  count = 0;
  /** String `i` is `bytes` from `offsets[i]` to `offsets[i + 1]`. A string is looked up from the place after the last. */
  bytes = scratchBytes(256);
  offsets = scratchInts(33);
  #slots = scratchInts(64 * SLOT_SIZE);

  /** Each byte is first replaced by its entry in `mapping`. */
  numberOfBytes(source: Uint8Array, start: number, end: number, mapping: Uint8Array): number {
    let to = this.#reserve(end - start);
    const { bytes } = this;
    for (let from = start; from < end; from++) bytes[to++] = mapping[source[from]];
    return this.#numberUpTo(to);
  }

  numberOfUtf8(text: string): number {
    const start = this.#reserve(text.length * 3);
    return this.#numberUpTo(start + this.bytes.write(text, start));
  }

  /** Takes two bytes for each UTF-16 unit. */
  numberOfUnits(text: string, start: number, end: number): number {
    let to = this.#reserve(2 * (end - start));
    const { bytes } = this;
    for (let from = start; from < end; from++) {
      const unit = text.charCodeAt(from);
      bytes[to++] = unit;
      bytes[to++] = unit >> 8;
    }
    return this.#numberUpTo(to);
  }

  /** The numbers in the order of their strings, which for UTF-8 is that of code points. */
  sorted(): Int32Array {
    return new RadixSort(this.bytes, this.offsets, this.count).run();
  }

  #reserve(length: number): number {
    const start = this.offsets[this.count];
    if (start + length > this.bytes.length) this.#growBytes(start, length);
    return start;
  }

  #numberUpTo(end: number): number {
    const { bytes, offsets } = this;
    const slots = this.#slots;
    const start = offsets[this.count];
    const hash = hashOf(bytes, start, end);
    const mask = slots.length - 1;
    let at = Math.imul(hash, SLOT_SIZE) & mask;
    for (; slots[at + 1] !== 0; at = (at + SLOT_SIZE) & mask) {
      if (slots[at] !== hash) continue;
      const number = slots[at + 1] - 1;
      if (compare(bytes, offsets[number], offsets[number + 1], start, end) === 0) return number;
    }
    slots[at] = hash;
    slots[at + 1] = ++this.count;
    offsets[this.count] = end;
    if (this.count === offsets.length - 1) this.#growSlots();
    return this.count - 1;
  }

  #growBytes(length: number, extra: number): void {
    const larger = scratchBytes(2 * length + extra);
    this.bytes.copy(larger, 0, 0, length);
    this.bytes = larger;
  }

  #growSlots(): void {
    this.offsets = scratchInts(2 * this.count + 1, this.offsets);
    this.#slots = rehash(this.#slots, scratchInts(2 * this.#slots.length));
  }
}

function rehash(old: Int32Array, slots: Int32Array): Int32Array {
  const mask = slots.length - 1;
  for (let from = 0; from < old.length; from += SLOT_SIZE) {
    if (old[from + 1] === 0) continue;
    let at = Math.imul(old[from], SLOT_SIZE) & mask;
    while (slots[at + 1] !== 0) at = (at + SLOT_SIZE) & mask;
    slots[at] = old[from];
    slots[at + 1] = old[from + 1];
  }
  return slots;
}

function hashOf(bytes: Buffer, start: number, end: number): number {
  let hash = HASH_SEED;
  for (let at = start; at < end; at++) {
    hash = Math.imul(hash ^ bytes[at], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

function compare(bytes: Buffer, left: number, leftEnd: number, right: number, rightEnd: number): number {
  const shared = Math.min(leftEnd - left, rightEnd - right);
  for (let offset = 0; offset < shared; offset++) {
    const difference = bytes[left + offset] - bytes[right + offset];
    if (difference !== 0) return difference;
  }
  return leftEnd - left - (rightEnd - right);
}

/** Sorts distinct strings by their first byte, then each run that shares it by the second, and so on. */
class RadixSort {
  readonly #order: Int32Array;
  readonly #spare: Int32Array;
  readonly #buckets: Int32Array;
  readonly #places = scratchInts(BUCKETS);
  /** The start, end and depth of each run that is yet to be sorted. A call stack would not hold long strings. */
  readonly #runs: number[] = [];

  constructor(
    private readonly bytes: Buffer,
    private readonly offsets: Int32Array,
    count: number,
  ) {
    this.#order = scratchInts(count);
    this.#spare = scratchInts(count);
    this.#buckets = scratchInts(count);
    for (let number = 0; number < count; number++) this.#order[number] = number;
  }

  run(): Int32Array {
    const runs = this.#runs;
    this.#schedule(0, this.#order.length, 0);
    while (runs.length > 0) this.#distribute(runs.pop() as number, runs.pop() as number, runs.pop() as number);
    return this.#order;
  }

  #schedule(start: number, end: number, depth: number): void {
    if (end - start > SHORT_RUN) this.#runs.push(depth, end, start);
    else this.#insert(start, end, depth);
  }

  #distribute(start: number, end: number, depth: number): void {
    this.#count(start, end, depth);
    this.#allot(start);
    this.#move(start, end);
    const places = this.#places;
    for (let bucket = 1; bucket < BUCKETS; bucket++) {
      if (places[bucket] - places[bucket - 1] > 1) this.#schedule(places[bucket - 1], places[bucket], depth + 1);
    }
  }

  #count(start: number, end: number, depth: number): void {
    const { bytes, offsets } = this;
    const places = this.#places.fill(0);
    for (let index = start; index < end; index++) {
      const number = this.#order[index];
      const at = offsets[number] + depth;
      const bucket = at < offsets[number + 1] ? bytes[at] + 1 : 0;
      this.#spare[index] = number;
      this.#buckets[index] = bucket;
      places[bucket]++;
    }
  }

  /** Turns each bucket's count into its start. */
  #allot(start: number): void {
    const places = this.#places;
    for (let bucket = 0, place = start; bucket < BUCKETS; bucket++) {
      const size = places[bucket];
      places[bucket] = place;
      place += size;
    }
  }

  /** Leaves each bucket's place at its end. */
  #move(start: number, end: number): void {
    for (let index = start; index < end; index++)
      this.#order[this.#places[this.#buckets[index]]++] = this.#spare[index];
  }

  #insert(start: number, end: number, depth: number): void {
    const { bytes, offsets } = this;
    const order = this.#order;
    for (let index = start + 1; index < end; index++) {
      const number = order[index];
      let to = index;
      for (; to > start; to--) {
        const other = order[to - 1];
        if (
          compare(bytes, offsets[other] + depth, offsets[other + 1], offsets[number] + depth, offsets[number + 1]) < 0
        )
          break;
        order[to] = other;
      }
      order[to] = number;
    }
  }
}
