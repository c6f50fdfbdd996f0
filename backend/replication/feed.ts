import { setTimeout as sleep } from "node:timers/promises";
import { Deadline } from "../../core/deadline.ts";
import { ConcordError, hasCode } from "../../core/errors.ts";
import type { FollowRequest, Peer, Step, Tail } from "../../core/replication/peer.ts";

const BATCH_BYTES = 4 * 1024 * 1024;
const RETRY_MS = 50;

export interface FeedOwner {
  /** How long one call to the follower may take, with its retries. */
  patienceMs(): number;
  confirmed(): number;
  onBroken(error: ConcordError): void;
}

/** A primary's steps on their way to one follower, in order. Those that gather during one call share the next. */
export class Feed {
  /** The follower's name for this feed, once it is open. */
  id = "";
  /** The size of the steps that the follower does not have yet. */
  lagBytes = 0;
  /** Once set, nothing more is delivered. */
  failure: ConcordError | undefined;
  readonly #queue: Step[] = [];
  readonly #waiting: { readonly position: number; resolve(): void }[] = [];
  readonly #calls = new Set<Deadline>();
  #isSending = false;
  #isClosed = false;

  constructor(
    readonly peer: Peer,
    private readonly owner: FeedOwner,
  ) {}

  /** The follower has every step of this feed before this position. */
  get firstUndelivered(): number {
    return this.#queue[0]?.position ?? Number.POSITIVE_INFINITY;
  }

  async open(request: FollowRequest): Promise<Tail> {
    const { feed, tail } = await this.#insist((deadline) => this.peer.follow(request, deadline));
    this.id = feed;
    return tail;
  }

  push(step: Step): void {
    if (this.#isClosed) return;
    this.#queue.push(step);
    this.lagBytes += sizeOf(step);
    if (!this.#isSending) this.#send().catch((error) => this.fail(error));
  }

  /** Resolves once the follower has the steps pushed so far, or the feed is closed. A failure does not end the wait. */
  delivered(): Promise<void> {
    const last = this.#queue.at(-1);
    return new Promise((resolve) => (last ? this.#waiting.push({ position: last.position, resolve }) : resolve()));
  }

  throwIfEnded(): void {
    if (this.failure) throw this.failure;
  }

  fail(error: unknown): void {
    if (this.failure) return;
    this.failure = ConcordError.from(error);
    this.owner.onBroken(this.failure);
  }

  /** For a follower that writes no longer wait for. */
  close(): void {
    this.#isClosed = true;
    this.failure ??= new ConcordError("CANCELLED", "the feed was closed");
    for (const call of this.#calls) call.cancel();
    this.#queue.length = 0;
    this.lagBytes = 0;
    for (const { resolve } of this.#waiting.splice(0)) resolve();
    this.peer.close();
  }

  async #send(): Promise<void> {
    this.#isSending = true;
    while (this.#queue.length > 0) {
      let bytes = 0;
      let count = 0;
      while (count < this.#queue.length && bytes < BATCH_BYTES) bytes += sizeOf(this.#queue[count++]);
      const request = { feed: this.id, steps: this.#queue.slice(0, count), confirmed: this.owner.confirmed() };
      await this.#insist((deadline) => this.peer.mirror(request, deadline));
      this.throwIfEnded();
      this.#queue.splice(0, count);
      this.lagBytes -= bytes;
      while (this.#waiting[0]?.position < this.firstUndelivered) this.#waiting.shift()?.resolve();
    }
    this.#isSending = false;
  }

  async #insist<Result>(call: (deadline: Deadline) => Promise<Result>): Promise<Result> {
    const giveUpAt = performance.now() + this.owner.patienceMs();
    for (; ; await sleep(RETRY_MS)) {
      this.throwIfEnded();
      const deadline = new Deadline(Math.ceil(giveUpAt - performance.now()));
      this.#calls.add(deadline);
      try {
        return await call(deadline);
      } catch (error) {
        if (!hasCode(error, "UNAVAILABLE") || deadline.remainingMs < 2 * RETRY_MS) throw error;
      } finally {
        this.#calls.delete(deadline);
      }
    }
  }
}

function sizeOf({ catalog, collections }: Step): number {
  return collections.reduce((sum, { changes }) => sum + changes.length + 64, catalog.length + 64);
}
