import { addsToScore, type Occur } from "../../core/query.ts";
import { BLOCK_DOCS, BLOCK_WORDS, lowestBit } from "../segment/blocks.ts";
import type { PostingList } from "../segment/posting-list.ts";
import { type BlockSpan, borrowMask, type ListedLeaf, type Matcher, NO_MATCH, returnMask } from "./matcher.ts";

export interface MatcherClause {
  readonly occur: Occur;
  readonly matcher: Matcher;
}

export class BooleanMatcher implements Matcher {
  readonly cost: number;
  readonly isCostly: boolean;
  readonly alwaysScores: boolean;
  readonly unionOf: readonly PostingList[] | undefined;
  /** The clauses that add nothing go first, since they may settle the matter. The rest keep their order. */
  readonly #clauses: readonly MatcherClause[];
  /** Cheapest first. */
  readonly #required: Matcher[] = [];
  readonly #optional: Matcher[] = [];
  readonly #excluded: Matcher[] = [];
  #shouldCounts: Uint16Array | undefined;

  constructor(
    clauses: readonly MatcherClause[],
    private readonly minShould: number,
    docCount: number,
  ) {
    for (const { occur, matcher } of clauses) {
      if (occur === "must" || occur === "filter") this.#required.push(matcher);
      else if (occur === "should") this.#optional.push(matcher);
      else if (occur === "not") this.#excluded.push(matcher);
    }
    this.#required.sort((left, right) => Number(left.isCostly) - Number(right.isCostly) || left.cost - right.cost);
    const optionalCost = minShould > 0 ? this.#optional.reduce((sum, { cost }) => sum + cost, 0) : docCount;
    this.cost = this.#required.reduce((least, { cost }) => Math.min(least, cost), optionalCost);
    this.isCostly = clauses.some(({ matcher }) => matcher.isCostly);
    this.alwaysScores =
      this.#required.some((matcher) => matcher.alwaysScores) ||
      this.#optional.filter((matcher) => !matcher.alwaysScores).length < minShould;
    const isUnion = minShould === 1 && clauses.every(({ occur, matcher }) => occur === "should" && matcher.unionOf);
    this.unionOf = isUnion ? this.#optional.flatMap(({ unionOf }) => unionOf ?? []) : undefined;
    const scoring = clauses.filter(({ occur }) => addsToScore(occur));
    this.#clauses =
      scoring.length === clauses.length ? clauses : [...clauses.filter(({ occur }) => !addsToScore(occur)), ...scoring];
  }

  mayMatch(block: number): boolean {
    for (const matcher of this.#required) if (!matcher.mayMatch(block)) return false;
    let missing = this.minShould;
    for (let at = 0; at < this.#optional.length && missing > 0; at++) {
      if (this.#optional[at].mayMatch(block)) missing--;
    }
    return missing === 0;
  }

  narrow(span: BlockSpan): void {
    for (const matcher of this.#required) matcher.narrow?.(span);
  }

  restrict(block: number, mask: Int32Array): boolean {
    for (const matcher of this.#required) if (!matcher.restrict(block, mask)) return false;
    if (this.minShould === 1 && !this.#keepAny(block, mask)) return false;
    if (this.minShould > 1 && !this.#keepEnough(block, mask)) return false;
    for (const matcher of this.#excluded) if (!exclude(matcher, block, mask)) return false;
    return true;
  }

  score(doc: number, sum: number): number {
    let total = sum;
    let missing = this.minShould;
    for (const { occur, matcher } of this.#clauses) {
      const withClause = matcher.score(doc, total);
      if (withClause === NO_MATCH) {
        if (occur === "must" || occur === "filter") return NO_MATCH;
        continue;
      }
      if (occur === "not") return NO_MATCH;
      if (occur === "should") missing--;
      total = withClause;
    }
    return missing > 0 ? NO_MATCH : total;
  }

  listLeaves(leaves: ListedLeaf[], isRequired: boolean): void {
    for (const { occur, matcher } of this.#clauses) {
      matcher.listLeaves(leaves, isRequired && (occur === "must" || occur === "filter"));
    }
  }

  #keepAny(block: number, mask: Int32Array): boolean {
    const unmatched = borrowMask();
    for (let word = 0; word < BLOCK_WORDS; word++) unmatched[word] = mask[word];
    for (const matcher of this.#optional) if (!exclude(matcher, block, unmatched)) break;
    let left = 0;
    for (let word = 0; word < BLOCK_WORDS; word++) left |= mask[word] &= ~unmatched[word];
    returnMask(unmatched);
    return left !== 0;
  }

  #keepEnough(block: number, mask: Int32Array): boolean {
    this.#shouldCounts ??= new Uint16Array(BLOCK_DOCS);
    const counts = this.#shouldCounts.fill(0);
    const matched = borrowMask();
    const enough = borrowMask().fill(0);
    for (const matcher of this.#optional) {
      for (let word = 0; word < BLOCK_WORDS; word++) matched[word] = mask[word] & ~enough[word];
      if (!matcher.restrict(block, matched)) continue;
      for (let word = 0; word < BLOCK_WORDS; word++) {
        for (let rest = matched[word]; rest !== 0; rest &= rest - 1) {
          if (++counts[(word << 5) + lowestBit(rest)] === this.minShould) enough[word] |= rest & -rest;
        }
      }
    }
    let left = 0;
    for (let word = 0; word < BLOCK_WORDS; word++) left |= mask[word] = enough[word];
    returnMask(matched);
    returnMask(enough);
    return left !== 0;
  }
}

/** Clears the matcher's documents from the mask, and says whether any may be left. */
function exclude(matcher: Matcher, block: number, mask: Int32Array): boolean {
  if (!matcher.mayMatch(block)) return true;
  const matched = borrowMask();
  for (let word = 0; word < BLOCK_WORDS; word++) matched[word] = mask[word];
  let left = 1;
  if (matcher.restrict(block, matched)) {
    left = 0;
    for (let word = 0; word < BLOCK_WORDS; word++) left |= mask[word] &= ~matched[word];
  }
  returnMask(matched);
  return left !== 0;
}
