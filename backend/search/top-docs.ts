import type { DocOrder, Place } from "./doc-order.ts";
import { MISSING, type SortKeys } from "./sort-keys.ts";

interface Entry extends Place {
  /** Where it is in the heap. */
  slot: number;
}

/** The best documents of one segment, in a heap with the worst of them on top. */
export class TopDocs {
  /** When the highest score comes first, no lower one can be among the best. An equal one can, by a later key. */
  threshold = 0;
  readonly #heap: Entry[] = [];
  readonly #byGroup: Map<number, Entry> | undefined;

  /** Only documents after `start` and before `bar` are taken, and of those with one key in `groups` only the best. */
  constructor(
    readonly limit: number,
    private readonly order: DocOrder,
    readonly start: Place | undefined,
    public bar: Place | undefined,
    private readonly groups: SortKeys | undefined,
  ) {
    if (bar) this.threshold = bar.score;
    if (groups) this.#byGroup = new Map();
  }

  offer(doc: number, score: number): void {
    const { order, start, bar } = this;
    if (bar && order.compare(doc, score, bar) > 0) return;
    if (start && order.compare(doc, score, start) < 0) return;
    const heap = this.#heap;
    const entry: Entry = { doc, score, keys: undefined, slot: 0 };
    const rival = this.#byGroup?.get(this.#groupOf(entry));
    if (rival && this.#compare(entry, rival) > 0) return;
    const displaced = rival ?? (heap.length === this.limit ? heap[0] : undefined);
    if (displaced) {
      this.#byGroup?.delete(this.#groupOf(displaced));
      this.#siftDown(entry, displaced.slot);
    } else this.#siftUp(entry, heap.length);
    if (this.#byGroup && this.#groupOf(entry) !== MISSING) this.#byGroup.set(this.#groupOf(entry), entry);
    if (heap.length < this.limit) return;
    this.bar = heap[0];
    this.threshold = heap[0].score;
  }

  /** When the highest score comes first: whether the document's group already has a higher one than `score`. */
  isOutscoredInGroup(doc: number, score: number): boolean {
    const rival = this.groups && this.#byGroup?.get(this.groups.keys[doc]);
    return rival !== undefined && rival.score > score;
  }

  /** Takes out the last of the best. */
  pop(): Place | undefined {
    const heap = this.#heap;
    const last = heap.pop();
    if (!last || heap.length === 0) return last;
    const [worst] = heap;
    this.#siftDown(last, 0);
    return worst;
  }

  #groupOf({ doc }: Entry): number {
    return this.groups ? this.groups.keys[doc] : MISSING;
  }

  #compare(left: Entry, right: Entry): number {
    return this.order.compare(left.doc, left.score, right);
  }

  #siftUp(entry: Entry, start: number): void {
    const heap = this.#heap;
    let at = start;
    for (; at > 0 && this.#compare(entry, heap[(at - 1) >> 1]) > 0; at = (at - 1) >> 1)
      this.#put(heap[(at - 1) >> 1], at);
    this.#put(entry, at);
  }

  #siftDown(entry: Entry, start: number): void {
    const heap = this.#heap;
    let at = start;
    for (let child = 2 * at + 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && this.#compare(heap[child + 1], heap[child]) > 0) child++;
      if (this.#compare(heap[child], entry) < 0) break;
      this.#put(heap[child], at);
      at = child;
    }
    this.#put(entry, at);
  }

  #put(entry: Entry, slot: number): void {
    this.#heap[slot] = entry;
    entry.slot = slot;
  }
}
