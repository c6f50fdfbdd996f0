import { TaskQueue } from "../../core/task-queue.ts";
import type { Segment } from "../segment/segment.ts";
import type { Tuning } from "../tuning.ts";
import type { CollectionFiles } from "./collection-files.ts";
import type { LiveIndex } from "./live-index.ts";
import { AT_REST, chooseMerge, liveBytes, type MergeRule, whileBusy } from "./merge-policy.ts";
import type { SegmentView } from "./snapshot.ts";

/** Writers wait once this many flushes' worth of log, or this many merges' worth of segments, has piled up. */
const MAX_LOG_BACKLOG = 2;
const MAX_MERGE_BACKLOG = 8;
/** For this long after a search had to wait for indexing, writers wait instead once this share of a flush is due. */
const WHILE_SEARCHED = { ms: 10_000, backlog: 1 / 16 };
/** Writes are a trickle while each search finds less than this share of a flush to index. */
const TRICKLE_SHARE = 1 / 128;
const RETRY_MS = { first: 250, longest: 30_000 };

type Chore = "flush" | "small merge" | "large merge";

/** A collection's background work: moving logged writes into segment files, and merging segments. */
export class Upkeep {
  readonly #commits = new TaskQueue();
  readonly #running = new Map<Chore, Promise<void>>();
  readonly #merging = new Set<Segment>();
  readonly #idleTimer: NodeJS.Timeout;
  #searchedUntil = 0;
  /** Whether searches were coming when the last write did. */
  #isSearched = false;
  #isIdle = false;
  #hasUnsavedMerge = false;
  #isClosed = false;
  /** A chore that failed waits before it is tried again. */
  readonly #retries = new Map<Chore, { delayMs: number; isWaiting: boolean }>();

  constructor(
    private readonly index: LiveIndex,
    private readonly files: CollectionFiles,
    private readonly tuning: Tuning,
    private readonly report: (error: unknown) => void,
  ) {
    this.#idleTimer = setTimeout(() => {
      this.#isIdle = true;
      this.start();
    }, tuning.idleMs).unref();
  }

  get isBusy(): boolean {
    return (
      this.#running.size > 0 ||
      this.files.logBytes > 0 ||
      this.#choose(AT_REST, this.tuning.maxSegmentBytes) !== undefined
    );
  }

  afterWrite(): void {
    this.#isIdle = false;
    this.#idleTimer.refresh();
    this.start();
  }

  /** Resolves once a search can see every acknowledged write. */
  refreshForSearch(): Promise<void> {
    this.#searchedUntil = performance.now() + WHILE_SEARCHED.ms;
    return this.index.refresh();
  }

  /** Starts whatever is due. */
  start(): void {
    const { flushBytes, maxSegmentBytes, mergeFactor } = this.tuning;
    const { logBytes } = this.files;
    if (logBytes >= flushBytes || (this.#isIdle && (logBytes > 0 || this.#hasUnsavedMerge))) {
      this.#begin("flush", () => this.flush());
    }
    const rule = this.#isIdle && logBytes === 0 ? AT_REST : whileBusy(mergeFactor);
    this.#beginMerge("small merge", rule !== AT_REST && this.#isTrickling() ? whileBusy(2) : rule, flushBytes / 2);
    if (!this.#awaitsMoreSegments()) this.#beginMerge("large merge", rule, maxSegmentBytes);
  }

  /** Holds a writer back while the background is far behind. Rejects if the log cannot be flushed. */
  async makeRoom(): Promise<void> {
    const { flushBytes, maxSegmentBytes, mergeFactor } = this.tuning;
    const isFull = () => this.files.logBytes >= flushBytes * MAX_LOG_BACKLOG;
    if (isFull()) await this.#running.get("flush");
    if (isFull()) await this.flush();
    this.#isSearched = performance.now() < this.#searchedUntil;
    if (this.#isSearched && this.index.backlogBytes > flushBytes * WHILE_SEARCHED.backlog) await this.index.refresh();
    const mergeable = this.index.snapshot.views.filter((view) => liveBytes(view) < maxSegmentBytes / mergeFactor);
    if (mergeable.length > mergeFactor * MAX_MERGE_BACKLOG) await this.#running.get("large merge");
  }

  flush(): Promise<void> {
    return this.#commits.run(async () => {
      await this.files.switchLog();
      await this.index.refresh();
      await this.#commit(true);
    });
  }

  /** Resolves once no chore is running. */
  async settle(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running.values());
  }

  /** Flushes, and merges everything into one segment whatever its size. */
  async compact(): Promise<void> {
    await this.flush();
    while (this.#merging.size > 0) await Promise.all([this.settle(), new Promise(setImmediate)]);
    const { views } = this.index.snapshot;
    if (views.length > 1 || views[0]?.deletions.count) await this.#merge(views).then(() => this.flush());
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#idleTimer);
    await this.settle();
    await this.#commits.run(async () => {});
  }

  /** Small writes between searches cost less to merge at once than the searches would spend on their segments. */
  #isTrickling(): boolean {
    const newest = this.index.snapshot.views.at(-1);
    return this.#isSearched && newest !== undefined && liveBytes(newest) < this.tuning.flushBytes * TRICKLE_SHARE;
  }

  /** A load that nobody searches gathers enough for a segment of full size, and so merges each document only once. */
  #awaitsMoreSegments(): boolean {
    if (this.#isSearched || (this.#isIdle && this.files.logBytes === 0)) return false;
    const { maxSegmentBytes, mergeFactor } = this.tuning;
    const sizes = this.index.snapshot.views.map(liveBytes);
    const newest = sizes.slice(sizes.findLastIndex((size) => size >= maxSegmentBytes / mergeFactor) + 1);
    return newest.length < mergeFactor ** 2 && newest.reduce((sum, size) => sum + size, 0) < maxSegmentBytes;
  }

  #beginMerge(chore: Chore, rule: MergeRule, maxBytes: number): void {
    const inputs = this.#running.has(chore) ? undefined : this.#choose(rule, maxBytes);
    if (inputs) this.#begin(chore, () => this.#merge(inputs));
  }

  #choose(rule: MergeRule, maxBytes: number): SegmentView[] | undefined {
    return chooseMerge(this.index.snapshot.views, this.#merging, rule, maxBytes);
  }

  async #merge(inputs: readonly SegmentView[]): Promise<void> {
    for (const { segment } of inputs) this.#merging.add(segment);
    try {
      await this.index.merge(inputs);
    } finally {
      for (const { segment } of inputs) this.#merging.delete(segment);
    }
    this.#hasUnsavedMerge = true;
    // A merged segment is in memory until it is committed. A small one can wait for the next flush.
    const bytes = inputs.reduce((sum, view) => sum + liveBytes(view), 0);
    if (bytes > this.tuning.flushBytes) await this.#commits.run(() => this.#commit(false));
  }

  async #commit(dropOlderLogs: boolean): Promise<void> {
    const { snapshot } = this.index;
    await this.files.commit(snapshot, dropOlderLogs);
    if (snapshot === this.index.snapshot) this.#hasUnsavedMerge = false;
  }

  #begin(chore: Chore, work: () => Promise<void>): void {
    if (this.#isClosed || this.#running.has(chore) || this.#retries.get(chore)?.isWaiting) return;
    const done = work().then(
      () => void this.#retries.delete(chore),
      (error) => this.#retryLater(chore, error),
    );
    this.#running.set(
      chore,
      done.then(() => {
        this.#running.delete(chore);
        this.start();
      }),
    );
  }

  #retryLater(chore: Chore, error: unknown): void {
    if (this.#isClosed) return;
    this.report(error);
    const previous = this.#retries.get(chore);
    const retry = {
      delayMs: previous ? Math.min(previous.delayMs * 2, RETRY_MS.longest) : RETRY_MS.first,
      isWaiting: true,
    };
    this.#retries.set(chore, retry);
    setTimeout(() => {
      retry.isWaiting = false;
      this.start();
    }, retry.delayMs).unref();
  }
}
