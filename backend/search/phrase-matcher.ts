import type { Phrase } from "../../core/query.ts";
import { BLOCK_SHIFT, BLOCK_WORDS, lowestBit } from "../segment/blocks.ts";
import type { PostingList } from "../segment/posting-list.ts";
import type { TermIndex } from "../segment/term-index.ts";
import { ListMatcher, leafScore } from "./list-matcher.ts";
import { type LeafMatcher, type LeafScoring, type ListedLeaf, NO_MATCH, newBatch, type Sieve } from "./matcher.ts";
import { countStarts, gapBefore, type PhraseWord } from "./phrase-starts.ts";
import type { Meter, Steps } from "./steps.ts";

/** A search cannot pause inside a block, so one that may take more comparisons than this is counted beforehand. */
const COMPARISONS_PER_STEP = 1 << 19;
const NOT_LOADED = new Uint16Array(0);
/** The documents that are still in the sieve, where the phrase may start in each, and one word's postings there. */
const sifting = { left: newBatch(), starts: newBatch(), places: newBatch(), found: newBatch() };

interface Word extends PhraseWord {
  readonly ordinal: number;
  readonly list: PostingList;
  signatures: Uint16Array | undefined;
}

export class PhraseMatcher implements LeafMatcher, Sieve {
  readonly cost: number;
  readonly isCostly = true;
  readonly alwaysScores: boolean;
  readonly #words: Word[];
  readonly #rarestFirst: ListMatcher[];
  /** The frequencies in the blocks that were counted beforehand. */
  #counted: Map<number, number> | undefined;

  /** `lists` and `ordinals` have an entry for each of the phrase's terms. */
  private constructor(
    phrase: Phrase,
    private readonly slop: number,
    private readonly index: TermIndex,
    ordinals: readonly number[],
    lists: readonly PostingList[],
    private readonly scoring: LeafScoring | undefined,
    private readonly meter: Meter,
  ) {
    this.#words = lists.map((list, at) => {
      const gap = gapBefore(phrase, at);
      return { ordinal: ordinals[at], list, gap, positions: NOT_LOADED, signatures: undefined, next: 0, end: 0 };
    });
    this.#rarestFirst = lists.map((list) => new ListMatcher(list, undefined, meter.work));
    this.#rarestFirst.sort((left, right) => left.cost - right.cost);
    this.cost = this.#rarestFirst[0].cost;
    this.alwaysScores = scoring !== undefined;
  }

  /** Returns nothing when the segment lacks one of the words. */
  static *bind(
    phrase: Phrase,
    slop: number,
    index: TermIndex,
    scoring: LeafScoring | undefined,
    meter: Meter,
  ): Steps<PhraseMatcher | undefined> {
    const ordinals = phrase.terms.map((term) => index.terms.indexOf(term));
    if (ordinals.includes(-1)) return undefined;
    const lists: PostingList[] = [];
    for (const ordinal of ordinals) {
      lists.push(index.postings(ordinal));
      if (meter.isDue(4)) yield;
    }
    const matcher = new PhraseMatcher(phrase, slop, index, ordinals, lists, scoring, meter);
    yield* matcher.#countHeavyBlocks();
    return matcher;
  }

  /** Includes every match. */
  get candidates(): Int32Array {
    return this.#rarestFirst[0].list.docs;
  }

  mayMatch(block: number): boolean {
    for (const word of this.#rarestFirst) if (!word.mayMatch(block)) return false;
    return true;
  }

  restrict(block: number, mask: Int32Array): boolean {
    for (const word of this.#rarestFirst) if (!word.restrict(block, mask)) return false;
    let left = 0;
    for (let word = 0; word < BLOCK_WORDS; word++) {
      for (let rest = mask[word]; rest !== 0; rest &= rest - 1) {
        const bit = lowestBit(rest);
        if (this.frequency((block << BLOCK_SHIFT) + (word << 5) + bit) === 0) mask[word] ^= 1 << bit;
      }
      left |= mask[word];
    }
    return left !== 0;
  }

  score(doc: number, sum: number): number {
    const frequency = this.frequency(doc);
    if (frequency === 0) return NO_MATCH;
    return this.scoring ? sum + leafScore(this.scoring, doc, frequency) : sum;
  }

  listLeaves(leaves: ListedLeaf[], isRequired: boolean): void {
    const { scoring } = this;
    // With slop, several starts may share one later word, so only the first word's frequency bounds them.
    const [list, ...caps] = (this.slop === 0 ? this.#rarestFirst : [this.#words[0]]).map((word) => word.list);
    if (scoring) leaves.push({ scoring, list, caps, sieve: this, isRequired });
    for (const word of this.#rarestFirst) if (!scoring || word.list !== list) word.listLeaves(leaves, isRequired);
  }

  /**
   * Turns each word's signature back by its offset, and each later word's also by every distance that the slop
   * allows. Where the phrase starts, all of them then share a bit.
   */
  sift(docs: Int32Array, count: number, passed: Int32Array): number {
    const { left, starts, places, found } = sifting;
    for (let at = 0; at < count; at++) {
      passed[at] = at;
      left[at] = docs[at];
      starts[at] = 0xffff;
    }
    let leftCount = count;
    let offset = 0;
    for (const word of this.#words) {
      const signatures = word.signatures ?? this.#load(word);
      offset = (offset + word.gap) & 15;
      const slop = word === this.#words[0] ? 0 : Math.min(this.slop, 15);
      const held = word.list.locate(left, leftCount, places, found);
      for (let at = 0; at < held; at++) found[at] = signatures[found[at]];
      let kept = 0;
      for (let at = 0; at < held; at++) {
        let signature = found[at];
        for (let turn = 0; turn < slop; turn++) signature |= (signature >>> 1) | ((signature & 1) << 15);
        passed[kept] = passed[places[at]];
        left[kept] = left[places[at]];
        starts[kept] = starts[places[at]] & ((signature | (signature << 16)) >> offset);
        kept += (0 - starts[kept]) >>> 31;
      }
      leftCount = kept;
    }
    return leftCount;
  }

  /** Counts, with pauses, in the blocks where long and repetitive documents could hold up other searches. */
  *#countHeavyBlocks(): Steps<void> {
    const { docs, totals, blockStarts, length } = this.#words[0].list;
    const startsPerStep = Math.ceil(COMPARISONS_PER_STEP / this.#words.length);
    for (let block = 0; totals[length] - totals[blockStarts[block]] > startsPerStep; block++) {
      if (totals[blockStarts[block + 1]] - totals[blockStarts[block]] <= startsPerStep) continue;
      this.#counted ??= new Map();
      for (const doc of docs.subarray(blockStarts[block], blockStarts[block + 1])) {
        if (!this.#moveTo(doc)) continue;
        let frequency = 0;
        for (const first = this.#words[0]; first.next < first.end; first.next += startsPerStep) {
          frequency += countStarts(this.#words, this.slop, Math.min(first.end, first.next + startsPerStep));
          if (this.meter.isDue()) yield;
        }
        this.#counted.set(doc, frequency);
      }
    }
  }

  /** The number of places in the document where the phrase starts. */
  frequency(doc: number): number {
    return this.#counted?.get(doc) ?? (this.#moveTo(doc) ? countStarts(this.#words, this.slop, this.#words[0].end) : 0);
  }

  #load(word: Word): Uint16Array {
    const { values, signatures } = this.index.positions(word.ordinal, word.list);
    word.positions = values;
    word.signatures = signatures;
    return signatures;
  }

  /** False unless the document holds every word. */
  #moveTo(doc: number): boolean {
    for (const word of this.#words) {
      const posting = word.list.indexOf(doc);
      if (posting < 0) return false;
      if (!word.signatures) this.#load(word);
      word.next = word.list.totals[posting];
      word.end = word.list.totals[posting + 1];
    }
    return true;
  }
}
