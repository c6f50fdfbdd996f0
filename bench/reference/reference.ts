import type { Corpus } from "../corpus/corpus.ts";
import { progress } from "../progress.ts";
import { sum } from "../statistics.ts";
import type { Group, Meaning, TermSet, Values, Words } from "./meaning.ts";
import { TokenIndex, termsOf } from "./token-index.ts";

const K1 = 1.2;
const B = 0.75;

type Visit = (id: number, score: number) => void;

/** How an index differs from the corpus. */
export interface Variation {
  isDeleted?(id: number): boolean;
  /** It holds the corpus this many times over, with ids that run on. Only `scores` knows of the later copies. */
  readonly copies?: number;
}

/**
 * BM25 over the corpus's bodies as one index, with no pruning: it visits every occurrence of every query word.
 * It shares no parsing, matching or ranking code with Concord.
 */
export class Reference {
  readonly index: TokenIndex;
  readonly #times: Float64Array;
  readonly #sources: Uint16Array;
  readonly #sourceNames: string[] = [];
  readonly #documentCount: number;
  readonly #averageLength: number;
  readonly #copies: number;

  constructor(
    readonly corpus: Corpus,
    { isDeleted, copies = 1 }: Variation = {},
  ) {
    progress("Building the reference");
    this.index = new TokenIndex(corpus, isDeleted);
    this.#copies = copies;
    this.#documentCount = this.index.lengths.filter((length) => length > 0).length;
    this.#averageLength = this.index.lengths.reduce((total, length) => total + length) / this.#documentCount;
    this.#times = new Float64Array(corpus.size + 1);
    this.#sources = new Uint16Array(corpus.size + 1);
    for (let id = 1; id <= corpus.size; id++) {
      const { date, source } = corpus.document(id);
      if (!this.#sourceNames.includes(source)) this.#sourceNames.push(source);
      this.#sources[id] = this.#sourceNames.indexOf(source);
      this.#times[id] = Date.parse(date);
    }
  }

  /** Every document's score, by id. It is 0 unless the document matches. */
  scores(meaning: Meaning): Float64Array {
    const scores = new Float64Array(this.#copies * this.corpus.size + 1);
    this.#visit(meaning, (first, score) => {
      for (let id = first; id < scores.length; id += this.corpus.size) scores[id] = score;
    });
    return scores;
  }

  matches(meaning: Meaning): Values[] {
    const matches: Values[] = [];
    this.#visit(meaning, (id) => matches.push(this.valuesOf(id)));
    return matches;
  }

  valuesOf(id: number): Values {
    return { id, source: this.#sourceNames[this.#sources[id]], time: this.#times[id] };
  }

  termsOf(id: number): string[] {
    return termsOf(this.corpus.document(id).body);
  }

  #visit(meaning: Meaning, visit: Visit): void {
    if ("words" in meaning) this.#visitWords(meaning, visit);
    else if ("fits" in meaning) this.#visitSet(meaning, visit);
    else this.#visitGroup(meaning, visit);
  }

  #visitWords({ words, slop = 0, boost = 1 }: Words, visit: Visit): void {
    const weight = boost * sum(words.map((word) => this.#idf(this.index.frequency(word))));
    this.index.visitHolders(words, slop, (id, tf) => visit(id, this.#score(weight, id, tf)));
  }

  #visitSet({ fits }: TermSet, visit: Visit): void {
    const tfs = new Map<number, number>();
    for (const term of this.index.termsThat(fits)) {
      this.index.visitHolders([term], 0, (id, tf) => tfs.set(id, (tfs.get(id) ?? 0) + tf));
    }
    const idf = this.#idf(tfs.size);
    for (const [id, tf] of tfs) visit(id, this.#score(idf, id, tf));
  }

  #visitGroup({ must = [], should = [], mustNot = [], minShould = 0, filter }: Group, visit: Visit): void {
    const scores = new Float64Array(this.corpus.size + 1);
    const [required, optional, excluded] = [must, should, mustNot].map((clauses) => {
      const held = new Uint16Array(scores.length);
      for (const clause of clauses) {
        this.#visit(clause, (id, score) => {
          held[id]++;
          scores[id] += score;
        });
      }
      return held;
    });
    for (let id = 1; id < scores.length; id++) {
      if (scores[id] === 0 || required[id] < must.length || optional[id] < minShould || excluded[id] > 0) continue;
      if (!filter || filter(this.valuesOf(id))) visit(id, scores[id]);
    }
  }

  #idf(df: number): number {
    return Math.log(1 + (this.#copies * (this.#documentCount - df) + 0.5) / (this.#copies * df + 0.5));
  }

  #score(weight: number, id: number, tf: number): number {
    return (weight * tf) / (tf + K1 * (1 - B + (B * this.index.lengths[id]) / this.#averageLength));
  }
}
