import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { RepartitionProgress } from "../../core/api.ts";
import { type Catalog, type CatalogEntry, type Departure, thawed } from "../../core/catalog.ts";
import { Deadline, stepDeadline } from "../../core/deadline.ts";
import { ConcordError, isDiskFull } from "../../core/errors.ts";
import { DEFAULTS, LIMITS } from "../../core/limits.ts";
import type { Layout } from "../../core/partition.ts";
import { allEnded, TaskQueue } from "../../core/task-queue.ts";
import { SharedCatalog } from "../shared-catalog.ts";
import { CollectionCopy } from "./collection-copy.ts";
import type { LayoutView } from "./layout-view.ts";

/** How long brokers let a freeze last. It doubles each time that it proves too short. */
const PATIENCE_MS = { first: 2000, most: 8000 };
/** The last steps are rehearsed while writes go on, until they take this long or stop getting quicker. */
const QUICK_MS = 200;
/** How often a collection that has been copied catches up, while it waits for the others. */
const KEEP_UP_MS = 2000;
const COLLECTIONS_AT_ONCE = 8;
const RETRY_MS = 200;
/** Failures are tried again for this long. An attempt that lasts as long wipes the slate clean. */
const TROUBLE_MS = 2 * DEFAULTS.writeTimeoutMs;

/** One command's share of a repartition: from the claim that it has made, to the revision that commits the switch. */
export class Move {
  /** When the freeze that led to the switch began. */
  frozenAt: number | undefined;
  #phase: RepartitionProgress["phase"] = "copying";
  #total = 0;
  #patienceMs = PATIENCE_MS.first;
  #copies: CollectionCopy[] = [];

  constructor(
    private readonly old: LayoutView,
    private readonly target: Layout,
    private readonly driver: string,
    private readonly wanted: Deadline,
  ) {}

  get progress(): RepartitionProgress {
    const copied = this.#copies.reduce((sum, copy) => sum + copy.copied, 0);
    const total = this.#total;
    return { phase: this.#phase, copied: this.#phase === "copying" ? Math.min(copied, total) : total, total };
  }

  /** Resolves once the cluster has left the old layout, even if another command saw to that. */
  async run(): Promise<void> {
    for (let troubledSince: number | undefined; ; await sleep(RETRY_MS)) {
      const startedAt = performance.now();
      try {
        return await this.#attempt();
      } catch (cause) {
        await this.#thaw().catch(() => {});
        if (this.old.catalog.isElsewhere) return;
        // Another command's claim shows up first as a refusal by the new partitions.
        this.#ownDeparture(this.old.catalog.known);
        if (performance.now() - startedAt > TROUBLE_MS) troubledSince = undefined;
        troubledSince ??= performance.now();
        const error = ConcordError.from(cause);
        if (mayPass(error) && performance.now() - troubledSince < TROUBLE_MS) continue;
        const advice = "run the repartition again to resume it, or cancel it";
        throw new ConcordError(error.code, `${error.message}; ${advice}`, { cause });
      }
    }
  }

  async #attempt(): Promise<void> {
    this.#phase = "copying";
    const staged = await this.#stage();
    await this.#copyAll();
    this.#phase = "checking";
    await this.#rehearse();

    this.#phase = "switching";
    const frozenAt = performance.now();
    const frozen = await this.#advance(staged, { phase: "frozen", patienceMs: this.#patienceMs });
    await this.old.catalog.spread(frozen, this.#step());
    const difference = await this.#catchUpAndCompare();
    if (performance.now() - frozenAt > this.#patienceMs)
      this.#patienceMs = Math.min(2 * this.#patienceMs, PATIENCE_MS.most);
    if (difference) {
      // If the freeze has ended, later writes explain it.
      await this.#advance(frozen, { phase: "copying" });
      throw new ConcordError("DATA_LOSS", `the check failed, and nothing was switched: ${difference}`);
    }
    this.frozenAt = frozenAt;
    await this.#advance(frozen, { phase: "moved" });
  }

  /**
   * Gives the new partitions the collections, under a revision that this command has just committed on the old ones.
   * So an earlier command's catalogs are too old for them, and its writes name revisions that they no longer have.
   */
  async #stage(): Promise<Catalog> {
    const { layout, catalog } = this.old;
    const staged = await catalog.commit(this.#step(), (base) => ({
      ...base,
      departure: { ...this.#ownDeparture(base), phase: "copying" },
    }));
    await catalog.spread(staged, this.#step());
    const { revision } = staged;
    const usable = this.#copies.filter(({ hasFailed }) => !hasFailed);
    const copyOf = (entry: CatalogEntry) =>
      usable.find(({ from }) => from.entry.id === entry.id && from.entry.revision === entry.revision) ??
      new CollectionCopy({ layout, entry }, { layout: this.target, entry: { ...entry, revision } }, this.#step);
    this.#copies = staged.collections.map(copyOf);
    const collections = this.#copies.map(({ to }) => to.entry);
    const arrival = { from: layout.description, isComplete: false };
    await new SharedCatalog(this.target).spread({ revision, collections, arrival }, this.#step());

    const reports = await Promise.all(layout.partitions.map((partition) => partition.status(this.#step())));
    this.#total = reports.flatMap((it) => it.collections).reduce((sum, { documents }) => sum + documents, 0);
    return staged;
  }

  /** One collection at a time, which bounds memory. Those that are done keep up, so that their feeds are not lost. */
  async #copyAll(): Promise<void> {
    const queue = new TaskQueue();
    const ended = new AbortController();
    const { signal } = ended;
    setMaxListeners(LIMITS.collections, signal);
    let left = this.#copies.length;
    const copyAndKeepUp = async (copy: CollectionCopy) => {
      await queue.run(async () => signal.aborted || copy.catchUp());
      if (--left === 0) ended.abort();
      while (await sleep(KEEP_UP_MS, true, { signal }).catch(() => false)) await copy.catchUp();
    };
    const stopAll = (error: unknown) => {
      ended.abort();
      throw error;
    };
    await allEnded(this.#copies.map((copy) => copyAndKeepUp(copy).catch(stopAll)));
  }

  async #rehearse(): Promise<void> {
    for (let previousMs = Number.POSITIVE_INFINITY; ;) {
      const startedAt = performance.now();
      await this.#catchUpAndCompare();
      const tookMs = performance.now() - startedAt;
      if (tookMs < QUICK_MS || tookMs > 0.8 * previousMs) return;
      previousMs = tookMs;
    }
  }

  /** Checksums are remembered by segment, so each time this costs only what has changed since the last. */
  async #catchUpAndCompare(): Promise<string | undefined> {
    const waiting = [...this.#copies];
    let difference: string | undefined;
    const work = async () => {
      for (let copy = waiting.pop(); copy; copy = waiting.pop()) {
        await copy.catchUp();
        difference = (await copy.difference(new Deadline(LIMITS.timeoutMs))) ?? difference;
      }
    };
    await allEnded(Array.from({ length: COLLECTIONS_AT_ONCE }, work));
    return difference;
  }

  /** Commits only as the very next revision: any other has changed a collection, or let writes in. */
  #advance({ revision }: Catalog, change: Partial<Departure>): Promise<Catalog> {
    return this.old.catalog.commit(this.#step(), (base) => {
      const departure = { ...this.#ownDeparture(base), ...change };
      if (base.revision !== revision) throw new ConcordError("ABORTED", "the cluster changed before it could switch");
      return { ...base, departure };
    });
  }

  async #thaw(): Promise<void> {
    const deadline = stepDeadline();
    await this.old.catalog.commit(deadline, (base) => (base.departure?.driver === this.driver ? thawed(base) : base));
    await this.old.catalog.rollForward(deadline);
  }

  #ownDeparture({ departure }: Catalog): Departure {
    if (departure?.driver === this.driver) return departure;
    const fate = departure ? "taken over by another command" : "cancelled";
    throw new ConcordError("FAILED_PRECONDITION", `the repartition was ${fate}`);
  }

  /** Not tied to `wanted`, which would then hold on to every call until the end. */
  readonly #step = (): Deadline => {
    this.wanted.throwIfOver();
    return stepDeadline();
  };
}

function mayPass(error: ConcordError): boolean {
  return (
    ["UNAVAILABLE", "DEADLINE_EXCEEDED", "ABORTED", "RESOURCE_EXHAUSTED"].includes(error.code) && !isDiskFull(error)
  );
}
