import type { StringTable } from "../segment/string-table.ts";
import type { TermIndex } from "../segment/term-index.ts";
import { derive } from "./derive.ts";
import type { Meter, Steps } from "./steps.ts";

const ENTRIES_PER_STEP = 8192;
/** Longer entries are grouped with those of this length. */
export const LONGEST = 255;
export const RUN_SHIFT = 4;

/** A dictionary's entries, grouped by their number of code points, and then so that neighbours have like letters. */
export interface LetterSets {
  /** The entries of length `n` lie from `starts[n]` up to `starts[n + 1]`. */
  readonly starts: Int32Array;
  readonly ordinals: Int32Array;
  readonly letters: Int32Array;
  readonly pairs: Int32Array;
  /** For each run of 16 entries, the letters that any of them has, and those that all have. */
  readonly anyLetters: Int32Array;
  readonly allLetters: Int32Array;
  readonly byteSize: number;
}

export function letterSetsOf(index: TermIndex, meter: Meter): Steps<LetterSets> {
  return derive(index.input, `${index.firstCacheKey} letter sets`, meter, () => group(index.terms, meter));
}

function* group({ text, offsets, count }: StringTable, meter: Meter): Steps<LetterSets> {
  const lettersAt = (ordinal: number) => lettersOf(text, offsets[ordinal], offsets[ordinal + 1]);
  const lengthAt = (ordinal: number) => lengthOf(text, offsets[ordinal], offsets[ordinal + 1]);
  const all = new Int32Array(count).map((_, ordinal) => ordinal);
  // Up to 16 letters decide the order, and fewer in a dictionary too small to fill so many groups.
  const mask = 0xffff >> Math.max(0, Math.clz32(count) - 16);
  const byLetters = yield* sortBy(all, (ordinal) => lettersAt(ordinal) & mask, mask, meter);
  const { ordinals, starts } = yield* sortBy(byLetters.ordinals, lengthAt, LONGEST, meter);
  const letters = new Int32Array(count);
  const pairs = new Int32Array(count);
  const anyLetters = new Int32Array((count >> RUN_SHIFT) + 1);
  const allLetters = new Int32Array(anyLetters.length).fill(-1);
  yield* forEachPlace(count, meter, (at) => {
    letters[at] = lettersAt(ordinals[at]);
    pairs[at] = pairsOf(text, offsets[ordinals[at]], offsets[ordinals[at] + 1]);
    anyLetters[at >> RUN_SHIFT] |= letters[at];
    allLetters[at >> RUN_SHIFT] &= letters[at];
  });
  const byteSize = starts.byteLength + 3 * ordinals.byteLength + 2 * anyLetters.byteLength;
  return { starts, ordinals, letters, pairs, anyLetters, allLetters, byteSize };
}

/** A counting sort, which keeps the order of equals. */
function* sortBy(
  unsorted: Int32Array,
  keyOf: (ordinal: number) => number,
  greatestKey: number,
  meter: Meter,
): Steps<{ ordinals: Int32Array; starts: Int32Array }> {
  // Shifted by one place, so that filling moves each start to where it belongs.
  const starts = new Int32Array(greatestKey + 3);
  const ordinals = new Int32Array(unsorted.length);
  yield* forEachPlace(unsorted.length, meter, (at) => starts[keyOf(unsorted[at]) + 2]++);
  for (let key = 2; key < starts.length; key++) starts[key] += starts[key - 1];
  yield* forEachPlace(unsorted.length, meter, (at) => {
    ordinals[starts[keyOf(unsorted[at]) + 1]++] = unsorted[at];
  });
  return { ordinals, starts };
}

function* forEachPlace(count: number, meter: Meter, visit: (at: number) => void): Steps<void> {
  for (let at = 0; at < count; at++) {
    visit(at);
    if (at % ENTRIES_PER_STEP === 0 && meter.isDue()) yield;
  }
}

/** In code points, up to LONGEST. */
export function lengthOf(text: string, start: number, end: number): number {
  let length = 0;
  for (let at = start; at < end; at++) if (!isHighSurrogate(text.charCodeAt(at))) length++;
  return Math.min(length, LONGEST);
}

/** A bit for each code point, modulo 32. */
export function lettersOf(text: string, start: number, end: number): number {
  let letters = 0;
  for (let at = start; at < end; at++) if (!isHighSurrogate(text.charCodeAt(at))) letters |= 1 << text.charCodeAt(at);
  return letters;
}

/** A bit for each two neighbours, the ends included. Their order is left out, so that a swap keeps its own pair. */
export function pairsOf(text: string, start: number, end: number): number {
  let pairs = 0;
  let previous = 0;
  for (let at = start; at <= end; at++) {
    const unit = at < end ? text.charCodeAt(at) : 0;
    if (isHighSurrogate(unit)) continue;
    pairs |= 1 << (Math.imul(Math.imul(unit + 1, previous + 1), 0x9e3779b1) >>> 27);
    previous = unit;
  }
  return pairs;
}

function isHighSurrogate(unit: number): boolean {
  return (unit & 0xfc00) === 0xd800;
}
