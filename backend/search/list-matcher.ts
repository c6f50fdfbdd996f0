import { termScore } from "../../core/bm25.ts";
import type { Work } from "../../core/reads.ts";
import { BLOCK_SHIFT, BLOCK_WORDS } from "../segment/blocks.ts";
import type { PostingList } from "../segment/posting-list.ts";
import {
  type BlockSpan,
  borrowMask,
  keepBits,
  type LeafMatcher,
  type LeafScoring,
  type ListedLeaf,
  NO_MATCH,
  returnMask,
} from "./matcher.ts";

export function leafScore(
  { weight, averageLength, lengths, k1, b }: LeafScoring,
  doc: number,
  frequency: number,
): number {
  return termScore(weight, frequency, lengths[doc], averageLength, k1, b);
}

/** Sets a list's documents in one block's mask. */
export function addBlock({ docs, blockStarts, bitmap, isDense }: PostingList, block: number, mask: Int32Array): void {
  const base = block * BLOCK_WORDS;
  if (isDense) for (let word = 0; word < BLOCK_WORDS; word++) mask[word] |= bitmap[base + word];
  else
    for (let at = blockStarts[block]; at < blockStarts[block + 1]; at++) mask[(docs[at] >> 5) - base] |= 1 << docs[at];
}

/** A term, or a set of terms taken as one. */
export class ListMatcher implements LeafMatcher {
  readonly cost: number;
  readonly isCostly = false;
  readonly alwaysScores: boolean;
  readonly unionOf: readonly PostingList[];

  constructor(
    readonly list: PostingList,
    private readonly scoring: LeafScoring | undefined,
    private readonly work: Work,
  ) {
    this.cost = list.length;
    this.unionOf = [list];
    this.alwaysScores = scoring !== undefined;
    work.postingsOpened += list.length;
  }

  mayMatch(block: number): boolean {
    return this.list.countIn(block) > 0;
  }

  narrow(span: BlockSpan): void {
    // A filter's documents often arrive together. A word's seldom do.
    if (this.scoring) return;
    const { docs, length } = this.list;
    span.first = Math.min(Math.max(span.first, docs[0] >> BLOCK_SHIFT), span.end);
    span.end = Math.max(Math.min(span.end, (docs[length - 1] >> BLOCK_SHIFT) + 1), span.first);
  }

  restrict(block: number, mask: Int32Array): boolean {
    const { list } = this;
    if (list.countIn(block) === 0) return false;
    this.work.postings += list.countIn(block);
    if (list.isDense) return keepBits(mask, list.bitmap, block);
    const own = borrowMask();
    for (let word = 0; word < BLOCK_WORDS; word++) own[word] = 0;
    addBlock(list, block, own);
    const isLeft = keepBits(mask, own, 0);
    returnMask(own);
    return isLeft;
  }

  score(doc: number, sum: number): number {
    const index = this.list.indexOf(doc);
    if (index < 0) return NO_MATCH;
    return this.scoring ? sum + leafScore(this.scoring, doc, this.list.frequencyAt(index)) : sum;
  }

  frequency(doc: number): number {
    const index = this.list.indexOf(doc);
    return index < 0 ? 0 : this.list.frequencyAt(index);
  }

  listLeaves(leaves: ListedLeaf[], isRequired: boolean): void {
    if (this.scoring || isRequired)
      leaves.push({ scoring: this.scoring, list: this.list, caps: [], sieve: undefined, isRequired });
  }
}
