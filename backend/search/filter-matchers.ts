import { isCalendarDay } from "../../core/dates.ts";
import type { RangeQuery } from "../../core/query.ts";
import { covers, overlaps } from "../../core/summary.ts";
import { BLOCK_SHIFT, BLOCK_WORDS, hasBit, lowestBit } from "../segment/blocks.ts";
import type { NumberColumn, PartlyLoaded } from "../segment/number-column.ts";
import { type BlockSpan, keepBits, type Matcher, NO_MATCH } from "./matcher.ts";

/** A matcher that adds nothing to a score. */
abstract class FilterMatcher implements Matcher {
  readonly isCostly = false;
  readonly alwaysScores = false;

  constructor(readonly cost: number) {}

  abstract has(doc: number): boolean;
  abstract restrict(block: number, mask: Int32Array): boolean;

  mayMatch(_block: number): boolean {
    return true;
  }

  score(doc: number, sum: number): number {
    return this.has(doc) ? sum : NO_MATCH;
  }

  listLeaves(): void {}
}

export class AllMatcher extends FilterMatcher {
  has(): boolean {
    return true;
  }

  restrict(): boolean {
    return true;
  }
}

export class BitsetMatcher extends FilterMatcher {
  constructor(
    private readonly bits: Int32Array,
    cost: number,
  ) {
    super(cost);
  }

  has(doc: number): boolean {
    return hasBit(this.bits, doc);
  }

  restrict(block: number, mask: Int32Array): boolean {
    return keepBits(mask, this.bits, block);
  }
}

/** Decides a block from its summary where it can, and loads values only for the others. */
export class RangeMatcher extends FilterMatcher {
  #column: PartlyLoaded | undefined;

  constructor(
    private readonly range: RangeQuery,
    private readonly numbers: NumberColumn,
    private readonly usesSummaries: boolean,
    docCount: number,
  ) {
    super(docCount);
  }

  override mayMatch(block: number): boolean {
    return !this.usesSummaries || overlaps(this.range, this.numbers.leastIn(block), this.numbers.greatestIn(block));
  }

  narrow(span: BlockSpan): void {
    while (span.first < span.end && !this.mayMatch(span.first)) span.first++;
    while (span.first < span.end && !this.mayMatch(span.end - 1)) span.end--;
  }

  has(doc: number): boolean {
    return this.#matchesAllOf(doc >> BLOCK_SHIFT) || (this.mayMatch(doc >> BLOCK_SHIFT) && this.#hasValueInRange(doc));
  }

  restrict(block: number, mask: Int32Array): boolean {
    if (!this.mayMatch(block)) return false;
    if (this.#matchesAllOf(block)) return true;
    let left = 0;
    for (let word = 0; word < BLOCK_WORDS; word++) {
      for (let rest = mask[word]; rest !== 0; rest &= rest - 1) {
        if (!this.#hasValueInRange((block << BLOCK_SHIFT) + (word << 5) + lowestBit(rest))) mask[word] ^= rest & -rest;
      }
      left |= mask[word];
    }
    return left !== 0;
  }

  #matchesAllOf(block: number): boolean {
    const { numbers } = this;
    return (
      this.usesSummaries &&
      numbers.isCompleteIn(block) &&
      covers(this.range, numbers.leastIn(block), numbers.greatestIn(block))
    );
  }

  #hasValueInRange(doc: number): boolean {
    this.#column ??= this.numbers.open();
    const block = doc >> BLOCK_SHIFT;
    if (this.#column.isLoaded[block] === 0) this.numbers.loadBlocks(this.#column, block, block + 1);
    const { starts, values } = this.#column;
    const { min, max, dayMin, dayMax } = this.range;
    for (let at = starts[doc]; at < starts[doc + 1]; at++) {
      const value = values[at];
      if (isCalendarDay(value) ? value >= dayMin && value <= dayMax : value >= min && value <= max) return true;
    }
    return false;
  }
}
