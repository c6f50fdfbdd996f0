import { BLOCK_WORDS, blockCountOf, countBits, countBitsInWord, newBitset } from "../segment/blocks.ts";
import type { PostingList } from "../segment/posting-list.ts";
import { type SegmentSearch, scanMatches } from "./block-scan.ts";
import { AllMatcher } from "./filter-matchers.ts";
import type { Steps } from "./steps.ts";

const MAX_SPARE = 4;
/** A new bitset costs more than most counts do. */
const spare: Int32Array[] = [];

/** All of a query's live matches in one segment. */
export class MatchSet {
  readonly bits: Int32Array;
  count = 0;
  readonly #memory: Int32Array;

  private constructor(docCount: number) {
    const words = blockCountOf(docCount) * BLOCK_WORDS;
    const used = spare.pop();
    this.#memory = used && used.length >= words ? used.fill(0, 0, words) : newBitset(docCount);
    this.bits = this.#memory.subarray(0, words);
  }

  static *of(search: SegmentSearch): Steps<MatchSet> {
    const set = new MatchSet(search.view.segment.docCount);
    const { matcher } = search;
    if (matcher.unionOf) yield* set.#unite(matcher.unionOf, search);
    else if (matcher instanceof AllMatcher) set.#addAll(search);
    else yield* scanMatches(search, { wants: () => true, collect: (block, mask) => void set.#addBlock(block, mask) });
    return set;
  }

  /** Lets another search use the memory. */
  giveBack(): void {
    if (spare.length < MAX_SPARE) spare.push(this.#memory);
  }

  #addBlock(block: number, mask: Int32Array): void {
    this.bits.set(mask, block * BLOCK_WORDS);
    this.count += countBits(mask);
  }

  #addAll({ view: { segment, deletions }, meter }: SegmentSearch): void {
    const { docCount } = segment;
    this.bits.fill(-1, 0, docCount >> 5);
    if (docCount % 32 > 0) this.bits[docCount >> 5] = ~(-1 << docCount);
    this.count = docCount;
    if (deletions.count > 0) this.#remove(deletions.bits);
    meter.work.blocksRead += blockCountOf(docCount);
  }

  /** Whole lists at a time, longest first: its bitmap is copied, and its length is known. */
  *#unite(lists: readonly PostingList[], { view: { segment, deletions }, meter }: SegmentSearch): Steps<void> {
    for (const list of lists.toSorted((left, right) => right.length - left.length)) {
      if (!list.isDense) this.count += addDocs(this.bits, list.docs);
      else if (this.count > 0) this.count = addBitmap(this.bits, list.bitmap);
      else {
        this.bits.set(list.bitmap);
        this.count = list.length;
      }
      meter.work.postings += list.length;
      if (meter.isDue(1 + (list.length >> 9))) yield;
    }
    if (deletions.count > 0) this.#remove(deletions.bits);
    const blockCount = blockCountOf(segment.docCount);
    const blocksRead = countBlocksWithAny(lists, blockCount);
    meter.work.blocksRead += blocksRead;
    meter.work.blocksSkipped += blockCount - blocksRead;
  }

  #remove(deleted: Int32Array): void {
    const { bits } = this;
    for (let word = 0; word < bits.length; word++) bits[word] &= ~deleted[word];
    this.count = countBits(bits);
  }
}

/** Returns how many of them are new. */
function addDocs(bits: Int32Array, docs: Int32Array): number {
  let added = 0;
  for (let at = 0; at < docs.length; at++) {
    const doc = docs[at];
    const word = bits[doc >> 5];
    added += (~word >> doc) & 1;
    bits[doc >> 5] = word | (1 << doc);
  }
  return added;
}

/** Returns how many bits are then set. */
function addBitmap(bits: Int32Array, bitmap: Int32Array): number {
  let count = 0;
  for (let word = 0; word < bits.length; word++) {
    const united = bits[word] | bitmap[word];
    bits[word] = united;
    count += countBitsInWord(united);
  }
  return count;
}

function countBlocksWithAny(lists: readonly PostingList[], blockCount: number): number {
  let count = 0;
  for (let block = 0; block < blockCount; block++) {
    let at = 0;
    while (at < lists.length && lists[at].countIn(block) === 0) at++;
    if (at < lists.length) count++;
  }
  return count;
}
