import { randomUUID } from "node:crypto";
import type { CancelRepartitionResponse, RepartitionResponse } from "../../core/api.ts";
import type { Catalog, Departure } from "../../core/catalog.ts";
import { Deadline, stepDeadline } from "../../core/deadline.ts";
import { ConcordError, hasCode, quote } from "../../core/errors.ts";
import type { LayoutDescription, WantedLayout } from "../../core/layouts.ts";
import { DEFAULTS } from "../../core/limits.ts";
import type { Layout } from "../../core/partition.ts";
import type { RepartitionOptions } from "../../core/service.ts";
import { SharedCatalog } from "../shared-catalog.ts";
import type { CurrentLayout } from "./current-layout.ts";
import type { LayoutView } from "./layout-view.ts";
import { Move } from "./move.ts";

const PROGRESS_MS = 250;

/**
 * Begins, resumes and cancels repartitions. All of their state is in the catalogs and the partitions, so any broker
 * can go on with one.
 */
export class Repartitioning {
  constructor(private readonly current: CurrentLayout) {}

  async run(wanted: WantedLayout, { onProgress, cancellation }: RepartitionOptions): Promise<RepartitionResponse> {
    const driver = randomUUID();
    const { old, target } = await this.current.use(stepDeadline(cancellation), async (view) => ({
      old: view,
      target: await this.#claim(view, wanted, driver),
    }));
    const move = target && new Move(old, target, driver, new Deadline(DEFAULTS.longTimeoutMs, cancellation));
    const timer = move && onProgress && setInterval(() => onProgress(move.progress), PROGRESS_MS);
    await move?.run().finally(() => clearInterval(timer));

    // From here on, a caller that leaves stops nothing.
    const view = await this.current.use(stepDeadline(), async (view) => view).catch(rethrowAsUnfinished);
    const pauseMs = move?.frozenAt === undefined ? 0 : Math.ceil(performance.now() - move.frozenAt);
    if (target && (old.catalog.known.departure as Departure).to.id !== target.description.id) {
      throw new ConcordError("FAILED_PRECONDITION", "the repartition was cancelled, and another took its place");
    }
    const { partitions, backends } = view.layout.description;
    const leftover = await leftoverOf(this.current.retirePrevious(view), "old");
    return { moved: target !== undefined, partitions, backends: [...backends], pauseMs, ...leftover };
  }

  cancel(): Promise<CancelRepartitionResponse> {
    const deadline = stepDeadline();
    return this.current.use(deadline, async ({ layout, catalog }) => {
      let to: LayoutDescription | undefined;
      const { revision } = await catalog.commit(deadline, (base) => {
        const { departure, ...rest } = base;
        to = departure?.to ?? to;
        return departure ? rest : base;
      });
      await catalog.rollForward(deadline);
      if (!to) return { cancelled: false };
      const emptied = { revision, collections: [], arrival: { from: layout.description, isComplete: false } };
      return { cancelled: true, ...(await leftoverOf(this.#discard(to, emptied), "new")) };
    });
  }

  /**
   * Makes `driver` the one command that may go on, and gives the layout to fill, unless the cluster is as wanted.
   * A caller that leaves does not stop it, or new backends could be left running with no record of them.
   */
  async #claim(old: LayoutView, wanted: WantedLayout, driver: string): Promise<Layout | undefined> {
    const { host } = this.current;
    const latest = await old.catalog.commit(stepDeadline(), (base) => base);
    // Every old partition is needed, and has then told where it is.
    await old.catalog.spread(latest, stepDeadline());
    const { departure } = latest;
    const from = old.layout.description;
    if (departure && !isAsWanted(departure.to, wanted)) throw underWay(departure);
    if (!departure && isAsWanted(from, wanted)) return undefined;
    checkNotReindexing(latest);
    const target = departure ? await host.open(departure.to) : await host.create(wanted, stepDeadline());
    const to = target.description;
    if (to.id === from.id) return undefined;
    if (!departure) await reserve(target, from, stepDeadline());
    try {
      await old.catalog.commit(stepDeadline(), (base) => {
        if (base.departure && base.departure.to.id !== to.id) throw underWay(base.departure);
        if (departure && !base.departure)
          throw new ConcordError("FAILED_PRECONDITION", "the repartition was cancelled");
        checkNotReindexing(base);
        return { ...base, departure: { to, driver, phase: "copying" } };
      });
    } catch (error) {
      // After any other failure the claim may have been saved.
      if (hasCode(error, "FAILED_PRECONDITION")) await host.release(to);
      throw error;
    }
    return target;
  }

  async #discard(layout: LayoutDescription, emptied: Catalog): Promise<void> {
    const { host } = this.current;
    try {
      await new SharedCatalog(await host.open(layout)).spread(emptied, stepDeadline());
    } finally {
      await host.release(layout);
    }
  }
}

function isAsWanted({ partitions, backends }: LayoutDescription, wanted: WantedLayout): boolean {
  return partitions === wanted.partitions && wanted.backends.every((address) => backends.includes(address));
}

function underWay({ to }: Departure): ConcordError {
  const problem = `a repartition to ${to.partitions} partitions (${to.backends.join(",")}) is under way`;
  return new ConcordError("FAILED_PRECONDITION", `${problem}; finish it, or cancel it`);
}

function checkNotReindexing({ collections }: Catalog): void {
  const busy = collections.find(({ pending }) => pending);
  if (!busy) return;
  throw new ConcordError("FAILED_PRECONDITION", `${quote(busy.name)} is being reindexed; finish that, or cancel it`);
}

/** Takes backends that have never held a collection, or that an earlier repartition of this layout was given. */
async function reserve(target: Layout, from: LayoutDescription, deadline: Deadline): Promise<void> {
  const catalog = new SharedCatalog(target);
  const held = await Promise.all(target.partitions.map((_, index) => catalog.heldBy(index, deadline)));
  const taken = held.findIndex(
    ({ revision, arrival }) => revision > 0 && (arrival?.from.id !== from.id || arrival.isComplete),
  );
  if (taken >= 0) {
    const problem = `new partition ${taken} (${target.address(taken)}) is not empty, or belongs to another cluster`;
    throw new ConcordError("FAILED_PRECONDITION", `${problem}; start the new backends on empty folders`);
  }
  if (held[0].revision > 0) return;
  // Of two clusters that are given the same backends at once, only one commits their first revision.
  await catalog
    .putFirst({ revision: 1, collections: [], arrival: { from, isComplete: false } }, true, deadline)
    .catch((error) => (hasCode(error, "ABORTED") ? reserve(target, from, deadline) : Promise.reject(error)));
}

function rethrowAsUnfinished(cause: unknown): never {
  const { code, message } = ConcordError.from(cause);
  throw new ConcordError(code, `${message}; the switch is decided, and completes once that is mended`, { cause });
}

/** Documents left behind are no failure: the cluster is in the layout that was asked for. */
async function leftoverOf(removal: Promise<void>, which: "old" | "new"): Promise<{ warning?: string }> {
  try {
    await removal;
    return {};
  } catch (error) {
    if (hasCode(error, "NOT_FOUND")) return {};
    return { warning: `the ${which} backends may still hold documents: ${ConcordError.from(error).message}` };
  }
}
