import { quote } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Guess } from "./field-profile.ts";
import { formatPlace, type Place } from "./rows.ts";

/** A shorter list of decimals is more likely to be prices or coordinates. */
export const LEAST_INFERRED_DIMENSIONS = 32;
/**
 * A few failed embeddings are rejected, unlike other types' misfits. They could be indexed as nothing else, and once
 * stored they would stop a reindex to a vector field.
 */
const LEAST_FITS_PER_MISFIT = 9;

interface Tally {
  rows: number;
  readonly first: string;
}

/** Whether the values of a field would suit one vector field. */
export class EmbeddingProfile {
  /** The long lists with a fraction in them. */
  embeddings = 0;
  /** The values that would be valid vectors, by their length. */
  readonly #lengths = new Map<number, Tally>();
  #invalid: Tally | undefined;
  #lastInvalid: Place | undefined;

  /** Returns whether the list looks like an embedding. */
  addList(list: readonly number[], place: Place): boolean {
    const { length } = list;
    const isLong = length >= LEAST_INFERRED_DIMENSIONS;
    const tally = this.#lengths.get(length);
    if (!isLong || length > LIMITS.dimensions) this.addMisfit(`a list of ${length} numbers`, place);
    else if (list.every((value) => Math.fround(value) === 0)) this.addMisfit("a zero vector", place);
    else if (!list.every((value) => Number.isFinite(Math.fround(value))))
      this.addMisfit("a number beyond float32", place);
    else if (tally) tally.rows++;
    else this.#lengths.set(length, { rows: 1, first: `a list of ${length} numbers at ${formatPlace(place)}` });
    const isEmbedding = isLong && !list.every(Number.isInteger);
    if (isEmbedding) this.embeddings++;
    return isEmbedding;
  }

  /** One row may come many times in succession, once for each item of a list. */
  addMisfit(what: string, place: Place): void {
    this.#invalid ??= { rows: 0, first: `${what} at ${formatPlace(place)}` };
    if (place !== this.#lastInvalid) this.#invalid.rows++;
    this.#lastInvalid = place;
  }

  guess(name: string): Guess {
    const [commonest, ...others] = [...this.#lengths].sort(([, left], [, right]) => right.rows - left.rows);
    const misfits = [this.#invalid ?? [], others.map(([, tally]) => tally)].flat();
    const rejected = misfits.reduce((sum, { rows }) => sum + rows, 0);
    if (commonest && commonest[1].rows >= rejected * LEAST_FITS_PER_MISFIT) {
      return { definition: { type: "vector", dimensions: commonest[0] } };
    }
    const advice = `--field ${name}:vector on a first import makes it one, and rejects such rows`;
    return { note: `${quote(name)} is not indexed as a vector field, because of ${misfits[0].first}; ${advice}` };
  }
}
