import { randomInt } from "node:crypto";
import { analyzerNamed } from "../../core/analysis/analyzer.ts";
import type { Inverter } from "./inverter.ts";
import { scratchInts } from "./scratch.ts";

const BACKSLASH = 0x5c;
const LETTER_U = 0x75;
const FIRST_BEYOND_ASCII = 0x80;

/** The byte that the standard analyzer makes of each ASCII letter and digit, and 0 for any other. */
const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte < FIRST_BEYOND_ASCII ? (analyzerNamed().tokens(String.fromCharCode(byte))[0]?.term.charCodeAt(0) ?? 0) : 0,
);
const ALPHABET = [...new Set([0, ...FOLDED])];
/** The same in six bits, so that a word of up to ten fits in two integers. */
const CODES = FOLDED.map((byte) => ALPHABET.indexOf(byte));
const CODE_BITS = 6;
const LONGEST_PACKED = 10;

/** An entry holds a packed word and its term id, and is padded so that it lies in one cache line. */
const ENTRY_SHIFT = 2;
const ENTRY_BITS = { least: 6, most: 16 };
const FACTORS = Int32Array.of(randomInt(2 ** 32) | 1, randomInt(2 ** 32) | 1);

/**
 * The standard analyzer for the ASCII in a JSON string, read straight from its bytes. Most words are short and have
 * been seen before, and those take one look in a small table.
 */
export class AsciiWords {
  /** The tokens added so far. */
  count = 0;
  #entryBits = ENTRY_BITS.least;
  #entries = scratchInts(1 << (ENTRY_BITS.least + ENTRY_SHIFT));

  constructor(private readonly inverter: Inverter) {}

  /**
   * Adds the words from `start` on. Returns `end`, or the start of the first that may go on beyond ASCII. The byte at
   * `end` is no letter, digit or backslash.
   */
  add(bytes: Buffer, start: number, end: number): number {
    const codes = CODES;
    for (let at = start; at < end;) {
      const wordStart = at;
      let low = 0;
      let high = 0;
      for (let code = codes[bytes[at]]; code !== 0; code = codes[bytes[++at]]) {
        high = (high << CODE_BITS) | (low >>> (32 - CODE_BITS));
        low = (low << CODE_BITS) | code;
      }
      const next = bytes[at];
      if (next >= FIRST_BEYOND_ASCII || (next === BACKSLASH && bytes[at + 1] === LETTER_U)) return wordStart;
      if (at > wordStart) {
        this.inverter.add(this.#termIdOf(bytes, wordStart, at, low, high));
        this.count++;
      }
      // Every other escape stands for a character that separates words.
      at += next === BACKSLASH ? 2 : 1;
    }
    return end;
  }

  #termIdOf(bytes: Buffer, start: number, end: number, low: number, high: number): number {
    const entries = this.#entries;
    const entry =
      ((Math.imul(low, FACTORS[0]) + Math.imul(high, FACTORS[1])) >>> (32 - this.#entryBits)) << ENTRY_SHIFT;
    const isPacked = end - start <= LONGEST_PACKED;
    if (isPacked && entries[entry] === low && entries[entry + 1] === high) return entries[entry + 2];
    const termId = this.inverter.terms.numberOfBytes(bytes, start, end, FOLDED);
    if (!isPacked) return termId;
    entries[entry] = low;
    entries[entry + 1] = high;
    entries[entry + 2] = termId;
    if (termId > 1 << (this.#entryBits - 2) && this.#entryBits < ENTRY_BITS.most) this.#grow();
    return termId;
  }

  #grow(): void {
    this.#entryBits += 2;
    this.#entries = scratchInts(1 << (this.#entryBits + ENTRY_SHIFT));
  }
}

/** The first place from `start` on where `AsciiWords` can take over, since an ASCII separator stands there. */
export function endOfOtherText(bytes: Buffer, start: number, end: number): number {
  let at = start;
  while (at < end) {
    const byte = bytes[at];
    if (byte === BACKSLASH ? bytes[at + 1] !== LETTER_U : byte < FIRST_BEYOND_ASCII && FOLDED[byte] === 0) break;
    at++;
  }
  return at;
}
