import { EditDistance } from "../../core/edit-distance.ts";
import { countBitsInWord } from "../segment/blocks.ts";
import type { TermIndex } from "../segment/term-index.ts";
import { type LetterSets, LONGEST, lengthOf, letterSetsOf, lettersOf, pairsOf, RUN_SHIFT } from "./letter-sets.ts";
import type { Meter, Steps } from "./steps.ts";

const ENTRIES_PER_STEP = 8192;

/**
 * The ordinals of a dictionary's entries within `limit` edits of a word, ascending.
 *
 * An edit changes at most one of a word's letters, and two of its pairs of neighbours. So two small sets rule out
 * nearly every entry, in a scan that is far quicker than leaping through the dictionary as through a trie.
 */
export function* termsWithinDistance(index: TermIndex, word: string, limit: number, meter: Meter): Steps<number[]> {
  const { terms } = index;
  const entries = yield* letterSetsOf(index, meter);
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
      const similar = similarEntries(entries, from, to, sets, mayLose, mayGain, limit);
      const texts = terms.atEach(similar);
      for (let at = 0; at < similar.length; at++) {
        if (distance.to(texts[at]) <= limit) found.push(similar[at]);
        if (meter.isDue(1)) yield;
      }
      if (meter.isDue()) yield;
    }
  }
  return found.sort((left, right) => left - right);
}

function similarEntries(
  { letters, pairs, ordinals, anyLetters, allLetters }: LetterSets,
  from: number,
  to: number,
  word: { readonly letters: number; readonly pairs: number },
  mayLose: number,
  mayGain: number,
  limit: number,
): number[] {
  const similar: number[] = [];
  const wanted = word.letters;
  for (let run = from >> RUN_SHIFT; run << RUN_SHIFT < to; run++) {
    if ((dropBits(wanted & ~anyLetters[run], mayLose) | dropBits(allLetters[run] & ~wanted, mayGain)) !== 0) continue;
    for (let at = Math.max(from, run << RUN_SHIFT), end = Math.min(to, (run + 1) << RUN_SHIFT); at < end; at++) {
      if ((dropBits(wanted & ~letters[at], mayLose) | dropBits(letters[at] & ~wanted, mayGain)) !== 0) continue;
      // An insertion or a deletion has one pair on one side, and two on the other.
      if (countBitsInWord(word.pairs & ~pairs[at]) > limit + mayLose) continue;
      if (countBitsInWord(pairs[at] & ~word.pairs) <= limit + mayGain) similar.push(ordinals[at]);
    }
  }
  return similar;
}

/** Clears the lowest `count` set bits, without a branch. No edit distance is above 2. */
function dropBits(bits: number, count: number): number {
  const rest = bits & (bits - ((count + 1) >> 1));
  return rest & (rest - (count >> 1));
}
