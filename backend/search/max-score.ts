/**
 * MaxScore over any query tree, a list at a time.
 *
 * A score is a sum over matching leaves, so the sum of the leaves' bounds is a bound on it, whatever the tree.
 * Each list in turn, shortest first, proposes the documents that could win with the help of the lists after it.
 * Its strongest postings come first, so the threshold rises early and most of a long list is never read.
 *
 * Bounds only pick candidates. The matcher then decides whether each matches and adds up its score in the
 * query's own order, so pruning cannot move a bit. Anything is pruned only when its bound is strictly below
 * the threshold: an equal score can still win on id.
 */
import { BLOCK_SHIFT, blockCountOf, hasBit, newBitset } from "../segment/blocks.ts";
import type { SegmentSearch } from "./block-scan.ts";
import { type BoundedList, BoundedLists } from "./bounded-lists.ts";
import { Candidates } from "./candidates.ts";
import { MatchSet } from "./match-set.ts";
import { BATCH_SIZE, type BlockSpan, type ListedLeaf, NO_MATCH } from "./matcher.ts";
import type { Steps } from "./steps.ts";
import type { TopDocs } from "./top-docs.ts";

/** Batches start small, since the first is searched with no threshold. */
const FIRST_BATCH_SIZE = 48;
/** Trying one document costs about as much as finding the matches among this many by masks. */
const DOCS_PER_TRY = 32;
/** With more lists than this, a document is looked up in the later ones only the first time that it is proposed. */
const FEW_LISTS = 16;
/** When this many hits are wanted, most of a batch that is left gets scored. */
const MANY_HITS = 32;

/** Offers `top` every match in one of the lists that could be among the best. Returns the documents tried. */
export function* rankByScore(search: SegmentSearch, leaves: readonly ListedLeaf[], top: TopDocs): Steps<Set<number>> {
  const ranker = new Ranker(search, yield* BoundedLists.of(leaves, search.meter), leaves, top);
  yield* ranker.rank();
  return ranker.tried;
}

class Ranker {
  readonly tried = new Set<number>();
  readonly #lists: readonly BoundedList[];
  readonly #candidates: Candidates;
  readonly #proposed: Int32Array | undefined;
  /** No match lies outside these blocks. */
  readonly #span: BlockSpan;
  /** The lists before this one are sparse, except perhaps the first. */
  #firstDense: number;
  #batchSize = FIRST_BATCH_SIZE;
  #misses = 0;
  /** Every match, once so many candidates have failed that finding them all is cheaper. */
  #matches: Int32Array | undefined;

  constructor(
    private readonly search: SegmentSearch,
    private readonly bounds: BoundedLists,
    private readonly leaves: readonly ListedLeaf[],
    private readonly top: TopDocs,
  ) {
    const { docCount } = search.view.segment;
    this.#lists = bounds.lists;
    this.#candidates = Candidates.borrow(docCount);
    this.#proposed = this.#lists.length > FEW_LISTS ? newBitset(docCount) : undefined;
    this.#span = { first: 0, end: blockCountOf(docCount) };
    this.#firstDense = 1;
    while (this.#lists[this.#firstDense]?.list.isDense === false) this.#firstDense++;
  }

  *rank(): Steps<void> {
    const { meter } = this.search;
    const lists = this.#lists;
    this.#narrowSpan();
    if (this.#firstDense > 1 && this.#canWinFrom(0)) {
      const { overlaps } = this.#candidates;
      overlaps.clear(this.#span);
      for (let at = 0; at < this.#firstDense; at++) {
        overlaps.add(lists[at], this.#startOf(lists[at]), this.#endOf(lists[at]));
        meter.work.postings += this.#endOf(lists[at]) - this.#startOf(lists[at]);
        if (meter.isDue(4)) yield;
      }
    }
    for (let at = 0; at < lists.length && this.#canWinFrom(at); at++) yield* this.#propose(at);
    this.#candidates.giveBack();
  }

  #canWinFrom(index: number): boolean {
    return this.#lists[index].highest + this.#lists[index].rest >= this.#cutoff;
  }

  get #cutoff(): number {
    return this.bounds.cutoff(this.top.threshold);
  }

  /** Like `endOf`, it spares most searches a cache miss. */
  #startOf({ list }: BoundedList): number {
    return this.#span.first === 0 ? 0 : list.blockStarts[this.#span.first];
  }

  #endOf({ list }: BoundedList): number {
    return this.#span.end === list.blockCount ? list.length : list.blockStarts[this.#span.end];
  }

  #narrowSpan(): void {
    const { matcher, meter } = this.search;
    const span = this.#span;
    const blockCount = span.end;
    matcher.narrow?.(span);
    meter.work.blocksRead += span.end - span.first;
    meter.work.blocksSkipped += blockCount - (span.end - span.first);
  }

  /** Covers the documents that are in this list and in none before it. */
  *#propose(index: number): Steps<void> {
    const { meter } = this.search;
    const candidates = this.#candidates;
    const proposer = this.#lists[index];
    const { list, impacts, scale, bonus, rest } = proposer;
    const start = this.#startOf(proposer);
    const end = this.#endOf(proposer);
    // Order by impact cannot skip blocks, so it serves only while most of the list is wanted.
    let strongest = list.length > FIRST_BATCH_SIZE && (end - start) * 2 > list.length ? impacts?.strongest : undefined;
    // No posting that is still to come adds more.
    let most = proposer.highest;
    for (let from = strongest ? 0 : start; strongest || from < end;) {
      if (strongest && from === strongest.docs.length) {
        if (strongest.next === 0) return;
        [from, most, strongest] = [start, strongest.next * scale + bonus, undefined];
      } else if (strongest) most = strongest.impacts[from] * scale + bonus;
      const cutoff = this.#cutoff;
      if (most + rest < cutoff) return;
      const to = Math.min(strongest ? strongest.docs.length : end, from + this.#batchSize);
      this.#batchSize = Math.min(this.#batchSize * 2, BATCH_SIZE);
      meter.work.postings += to - from;
      if (impacts) candidates.take(strongest ?? impacts, from, to, proposer, cutoff - rest, most);
      else candidates.takeAll(proposer, from, to);
      from = to;
      if (this.#proposed) candidates.keepNew(this.#proposed);
      this.#addOtherLists(index, cutoff);
      if (candidates.count > 0) yield* this.#tryBestFirst();
      if (meter.isDue(4 + this.#lists.length)) yield;
    }
  }

  #addOtherLists(proposer: number, cutoff: number): void {
    const candidates = this.#candidates;
    const lists = this.#lists;
    const firstDense = this.#firstDense;
    if (proposer + 1 < firstDense) candidates.addOverlaps(cutoff - lists[firstDense - 1].rest);
    const firstProbed = Math.max(proposer + 1, firstDense);
    for (let at = firstProbed; at < lists.length && candidates.count > 0; at++) {
      this.search.meter.work.postings += candidates.count;
      candidates.addPresence(lists[at], cutoff - lists[at].rest);
    }
    for (let at = firstProbed; at < lists.length && candidates.count > 0; at++) {
      const { list, impacts, scale } = lists[at];
      if (impacts) candidates.tighten(list, impacts, scale, cutoff);
    }
    for (let at = proposer; at < lists.length && candidates.count > 0; at++) {
      const { sieve, impacts } = lists[at];
      if (impacts && sieve) candidates.cap(lists[at], impacts, sieve, cutoff);
    }
  }

  *#tryBestFirst(): Steps<void> {
    const { view, matcher, meter, effort } = this.search;
    const candidates = this.#candidates;
    if (this.top.limit >= MANY_HITS) {
      for (const { list, scoring } of this.leaves) if (scoring) candidates.readAhead(list, scoring.lengths);
    }
    candidates.makeHeap();
    while (candidates.count > 0 && candidates.bounds[0] >= this.#cutoff) {
      const doc = candidates.pop();
      if (this.#matches ? !hasBit(this.#matches, doc) : view.deletions.count > 0 && view.deletions.has(doc)) continue;
      if (this.tried.has(doc)) continue;
      const score = matcher.score(doc, 0);
      if (score === NO_MATCH) this.#misses++;
      else {
        this.tried.add(doc);
        this.top.offer(doc, score);
      }
      if (meter.isDue(1 + (effort >> 3))) yield;
    }
    const docCount = (this.#span.end - this.#span.first) << BLOCK_SHIFT;
    if (!this.#matches && this.#misses * DOCS_PER_TRY > docCount)
      this.#matches = (yield* MatchSet.of(this.search)).bits;
  }
}
