import { quote } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Guess } from "./field-profile.ts";
import { formatPlace, type Place } from "./rows.ts";

/** A shorter list of decimals is more likely to be prices or coordinates. */
export const LEAST_INFERRED_DIMENSIONS = 32;

/** Whether every value of a field would suit one vector field. */
export class EmbeddingProfile {
  /** The long lists with a fraction in them. */
  embeddings = 0;
  #dimensions: number | undefined;
  /** The first value that such a field would reject. */
  #misfit: string | undefined;

  /** Returns whether the list looks like an embedding. */
  addList(list: readonly number[], place: Place): boolean {
    const isEmbedding = list.length >= LEAST_INFERRED_DIMENSIONS && !list.every(Number.isInteger);
    if (isEmbedding) this.embeddings++;
    this.#dimensions ??= list.length;
    if (this.#misfit) return isEmbedding;
    if (list.length !== this.#dimensions || list.length > LIMITS.dimensions) {
      this.addMisfit(`a list of ${list.length} numbers`, place);
    } else if (list.every((value) => Math.fround(value) === 0)) this.addMisfit("a zero vector", place);
    else if (!list.every((value) => Number.isFinite(Math.fround(value))))
      this.addMisfit("a number beyond float32", place);
    return isEmbedding;
  }

  addMisfit(what: string, place: Place): void {
    this.#misfit ??= `${what} at ${formatPlace(place)}`;
  }

  guess(name: string): Guess {
    if (this.#dimensions && !this.#misfit) return { definition: { type: "vector", dimensions: this.#dimensions } };
    const advice = `--field ${name}:vector makes it one, and rejects such rows`;
    return { note: `${quote(name)} is not indexed as a vector field, because of ${this.#misfit}; ${advice}` };
  }
}
