import { type Analyzer, analyzerNamed } from "../../../core/analysis/analyzer.ts";
import { EditDistance } from "../../../core/edit-distance.ts";
import type { Leaf, Phrase, SetQuery } from "../../../core/query.ts";
import type { Field } from "../../../core/schema.ts";
import { compileWildcard } from "../../../core/wildcard.ts";
import { countStarts, gapBefore } from "../phrase-starts.ts";
import type { Meter, Steps } from "../steps.ts";

/** A long text is analyzed in pieces of about this length, with pauses between them. */
const PIECE_LENGTH = 16_384;
/** No word spans one of these. */
const BREAK = /[\s。、，]/g;

interface Span {
  readonly start: number;
  readonly end: number;
}

export interface WordMatch extends Span {
  /** Which of the leaves matched here. */
  readonly leaf: number;
}

/** One value of a field, with its matches in order. */
export interface MarkedText {
  readonly text: string;
  readonly matches: readonly WordMatch[];
}

/** Where one term of a phrase stands. */
interface Occurrences {
  readonly positions: number[];
  readonly spans: Span[];
}

/** Finds where a query's leaves match in a field's text, by analyzing it again. */
export class MatchFinder {
  readonly #analyzer: Analyzer;
  readonly #leavesByTerm = new Map<string, number[]>();
  readonly #patterns: { readonly leaf: number; fits(word: string): boolean }[] = [];
  readonly #phrases: { readonly leaf: number; readonly phrase: Phrase; readonly slop: number }[] = [];
  /** By length, a bit for each term's first letter in either case. Absent where those say nothing about a match. */
  readonly #initials: number[] | undefined;

  constructor(
    field: Field,
    leaves: readonly Leaf[],
    private readonly meter: Meter,
  ) {
    this.#analyzer = analyzerNamed(field.analyzer);
    for (const [leaf, query] of leaves.entries()) {
      if (query.kind === "phrase") this.#phrases.push({ leaf, phrase: query, slop: query.slop });
      else if (query.kind === "set") this.#addSet(query, leaf);
      else if (query.index === "terms") this.#addTerm(query.term, leaf);
      else this.#patterns.push({ leaf, fits: (word) => word === query.term });
    }
    if (field.analyzer !== "standard" || this.#patterns.length > 0) return;
    this.#initials = new Array(32).fill(0);
    for (const term of [...this.#leavesByTerm.keys(), ...this.#phrases.flatMap(({ phrase }) => phrase.terms)]) {
      this.#initials[term.length & 31] |= 1 << term.charCodeAt(0);
    }
  }

  /** Leaves out the values without a match. */
  *findIn(values: readonly string[]): Steps<MarkedText[]> {
    const marked: MarkedText[] = [];
    for (const text of values) {
      const matches = yield* this.#matchesIn(text);
      if (matches.length > 0) marked.push({ text, matches });
    }
    return marked;
  }

  /** Spares most words their analysis: the standard analyzer changes nothing in an ASCII word but its case. */
  #cannotMatch(text: string, start: number, end: number): boolean {
    if (!this.#initials || (this.#initials[(end - start) & 31] >> text.charCodeAt(start)) & 1) return false;
    for (let at = start; at < end; at++) if (text.charCodeAt(at) > 0x7f) return false;
    return true;
  }

  #addTerm(term: string, leaf: number): void {
    if (!this.#leavesByTerm.get(term)?.push(leaf)) this.#leavesByTerm.set(term, [leaf]);
  }

  #addSet({ members }: SetQuery, leaf: number): void {
    if (members.rule === "list") {
      for (const term of members.terms) this.#addTerm(term, leaf);
      for (const phrase of members.phrases) this.#phrases.push({ leaf, phrase, slop: 0 });
    } else if (members.rule === "wildcard") {
      this.#patterns.push({ leaf, fits: compileWildcard(members.pattern).fits });
    } else if (members.rule === "fuzzy") {
      const distance = new EditDistance(members.pattern, members.distance);
      this.#patterns.push({ leaf, fits: (word) => distance.to(word) <= members.distance });
    }
  }

  *#matchesIn(text: string): Steps<WordMatch[]> {
    const matches: WordMatch[] = [];
    const phraseTerms = new Map<string, Occurrences>();
    for (const { phrase } of this.#phrases) {
      for (const term of phrase.terms) phraseTerms.set(term, { positions: [], spans: [] });
    }
    let position = 0;
    const visit = (start: number, end: number) => {
      position++;
      if (this.#cannotMatch(text, start, end)) return;
      const typed = text.slice(start, end);
      const term = this.#analyzer.term(typed);
      if (term === "") return;
      for (const leaf of this.#leavesByTerm.get(term) ?? []) matches.push({ start, end, leaf });
      const word = this.#patterns.length > 0 ? this.#analyzer.word(typed) : "";
      for (const { leaf, fits } of this.#patterns) if (fits(word)) matches.push({ start, end, leaf });
      const occurrences = phraseTerms.get(term);
      occurrences?.positions.push(position);
      occurrences?.spans.push({ start, end });
    };
    const pieceLength = Math.ceil(PIECE_LENGTH / (1 + this.#patterns.length));
    for (let from = 0, to = 0; from < text.length; from = to) {
      BREAK.lastIndex = from + pieceLength;
      to = BREAK.exec(text)?.index ?? text.length;
      this.#analyzer.split(text.slice(from, to), (start, end) => visit(from + start, from + end));
      if (this.meter.isDue(1 + ((to - from) >> 6))) yield;
    }
    for (const { leaf, phrase, slop } of this.#phrases) {
      const words = phrase.terms.map((term) => phraseTerms.get(term) as Occurrences);
      for (const span of yield* this.#spansOf(phrase, slop, words)) matches.push({ ...span, leaf });
    }
    return this.#phrases.length > 0 ? matches.sort((left, right) => left.start - right.start) : matches;
  }

  *#spansOf(phrase: Phrase, slop: number, occurrences: readonly Occurrences[]): Steps<Set<Span>> {
    const arrays = new Map(Array.from(new Set(occurrences), (word) => [word, Int32Array.from(word.positions)]));
    const words = occurrences.map((word, at) => {
      const positions = arrays.get(word) as Int32Array;
      return { gap: gapBefore(phrase, at), positions, next: 0, end: positions.length };
    });
    const spans = new Set<Span>();
    for (const [first] = words; first.next < first.end; first.next++) {
      if (countStarts(words, slop, first.next + 1) > 0) {
        for (const [at, { next }] of words.entries()) spans.add(occurrences[at].spans[next]);
      }
      if (this.meter.isDue(1 + (words.length >> 5))) yield;
    }
    return spans;
  }
}
