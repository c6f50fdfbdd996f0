import { setTimeout as sleep } from "node:timers/promises";
import type { Catalog, CatalogEntry, Generation } from "../core/catalog.ts";
import { ConcordError } from "../core/errors.ts";
import type { RebuildReport } from "../core/partition.ts";
import type { CollectionStore, StoreContext } from "./store/collection-store.ts";
import { type Misfits, Rebuild } from "./store/rebuild.ts";

/** How long a caller that waits for a reindex goes without news. */
const REPORT_MS = 250;

export function pendingOf({ pending }: CatalogEntry): Generation {
  if (!pending) throw new ConcordError("ABORTED", "the collection is not being reindexed");
  return pending;
}

/** A partition's reindexes, from the first copied document to the switch. The partition saves the record. */
export class ReindexSwitch {
  /** These two are by generation. */
  readonly #rebuilds = new Map<string, Rebuild>();
  #awaitedAt = new Map<string, number>();
  /** The ids of the collections that are switching to a new generation. Their writes wait. */
  readonly switching = new Set<string>();

  constructor(private readonly context: StoreContext) {}

  get hasFailures(): boolean {
    return [...this.#rebuilds.values()].some(({ failure }) => failure);
  }

  /** Notes that a caller is waiting, and gives the rebuild if it has started. */
  noteWaiting(generation: string): Rebuild | undefined {
    this.#awaitedAt.set(generation, performance.now());
    return this.#rebuilds.get(generation);
  }

  start(source: CollectionStore, entry: CatalogEntry, next: Generation, misfits: Misfits = "fail"): Rebuild {
    const begin = () => new Rebuild(source, entry, next, this.context, misfits);
    return this.#rebuilds.getOrInsertComputed(next.generation, begin);
  }

  /** Waits a little for the copy to end, and gives its failure if it has one. */
  async watch(rebuild: Rebuild): Promise<ConcordError | undefined> {
    await Promise.race([rebuild.ended, sleep(REPORT_MS, undefined, { ref: false })]);
    return rebuild.failure;
  }

  report(source: CollectionStore, generation: string): RebuildReport {
    const { copied = 0, total = source.indexedCount, isCopied = false } = this.#rebuilds.get(generation) ?? {};
    return { copied, total, isReady: isCopied, idleMs: performance.now() - (this.#awaitedAt.get(generation) ?? 0) };
  }

  /** The old store is the truth until the record is saved, so after a restart or a failure this copies it anew. */
  async finish(source: CollectionStore, entry: CatalogEntry, next: Generation): Promise<CollectionStore> {
    // Every document fitted before the switch was decided. One that does not is a promoted replica's, and outdated.
    const rebuild = this.start(source, entry, next, "drop");
    await rebuild.ended;
    this.switching.add(entry.id);
    return rebuild.finish();
  }

  /** Its store is now the partition's own. */
  handOver(generation: string): void {
    this.#rebuilds.delete(generation);
  }

  /** Call it in the turn in which a saved catalog takes effect. */
  follow({ collections }: Catalog): void {
    const generations = collections.flatMap(({ pending }) => pending?.generation ?? []);
    this.#awaitedAt = new Map(generations.map((it) => [it, this.#awaitedAt.get(it) ?? performance.now()]));
    this.switching.clear();
  }

  /** Stops the rebuilds that have failed or are no longer pending, and returns the generations of the rest. */
  async prune(): Promise<string[]> {
    for (const [generation, rebuild] of this.#rebuilds) {
      if (this.#awaitedAt.has(generation) && !rebuild.failure) continue;
      await rebuild.abandon();
      this.#rebuilds.delete(generation);
    }
    return [...this.#rebuilds.keys()];
  }

  /** Stops the rebuilds that are still copying, or all of them. */
  async abandon(which: "copying" | "all"): Promise<void> {
    const chosen = [...this.#rebuilds.values()].filter(({ isCopied }) => which === "all" || !isCopied);
    await Promise.all(chosen.map((rebuild) => rebuild.abandon()));
  }
}
