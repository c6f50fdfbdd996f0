import { EditDistance } from "../../core/edit-distance.ts";
import { countBitsInWord } from "../segment/blocks.ts";
import type { StringTable } from "../segment/string-table.ts";
import type { TermIndex } from "../segment/term-index.ts";
import { derive } from "./derive.ts";
import type { Meter, Steps } from "./steps.ts";

const ENTRIES_PER_STEP = 8192;
/** Longer entries are grouped with those of this length. */
const LONGEST = 255;

/** A dictionary's entries, grouped by their number of code points. */
interface EntriesByLength {
  /** The entries of length `n` lie from `starts[n]` up to `starts[n + 1]`. */
  readonly starts: Int32Array;
  readonly ordinals: Int32Array;
  readonly letters: Int32Array;
  readonly pairs: Int32Array;
  readonly byteSize: number;
}

/**
 * The ordinals of a dictionary's entries within `limit` edits of a word, ascending.
 *
 * An edit changes at most one of a word's letters, and two of its pairs of neighbours. So two small sets rule out
 * nearly every entry, in a scan that is far quicker than leaping through the dictionary as through a trie.
 */
export function* termsWithinDistance(index: TermIndex, word: string, limit: number, meter: Meter): Steps<number[]> {
  const { terms } = index;
  const entries = yield* derive(index.input, `${index.firstCacheKey} lengths`, meter, () => group(terms, meter));
  const distance = new EditDistance(word, limit);
  const sets = { letters: lettersOf(word, 0, word.length), pairs: pairsOf(word, 0, word.length) };
  const length = lengthOf(word, 0, word.length);
  const found: number[] = [];
  for (let other = Math.max(0, length - limit); other <= Math.min(length + limit, LONGEST); other++) {
    // An insertion loses no letter, and a deletion gains none.
    const mayLose = limit - Math.max(0, other - length);
    const mayGain = limit - Math.max(0, length - other);
    for (let from = entries.starts[other], end = entries.starts[other + 1]; from < end; from += ENTRIES_PER_STEP) {
      const to = Math.min(end, from + ENTRIES_PER_STEP);
      for (const ordinal of similarEntries(entries, from, to, sets, mayLose, mayGain, limit)) {
        if (distance.to(terms.text, terms.offsets[ordinal], terms.offsets[ordinal + 1]) <= limit) found.push(ordinal);
        if (meter.isDue(1)) yield;
      }
      if (meter.isDue()) yield;
    }
  }
  return found.sort((left, right) => left - right);
}

function similarEntries(
  { letters, pairs, ordinals }: EntriesByLength,
  from: number,
  to: number,
  word: { readonly letters: number; readonly pairs: number },
  mayLose: number,
  mayGain: number,
  limit: number,
): number[] {
  const similar: number[] = [];
  const wanted = word.letters | 0;
  for (let at = from; at < to; at++) {
    const own = letters[at];
    if ((dropBits(wanted & ~own, mayLose) | dropBits(own & ~wanted, mayGain)) !== 0) continue;
    // An insertion or a deletion has one pair on one side, and two on the other.
    if (countBitsInWord(word.pairs & ~pairs[at]) > limit + mayLose) continue;
    if (countBitsInWord(pairs[at] & ~word.pairs) <= limit + mayGain) similar.push(ordinals[at]);
  }
  return similar;
}

/** Clears the lowest `count` set bits, without a branch. No edit distance is above 2. */
function dropBits(bits: number, count: number): number {
  const rest = bits & (bits - ((count + 1) >> 1));
  return rest & (rest - (count >> 1));
}

/** A counting sort. */
function* group({ text, offsets, count }: StringTable, meter: Meter): Steps<EntriesByLength> {
  // Shifted by one more place than `starts`, so that filling moves each entry to where it belongs.
  const next = new Int32Array(LONGEST + 3);
  const ordinals = new Int32Array(count);
  const letters = new Int32Array(count);
  const pairs = new Int32Array(count);
  yield* forEachEntry(count, meter, (ordinal) => next[lengthOf(text, offsets[ordinal], offsets[ordinal + 1]) + 2]++);
  for (let length = 2; length < next.length; length++) next[length] += next[length - 1];
  yield* forEachEntry(count, meter, (ordinal) => {
    const place = next[lengthOf(text, offsets[ordinal], offsets[ordinal + 1]) + 1]++;
    ordinals[place] = ordinal;
    letters[place] = lettersOf(text, offsets[ordinal], offsets[ordinal + 1]);
    pairs[place] = pairsOf(text, offsets[ordinal], offsets[ordinal + 1]);
  });
  return { starts: next, ordinals, letters, pairs, byteSize: next.byteLength + 3 * ordinals.byteLength };
}

function* forEachEntry(count: number, meter: Meter, visit: (ordinal: number) => void): Steps<void> {
  for (let ordinal = 0; ordinal < count; ordinal++) {
    visit(ordinal);
    if (ordinal % ENTRIES_PER_STEP === 0 && meter.isDue()) yield;
  }
}

/** In code points, up to LONGEST. */
function lengthOf(text: string, start: number, end: number): number {
  let length = 0;
  for (let at = start; at < end; at++) if (!isHighSurrogate(text.charCodeAt(at))) length++;
  return Math.min(length, LONGEST);
}

/** A bit for each code point, modulo 32. */
function lettersOf(text: string, start: number, end: number): number {
  let letters = 0;
  for (let at = start; at < end; at++) if (!isHighSurrogate(text.charCodeAt(at))) letters |= 1 << text.charCodeAt(at);
  return letters;
}

/** A bit for each two neighbours, the ends included. Their order is left out, so that a swap keeps its own pair. */
function pairsOf(text: string, start: number, end: number): number {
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
