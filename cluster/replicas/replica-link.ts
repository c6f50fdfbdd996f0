import { Deadline } from "../../core/deadline.ts";
import { ConcordError, hasCode } from "../../core/errors.ts";
import { Poller } from "../../core/poller.ts";
import type { Peer } from "../../core/replication/peer.ts";

const PROBE_EVERY_MS = 250;
/** A backend pauses its reads every few milliseconds, so one that is merely busy with them answers sooner. */
const SLOW_MS = 500;

/** A broker's connection to one replica, and what it last heard of that replica's health. */
export class ReplicaLink {
  /** Why the replica should be passed over. */
  problem: string | undefined = "it has not answered yet";
  /** The problem is only that it takes long, so it is still better than none. */
  isSlow = true;
  readonly #calls = { reads: new Set<Deadline>(), changes: new Set<Deadline>() };
  readonly #prober = new Poller(PROBE_EVERY_MS, () => this.#probe());

  constructor(
    readonly address: string,
    readonly peer: Peer,
    private readonly onProbed: () => void,
  ) {}

  get readsUnderWay(): number {
    return this.#calls.reads.size;
  }

  /** A call that `abandon` can end early, as UNAVAILABLE. */
  async call<Result>(
    kind: "reads" | "changes",
    deadline: Deadline,
    send: (deadline: Deadline) => Promise<Result>,
  ): Promise<Result> {
    const own = deadline.share(1);
    this.#calls[kind].add(own);
    try {
      return await send(own);
    } catch (error) {
      if (!hasCode(error, "CANCELLED")) throw error;
      deadline.throwIfOver();
      throw new ConcordError("UNAVAILABLE", this.problem ?? "it has been replaced");
    } finally {
      this.#calls[kind].delete(own);
    }
  }

  abandon(kind: "reads" | "changes"): void {
    for (const call of this.#calls[kind]) call.cancel();
  }

  /** Keeps reads away until the next probe succeeds. */
  noteFailure(error: unknown): void {
    this.isSlow = hasCode(error, "DEADLINE_EXCEEDED");
    this.problem = this.isSlow ? "it is slow to answer" : ConcordError.from(error).message;
  }

  close(): void {
    void this.#prober.stop();
    this.peer.close();
  }

  async #probe(): Promise<void> {
    try {
      await this.peer.probe(new Deadline(SLOW_MS));
      this.problem = undefined;
      this.isSlow = false;
    } catch (error) {
      this.noteFailure(error);
    }
    this.onProbed();
  }
}
