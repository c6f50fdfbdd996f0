import { SOUND_ENCODER } from "../../core/analysis/sounds.ts";
import { hashOf } from "../segment/string-table.ts";
import type { TermIndex } from "../segment/term-index.ts";
import { derive } from "./derive.ts";
import type { Meter, Steps } from "./steps.ts";

/** The sounds are those of Latin letters. */
const PRONOUNCEABLE = /^[a-z]{2,40}$/;
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

/** Some of a dictionary's entries, ascending, and a hash of the sound of each. */
interface Sounds {
  readonly ordinals: Int32Array;
  readonly hashes: Int32Array;
  readonly byteSize: number;
}

/** The ordinals of a dictionary's entries that sound like a word, ascending. */
export function* termsSoundingLike(index: TermIndex, word: string, meter: Meter): Steps<number[]> {
  if (!PRONOUNCEABLE.test(word)) return [];
  // Each first sound has a table of its own, so that the first correction waits for a tenth of the vocabulary.
  const first = firstSoundOf(word);
  const key = `${index.firstCacheKey} sounds ${first}`;
  const { ordinals, hashes } = yield* derive(index.input, key, meter, () => listSounds(index, first, meter));
  const sound = soundOf(word);
  const hash = hashOf(sound, 0, sound.length);
  const found: number[] = [];
  for (let at = hashes.indexOf(hash); at >= 0; at = hashes.indexOf(hash, at + 1)) {
    if (soundOf(index.terms.at(ordinals[at])) === sound) found.push(ordinals[at]);
    if (meter.isDue(1)) yield;
  }
  return found;
}

function* listSounds({ terms }: TermIndex, first: string, meter: Meter): Steps<Sounds> {
  const ordinals: number[] = [];
  const hashes: number[] = [];
  for (const prefix of LETTERS.flatMap((one) => LETTERS.map((two) => one + two))) {
    if (firstSoundOf(prefix) !== first) continue;
    const start = terms.lowerBound(prefix);
    for (let ordinal = start, end = terms.endOfPrefix(prefix, start); ordinal < end; ordinal++) {
      const word = terms.at(ordinal);
      if (!PRONOUNCEABLE.test(word)) continue;
      const sound = soundOf(word);
      ordinals.push(ordinal);
      hashes.push(hashOf(sound, 0, sound.length));
      if (meter.isDue(1)) yield;
    }
  }
  return { ordinals: new Int32Array(ordinals), hashes: new Int32Array(hashes), byteSize: 8 * ordinals.length };
}

function soundOf(word: string): string {
  return SOUND_ENCODER.encode(word)[0];
}

/** Two letters decide it, as in `ph`. */
function firstSoundOf(word: string): string {
  return soundOf(word.slice(0, 2))[0];
}
