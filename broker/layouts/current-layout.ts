import { type Arrival, type Catalog, type Departure, hasLeft } from "../../core/catalog.ts";
import { type Deadline, stepDeadline } from "../../core/deadline.ts";
import { ConcordError, hasCode } from "../../core/errors.ts";
import type { LayoutHost } from "../../core/layouts.ts";
import type { Layout } from "../../core/partition.ts";
import { SharedCatalog } from "../shared-catalog.ts";
import { LayoutView } from "./layout-view.ts";

/**
 * The layout that this broker uses. It may be stale, which is safe: the partitions of a layout that has been left
 * refuse everything and name the next one. Any broker that meets a committed repartition completes it.
 */
export class CurrentLayout {
  #view: LayoutView;
  #following: Promise<void> | undefined;
  #retiring: { readonly view: LayoutView; readonly done: Promise<void> } | undefined;
  #previous: LayoutView | undefined;

  constructor(
    layout: Layout,
    readonly host: LayoutHost,
  ) {
    this.#view = new LayoutView(layout);
  }

  /** Runs `work`, and again on the next layout if the cluster turns out to have moved. */
  async use<Result>(deadline: Deadline, work: (view: LayoutView) => Promise<Result>): Promise<Result> {
    for (;;) {
      const view = this.#view;
      try {
        view.catalog.checkInUse();
        return await work(view);
      } catch (error) {
        if (!view.catalog.isElsewhere) {
          // A broker that was away for a whole repartition finds the old backends gone.
          const later = this.host.successorOf?.(view.layout.description);
          if (!later) throw error;
          const next = await this.host.open(later);
          if (view === this.#view) this.#view = new LayoutView(next);
        }
      }
      if (view === this.#view) await deadline.race(this.#follow());
      deadline.throwIfOver();
    }
  }

  /** The layout before this one, which still keeps the snapshots of cursors that began there. */
  async previous({ catalog }: LayoutView): Promise<LayoutView | undefined> {
    const from = catalog.known.arrival?.from;
    if (from && this.#previous?.layout.description.id !== from.id) {
      this.#previous = new LayoutView(await this.host.open(from));
    }
    return from && this.#previous;
  }

  /** Removes the documents of the layout before this one, once every partition of this one is known to serve. */
  retirePrevious(view: LayoutView): Promise<void> {
    if (this.#retiring?.view !== view) {
      const done = this.#retire(view).finally(() => {
        if (this.#retiring?.view === view) this.#retiring = undefined;
      });
      this.#retiring = { view, done };
    }
    return this.#retiring.done;
  }

  async #retire({ layout, catalog }: LayoutView): Promise<void> {
    const { arrival } = catalog.known;
    if (!arrival?.isComplete) return;
    const deadline = stepDeadline();
    await this.host.adopt(layout.description);
    await catalog.spread(catalog.known, deadline);
    const old = new SharedCatalog(await this.host.open(arrival.from));
    try {
      const last = await old.refresh(deadline);
      if (!hasLeft(last)) throw new ConcordError("FAILED_PRECONDITION", "the old backends have gone back in time");
      await old.spread(retired(last), deadline);
    } catch (error) {
      // An old partition that is down has been fenced all the same, and may never be back.
      if (hasCode(error, "UNAVAILABLE")) await this.host.release(arrival.from);
      throw error;
    }
    await this.host.release(arrival.from);
  }

  #follow(): Promise<void> {
    this.#following ??= this.#moveOn(this.#view).finally(() => {
      this.#following = undefined;
    });
    return this.#following;
  }

  async #moveOn(view: LayoutView): Promise<void> {
    const last = view.catalog.known;
    if (!hasLeft(last)) {
      // This layout is still being filled. The one that it comes from either serves, or leads back here.
      this.#view = new LayoutView(await this.host.open((last.arrival as Arrival).from));
      return;
    }
    const { to, phase } = last.departure as Departure;
    const next = new LayoutView(await this.host.open(to));
    const deadline = stepDeadline();
    const { arrival, revision } = await next.catalog.refresh(deadline);
    if (!arrival?.isComplete) {
      if (!arrival || revision >= last.revision) {
        throw new ConcordError(
          "DATA_LOSS",
          `the cluster has moved to ${to.backends.join(",")}, which no longer hold it`,
        );
      }
      if (phase === "retired") throw new ConcordError("DATA_LOSS", "the new backends have gone back in time");
      // No write may reach the new layout while a stale broker could still read an old partition.
      await view.catalog.spread(last, deadline);
      await next.catalog.putFirst(arrived(last, arrival), false, deadline);
    }
    await next.catalog.rollForward(deadline);
    this.#view = next;
    // The command that drives the repartition does the same, and reports a failure.
    (phase === "moved" ? this.retirePrevious(next) : this.host.adopt(to)).catch(() => {});
  }
}

/** The same from every broker. The new revision of each collection shuts out any copy that is still on its way. */
function arrived({ revision, collections, departure }: Catalog, { from }: Arrival): Catalog {
  return {
    revision,
    lineage: departure?.driver,
    collections: collections.map((entry) => ({ ...entry, revision })),
    arrival: { from, isComplete: true },
  };
}

function retired(last: Catalog): Catalog {
  const departure = last.departure as Departure;
  if (departure.phase === "retired") return last;
  return { ...last, revision: last.revision + 1, collections: [], departure: { ...departure, phase: "retired" } };
}
