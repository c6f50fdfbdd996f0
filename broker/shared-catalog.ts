import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Catalog, EMPTY_CATALOG, hasLeft, thawed } from "../core/catalog.ts";
import { Deadline } from "../core/deadline.ts";
import { ConcordError, hasCode } from "../core/errors.ts";
import { DEFAULTS, LIMITS } from "../core/limits.ts";
import type { Layout, Partition } from "../core/partition.ts";
import { partitionFailure } from "./partition-failure.ts";

/** Asking around for the catalog waits this long for a partition that hangs. */
const PATIENCE_MS = 1000;
const REMEMBERED_COMMITS = 64;
/** After a promotion every broker leaps to the same revision, past any lost one that another may still know. */
const REVISION_LEAP = 1_000_000;

/** One layout's catalog, as this broker last heard of it. A revision commits on partition 0, and is then spread. */
export class SharedCatalog {
  #known = EMPTY_CATALOG;
  #knownSince = 0;

  constructor(private readonly layout: Layout) {}

  get known(): Catalog {
    return this.#known;
  }

  /** Whether the cluster has left this layout, or has yet to reach it. */
  get isElsewhere(): boolean {
    return isElsewhere(this.#known);
  }

  checkInUse(): void {
    if (this.isElsewhere) throw new ConcordError("UNAVAILABLE", "the cluster is in another layout");
  }

  /** Partition 0 has every change. Without it, any other has every change that was acknowledged. */
  async refresh(outer: Deadline): Promise<Catalog> {
    const deadline = outer.remainingMs > LIMITS.timeoutMs ? new Deadline(DEFAULTS.writeTimeoutMs, outer) : outer;
    const [, ...others] = this.layout.partitions.keys();
    const catalog = await this.#heldByFirst(others.length > 0 ? briefly(deadline) : deadline).catch((error) =>
      Promise.any(others.map((index) => this.heldBy(index, deadline))).catch(() => Promise.reject(error)),
    );
    return this.#adopt(catalog);
  }

  heldBy(index: number, deadline: Deadline): Promise<Catalog> {
    return this.#ask(index, (partition) => partition.catalog(deadline));
  }

  /** Commits an edit of the latest catalog as the next revision. An edit that returns its argument commits nothing. */
  async commit(deadline: Deadline, edit: (catalog: Catalog) => Catalog): Promise<Catalog> {
    const token = randomUUID();
    for (let attempt = 0, next: Catalog | undefined; ; attempt++) {
      const base = this.#adopt(await this.#heldByFirst(deadline));
      if (next && base.commits?.includes(token)) return next;
      this.checkInUse();
      const edited = edit(base);
      if (edited === base) return base;
      const commits = [token, ...(base.commits ?? [])].slice(0, REMEMBERED_COMMITS);
      next = { ...edited, revision: base.revision + 1, lineage: base.lineage ?? token, commits };
      try {
        await this.putFirst(next, true, deadline);
        return next;
      } catch (error) {
        if (!hasCode(error, "ABORTED")) throw error;
        await sleep(Math.random() * attempt);
      }
    }
  }

  /** Gives partition 0 a catalog: with `commit` only as the next revision, and otherwise as any later one. */
  async putFirst(catalog: Catalog, commit: boolean, deadline: Deadline): Promise<void> {
    await this.#ask(0, (partition) => partition.putCatalog(catalog, commit, deadline));
    this.#adopt(catalog);
  }

  /** Resolves once every partition has this revision or a later one. */
  async spread(catalog: Catalog, deadline: Deadline): Promise<void> {
    await Promise.all(this.#putEverywhere(catalog, deadline));
  }

  /** Passes the known catalog to the partitions that lag, as far as they answer. */
  async rollForward(deadline: Deadline): Promise<void> {
    await Promise.allSettled(this.#putEverywhere(this.#known, briefly(deadline)));
  }

  /** Lets writes go on once a repartition has held them too long. Only one of this and its switch can commit. */
  async endOverdueFreeze(deadline: Deadline): Promise<void> {
    const { revision, departure } = this.#known;
    if (departure?.phase !== "frozen" || performance.now() - this.#knownSince < (departure.patienceMs ?? 0)) return;
    await this.commit(deadline, (catalog) => (catalog.revision === revision ? thawed(catalog) : catalog));
    await this.rollForward(deadline);
  }

  /** A promoted replica may have missed revisions. Building on its own would undo them, and delete collections. */
  async #heldByFirst(deadline: Deadline): Promise<Catalog> {
    const own = await this.heldBy(0, deadline);
    const promotedAt = this.layout.promotedAt?.(0);
    if (promotedAt === undefined || promotedAt === own.mendedAt) return own;
    const held = await Promise.all(this.layout.partitions.map((_, index) => this.heldBy(index, deadline)));
    await this.#ask(0, (first) => first.putCatalog(mended([...held, this.#known], promotedAt), false, deadline));
    // Another broker's may have come first.
    return this.heldBy(0, deadline);
  }

  #putEverywhere(catalog: Catalog, deadline: Deadline): Promise<void>[] {
    return this.layout.partitions.map((_, index) => this.#ask(index, (it) => it.putCatalog(catalog, false, deadline)));
  }

  #adopt(catalog: Catalog): Catalog {
    if (catalog.revision > this.#known.revision) {
      this.#known = catalog;
      this.#knownSince = performance.now();
    }
    return this.#known;
  }

  #ask<Result>(index: number, call: (partition: Partition) => Promise<Result>): Promise<Result> {
    return call(this.layout.partitions[index]).catch((error) => {
      throw partitionFailure(this.layout, index, error, "UNAVAILABLE");
    });
  }
}

/** Partition 0's comes first, and loses a tie: it may be a revision that a failover took back. */
function mended(catalogs: readonly Catalog[], promotedAt: number): Catalog {
  const latest = catalogs.reduce((best, catalog) => (catalog.revision >= best.revision ? catalog : best));
  // A layout that is not in use takes its revisions from another's.
  if (latest.mendedAt === promotedAt || isElsewhere(latest)) return latest;
  const revision = (Math.round(latest.revision / REVISION_LEAP) + 1) * REVISION_LEAP;
  return { ...latest, revision, mendedAt: promotedAt };
}

function isElsewhere(catalog: Catalog): boolean {
  return hasLeft(catalog) || catalog.arrival?.isComplete === false;
}

function briefly(deadline: Deadline): Deadline {
  return new Deadline(Math.ceil(Math.min(PATIENCE_MS, deadline.remainingMs / 4)), deadline);
}
