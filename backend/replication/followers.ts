import { ConcordError } from "../../core/errors.ts";
import { DEFAULTS } from "../../core/limits.ts";
import type { Log } from "../../core/log.ts";
import type { Dial, FollowRequest, Step, Tail } from "../../core/replication/peer.ts";
import type { Presence, SetRecord, SetView } from "../../core/replication/set-record.ts";
import type { LocalPartition } from "../local-partition.ts";
import { copyEverything, reconcile } from "./catch-up.ts";
import { Feed } from "./feed.ts";
import type { Steps } from "./steps.ts";

/** Writers wait for a replica that is catching up once it is this far behind them, so that it gets there. */
const MAX_LAG_BYTES = 32 * 1024 * 1024;

export interface PrimaryContext {
  readonly local: LocalPartition;
  readonly dial: Dial;
  readonly leaseMs: number;
  readonly log: Log;
  /** Something has happened that the set's record should show. */
  onNews(): void;
}

interface Fed {
  readonly feed: Feed;
  readonly run: string;
  /** `opening` gets no steps yet. From `joining` on, new writes wait for it, and once `caught up` it has the old ones. */
  stage: "opening" | "copying" | "joining" | "caught up" | "in sync";
  /** The version of the record that was last to be replaced by one with this follower in it. */
  proposedAt?: number;
}

/**
 * A primary's followers. Writes wait for every follower that the coordinator lists as in sync, or may come to list:
 * one is waited for before it is proposed, and until a later record is seen without it.
 */
export class Followers {
  /** How many steps have gone to them all. */
  pushed = 0;
  readonly #fed = new Map<string, Fed>();
  /** By run: when a copy that failed may be tried again. */
  readonly #retryAt = new Map<string, number>();

  constructor(
    private readonly context: PrimaryContext,
    private readonly steps: Steps,
    private readonly term: Omit<FollowRequest, "isCopy"> & { readonly folderId: string },
  ) {}

  get isEmpty(): boolean {
    return this.#fed.size === 0;
  }

  /** Those to add to the set. One that was proposed stays so, even if it has gone, until the record has changed. */
  get caughtUp(): string[] {
    return this.#ids(({ stage }) => stage === "caught up");
  }

  get stuck(): string[] {
    return this.#ids(({ feed }) => feed.failure !== undefined);
  }

  /** The connections to those that may take over. */
  get awaited(): Feed[] {
    return [...this.#fed.values()].filter(isAwaited).map(({ feed }) => feed);
  }

  /** Resolves once each replica that was in sync at the start of the epoch equals this one, or is out of the set. */
  async inherit({ record, present }: SetView, ownTail: Promise<Tail>): Promise<void> {
    const others = (record as SetRecord).inSync.filter((id) => id !== this.term.folderId);
    await Promise.all(
      others.map(async (id) => {
        const { feed } = this.#add(id, present.get(id), "in sync");
        try {
          const [own, other] = await Promise.all([ownTail, feed.open({ ...this.term, isCopy: false })]);
          reconcile(feed, this.steps, own, other);
        } catch (error) {
          feed.fail(error);
          feed.push(this.steps.empty());
        }
        await feed.delivered();
      }),
    );
  }

  /** Lets go of those that the record does without. */
  follow({ record, version, present }: SetView): void {
    for (const [id, fed] of this.#fed) {
      const run = present.get(id)?.run;
      if (run !== undefined && run !== fed.run) fed.feed.fail(new ConcordError("UNAVAILABLE", "it has restarted"));
      if (record?.inSync.includes(id)) fed.stage = "in sync";
      else if (fed.proposedAt === version) continue;
      else if (fed.stage === "in sync" || fed.feed.failure || run === undefined) {
        if (fed.stage !== "in sync") this.#retryAt.set(fed.run, performance.now() + this.context.leaseMs);
        fed.feed.close();
        this.#fed.delete(id);
      }
    }
  }

  /** Starts to copy to each replica that is running and not fed. */
  recruit({ present }: SetView): void {
    for (const [run, at] of this.#retryAt) if (at < performance.now()) this.#retryAt.delete(run);
    for (const [id, presence] of present) {
      if (id === this.term.folderId || this.#fed.has(id) || this.#retryAt.has(presence.run)) continue;
      const fed = this.#add(id, presence, "opening");
      this.#copyTo(fed).catch((error) => fed.feed.fail(error));
    }
  }

  /** Call it before each attempt to replace the record. One that fails may still land, until the record changes. */
  noteProposal(next: SetRecord, { version }: SetView): void {
    for (const [id, fed] of this.#fed) if (next.inSync.includes(id)) fed.proposedAt = version;
  }

  push(step: Step): void {
    this.pushed++;
    for (const { feed, stage } of this.#fed.values()) if (stage !== "opening") feed.push(step);
  }

  /** Resolves once every step so far is wherever it has to be. */
  async delivered(): Promise<void> {
    const waitedFor = [...this.#fed.values()].filter((fed) => isAwaited(fed) || fed.feed.lagBytes > MAX_LAG_BYTES);
    await Promise.all(waitedFor.map(({ feed }) => feed.delivered()));
  }

  close(): void {
    for (const { feed } of this.#fed.values()) feed.close();
    this.#fed.clear();
  }

  async #copyTo(fed: Fed): Promise<void> {
    const { local, onNews } = this.context;
    const { feed } = fed;
    await feed.open({ ...this.term, isCopy: true });
    fed.stage = "copying";
    feed.push(this.steps.catalog(local.savedCatalog));
    await copyEverything(feed, this.steps, local);
    await feed.delivered();
    fed.stage = "joining";
    // Writes that were acknowledged without it are all in its feed by now.
    await feed.delivered();
    feed.throwIfEnded();
    fed.stage = "caught up";
    onNews();
  }

  #add(id: string, presence: Presence | undefined, stage: Fed["stage"]): Fed {
    const { dial, leaseMs, log, onNews } = this.context;
    const { address = "", run = "" } = presence ?? {};
    const feed = new Feed(dial(address, id), {
      patienceMs: () => (isAwaited(fed) ? 2 * leaseMs : DEFAULTS.writeTimeoutMs),
      confirmed: () => Math.min(this.steps.position, ...this.awaited.map((it) => it.firstUndelivered - 1)),
      onBroken: (error) => {
        log.warn({ replica: address }, `cannot feed the replica at ${address}: ${error.message}`);
        onNews();
      },
    });
    const fed = { feed, run, stage };
    this.#fed.set(id, fed);
    return fed;
  }

  #ids(wanted: (fed: Fed) => boolean): string[] {
    return [...this.#fed].filter(([, fed]) => wanted(fed)).map(([id]) => id);
  }
}

function isAwaited({ stage }: Fed): boolean {
  return stage !== "opening" && stage !== "copying";
}
