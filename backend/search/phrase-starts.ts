import type { Phrase } from "../../core/query.ts";
import type { PositionArray } from "../segment/term-index.ts";

/** One word of a phrase, and where it stands in a document. */
export interface PhraseWord {
  /** Its distance from the word before. */
  readonly gap: number;
  positions: PositionArray;
  /** The part of `positions` that is still to be looked at. */
  next: number;
  end: number;
}

export function gapBefore({ offsets }: Phrase, word: number): number {
  return word === 0 ? 0 : offsets[word] - offsets[word - 1];
}

/**
 * Counts the places where the phrase starts, among the first word's positions up to `end`. Each later word's
 * `next` is left at its place for the last start that was tried.
 *
 * Taking each word at its earliest place uses the least slop, and those places only move forward.
 */
export function countStarts(words: readonly PhraseWord[], allowedSlop: number, end: number): number {
  const first = words[0];
  let count = 0;
  for (let start = first.next; start < end; start++) {
    let position = first.positions[start];
    let slop = allowedSlop;
    for (let at = 1; at < words.length && slop >= 0; at++) {
      const word = words[at];
      const earliest = position + word.gap;
      while (word.next < word.end && word.positions[word.next] < earliest) word.next++;
      if (word.next === word.end) return count;
      position = word.positions[word.next];
      slop -= position - earliest;
    }
    if (slop >= 0) count++;
  }
  return count;
}
