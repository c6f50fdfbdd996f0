import type { Bm25Parameters } from "../../core/bm25.ts";
import { BLOCK_WORDS } from "../segment/blocks.ts";
import type { PostingList } from "../segment/posting-list.ts";

/** BM25 scores are never negative. */
export const NO_MATCH = -1;

/** The blocks from `first` up to `end`. */
export interface BlockSpan {
  first: number;
  end: number;
}

/** One node of a query, bound to one segment. It answers for a block at a time, or for one document. */
export interface Matcher {
  /** About how many documents match. */
  readonly cost: number;
  /** Whether it reads positions, and so should be asked last. */
  readonly isCostly: boolean;
  /** Whether every match is in a list that scores. */
  readonly alwaysScores: boolean;
  /** Present when the matches are just the documents that are in any of these lists. */
  readonly unionOf?: readonly PostingList[] | undefined;
  /** False only when nothing in the block matches. It reads no more than summaries. */
  mayMatch(block: number): boolean;
  /** Takes blocks that cannot match off both ends, where that is quick to tell. */
  narrow?(span: BlockSpan): void;
  /**
   * Clears from `mask` the block's documents that do not match, and says whether any is left. If none is,
   * the mask's contents are undefined.
   */
  restrict(block: number, mask: Int32Array): boolean;
  /**
   * `sum` plus the score of each leaf that matches, added one by one in the query's order, or NO_MATCH.
   * Every score that a search returns comes from here.
   */
  score(doc: number, sum: number): number;
  /** Adds the lists at or below this node that score. If every match needs the node, also those that it needs. */
  listLeaves(leaves: ListedLeaf[], isRequired: boolean): void;
}

export interface LeafMatcher extends Matcher {
  frequency(doc: number): number;
}

export interface LeafScoring extends Bm25Parameters {
  readonly weight: number;
  readonly averageLength: number;
  readonly lengths: Int32Array;
}

/** The most documents that are bounded or sifted at once. */
export const BATCH_SIZE = 1024;

/** A number for each document of a batch. */
export function newBatch(): Int32Array {
  return new Int32Array(BATCH_SIZE);
}

/** A quick test of many documents at once. */
export interface Sieve {
  /**
   * Lists in `places`, ascending, where in `docs` the leaf may match, and returns how many places there are. Each of
   * those documents is in the leaf's list and in all of its caps.
   */
  sift(docs: Int32Array, count: number, places: Int32Array): number;
}

export interface ListedLeaf {
  readonly scoring: LeafScoring | undefined;
  /** Holds every document that the leaf matches, with at least the leaf's frequency there. */
  readonly list: PostingList;
  /** Other lists of which that is true. */
  readonly caps: readonly PostingList[];
  readonly sieve: Sieve | undefined;
  /** Whether every match of the whole query is in the list. */
  readonly isRequired: boolean;
}

function newMask(): Int32Array {
  return new Int32Array(BLOCK_WORDS);
}

/** Keeps the documents of `mask` that are set in a whole segment's bitset. */
export function keepBits(mask: Int32Array, bits: Int32Array, block: number): boolean {
  const base = block * BLOCK_WORDS;
  let left = 0;
  for (let word = 0; word < BLOCK_WORDS; word++) left |= mask[word] &= bits[base + word];
  return left !== 0;
}

/** A mask for one call's own use. Typed arrays are slow to allocate, so the same few serve every search. */
const scratchMasks: Int32Array[] = [];

export function borrowMask(): Int32Array {
  return scratchMasks.pop() ?? newMask();
}

export function returnMask(mask: Int32Array): void {
  scratchMasks.push(mask);
}
