import { analyzerNamed } from "../../core/analysis/analyzer.ts";
import type { Corpus } from "../corpus/corpus.ts";

/** Stands after each document in the token stream, so that no phrase spans two. */
const BOUNDARY = 0;

/** Where each word of the corpus's bodies stands. */
export class TokenIndex {
  /** By id. */
  readonly lengths: Uint32Array;
  readonly #termNumbers = new Map<string, number>([["", BOUNDARY]]);
  /** All the bodies as one stream of term numbers. */
  readonly #tokens: Uint32Array;
  /** The places in that stream, ordered by term; a term's begin at `#firstPlace[term]`. */
  readonly #places: Uint32Array;
  readonly #firstPlace: Uint32Array;
  /** The document that each of `#places` lies in. */
  readonly #ids: Uint32Array;

  constructor(corpus: Corpus, isDeleted?: (id: number) => boolean) {
    this.lengths = new Uint32Array(corpus.size + 1);
    const stream: number[] = [];
    for (let id = 1; id <= corpus.size; id++) {
      const terms = isDeleted?.(id) ? [] : termsOf(corpus.document(id).body);
      for (const term of terms) stream.push(this.#numberTerm(term));
      stream.push(BOUNDARY);
      this.lengths[id] = terms.length;
    }
    this.#tokens = new Uint32Array(stream);

    // A counting sort of the places by term.
    this.#firstPlace = new Uint32Array(this.#termNumbers.size + 1);
    for (const term of this.#tokens) this.#firstPlace[term + 1]++;
    for (let term = 1; term < this.#firstPlace.length; term++) this.#firstPlace[term] += this.#firstPlace[term - 1];
    this.#places = new Uint32Array(stream.length);
    this.#ids = new Uint32Array(stream.length);
    const next = this.#firstPlace.slice();
    for (let place = 0, id = 1; place < stream.length; place++) {
      const index = next[this.#tokens[place]]++;
      this.#places[index] = place;
      this.#ids[index] = id;
      if (this.#tokens[place] === BOUNDARY) id++;
    }
  }

  termsThat(fit: (term: string) => boolean): string[] {
    const terms: string[] = [];
    for (const [term, number] of this.#termNumbers) if (number !== BOUNDARY && fit(term)) terms.push(term);
    return terms;
  }

  /** How many documents hold the word. */
  frequency(word: string): number {
    let holders = 0;
    this.visitHolders([word], 0, () => holders++);
    return holders;
  }

  /** Visits each document that has the words in order, with at most `slop` others among them, and says how often. */
  visitHolders(words: readonly string[], slop: number, visit: (id: number, tf: number) => void): void {
    const terms = words.map((word) => this.#termNumbers.get(word));
    if (terms[0] === undefined) return;
    const end = this.#firstPlace[terms[0] + 1];
    for (let index = this.#firstPlace[terms[0]]; index < end;) {
      const id = this.#ids[index];
      let tf = 0;
      for (; index < end && this.#ids[index] === id; index++) {
        let matched = 1;
        for (let place = this.#places[index] + 1, gaps = 0; matched < terms.length && gaps <= slop; place++) {
          if (this.#tokens[place] === BOUNDARY) break;
          if (this.#tokens[place] === terms[matched]) matched++;
          else gaps++;
        }
        if (matched === terms.length) tf++;
      }
      if (tf > 0) visit(id, tf);
    }
  }

  #numberTerm(term: string): number {
    const known = this.#termNumbers.get(term);
    return known ?? this.#termNumbers.set(term, this.#termNumbers.size).size - 1;
  }
}

/** ASCII follows the documented rule; only the rest is left to Concord's analyzer. */
export function termsOf(text: string): string[] {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return Array.from(analyzerNamed("standard").tokens(text), ({ term }) => term);
}
