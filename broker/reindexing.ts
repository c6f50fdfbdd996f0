import { setTimeout as sleep } from "node:timers/promises";
import type { ReindexProgress } from "../core/api.ts";
import { type CatalogEntry, newStoreId } from "../core/catalog.ts";
import { type Deadline, stepDeadline } from "../core/deadline.ts";
import { ConcordError, hasCode, invalid, quote } from "../core/errors.ts";
import { DEFAULTS } from "../core/limits.ts";
import type { Layout, RebuildReport } from "../core/partition.ts";
import { type CollectionDefinition, Schema } from "../core/schema.ts";
import type { ReindexOptions } from "../core/service.ts";
import { type Collection, type Collections, withoutEmptySynonyms } from "./collections.ts";
import { partitionFailure } from "./partition-failure.ts";

/** A reindex that nobody has waited on for this long gives way to a write that its schema would reject. */
const ABANDONED_MS = 60_000;
const RETRY_MS = 200;

/**
 * Rebuilds collections under new schemas. All of its state is in the catalog and the partitions, so any broker can
 * go on with a reindex: one revision marks it as pending, every partition copies, and one revision switches.
 */
export class Reindexing {
  constructor(
    private readonly layout: Layout,
    private readonly collections: Collections,
  ) {}

  async run(name: string, definition: CollectionDefinition, options: ReindexOptions): Promise<Collection> {
    const { pending, generation } = await this.collections.edit(name, stepDeadline(options.cancellation), (entry, at) =>
      begun(entry, definition, at),
    );
    const wanted = pending?.generation ?? generation;
    for (let answeredAt = performance.now(); ;) {
      try {
        const switched = await this.#step(name, wanted, options);
        if (switched) return switched;
        answeredAt = performance.now();
      } catch (cause) {
        const { code, message } = ConcordError.from(cause);
        if (code === "CANCELLED") throw cause;
        if (!["UNAVAILABLE", "DEADLINE_EXCEEDED", "ABORTED"].includes(code)) {
          await this.cancel(name, wanted).catch(() => {});
          throw cause;
        }
        if (performance.now() - answeredAt > DEFAULTS.writeTimeoutMs) {
          throw new ConcordError("UNAVAILABLE", `${message}; running the reindex again resumes it`, { cause });
        }
        await sleep(RETRY_MS);
      }
    }
  }

  /** Cancels whichever reindex is pending, or only the one that builds `generation`. */
  cancel(name: string, generation?: string): Promise<Collection> {
    return this.collections.edit(name, stepDeadline(), (entry) =>
      !generation || entry.pending?.generation === generation ? withoutPending(entry) : entry,
    );
  }

  async progress(name: string): Promise<ReindexProgress> {
    const deadline = stepDeadline();
    return this.collections.use(name, deadline, async () => {
      const collection = await this.collections.latest(name, deadline);
      if (!collection.pending) throw new ConcordError("NOT_FOUND", `${quote(name)} is not being reindexed`);
      return progressOf(await this.#askAll(collection, false, deadline));
    });
  }

  /** For a write that the pending schema rejects. Throws ABORTED, to have it tried again, if that schema has gone. */
  async yieldIfAbandoned(collection: Collection, deadline: Deadline): Promise<void> {
    const { idleMs } = await this.#ask(0, collection, false, deadline);
    if (idleMs < ABANDONED_MS) return;
    await this.cancel(collection.name, collection.pending?.generation);
    throw new ConcordError("ABORTED", "the collection has changed");
  }

  /** Returns the collection once every partition has switched to `generation`. */
  async #step(name: string, generation: string, options: ReindexOptions): Promise<Collection | undefined> {
    const deadline = stepDeadline(options.cancellation);
    deadline.throwIfOver();
    const collection = await this.collections.latest(name, deadline);
    if (collection.generation !== generation) {
      if (collection.pending?.generation !== generation) {
        throw new ConcordError("FAILED_PRECONDITION", `the reindex of ${quote(name)} was cancelled or replaced`);
      }
      const reports = await this.#askAll(collection, true, deadline);
      options.onProgress?.(progressOf(reports));
      if (!reports.every((report) => report.isReady)) return undefined;
      deadline.throwIfOver();
    }
    const edited = await this.collections.edit(name, deadline, (entry) =>
      entry.pending?.generation === generation
        ? { ...withoutPending(entry), generation, definition: replacing(entry.definition, entry.pending.definition) }
        : entry,
    );
    return edited.generation === generation ? edited : undefined;
  }

  #askAll(collection: Collection, isWaiting: boolean, deadline: Deadline): Promise<RebuildReport[]> {
    return Promise.all(this.layout.partitions.map((_, index) => this.#ask(index, collection, isWaiting, deadline)));
  }

  async #ask(index: number, { ref }: Collection, isWaiting: boolean, deadline: Deadline): Promise<RebuildReport> {
    try {
      return await this.layout.partitions[index].rebuild({ collection: ref, isWaiting }, deadline);
    } catch (error) {
      // The partition may have missed a revision whose broker died.
      if (hasCode(error, "ABORTED")) await this.collections.catchUp(deadline);
      throw partitionFailure(this.layout, index, error);
    }
  }
}

/** Marks a definition as pending. One with the fields of the reindex under way resumes that. */
function begun(entry: CatalogEntry, given: CollectionDefinition, current: Schema): CatalogEntry {
  if ((given.partitioning ?? current.partitioning) !== current.partitioning) {
    throw invalid(`a reindex cannot change the partitioning from ${quote(current.partitioning)}; export and import`);
  }
  const wanted = new Schema({ ...given, partitioning: current.partitioning });
  if (!current.differenceFrom(wanted))
    return { ...withoutPending(entry), definition: replacing(entry.definition, given) };
  const { pending } = entry;
  const isResumed = pending && !new Schema(pending.definition).differenceFrom(wanted);
  const generation = isResumed ? pending.generation : newStoreId();
  return { ...entry, pending: { generation, definition: wanted.definition } };
}

/** Synonyms are kept unless the new definition gives some. */
function replacing(stored: CollectionDefinition, { fields, synonyms }: CollectionDefinition): CollectionDefinition {
  return withoutEmptySynonyms({ ...stored, fields, synonyms: synonyms ?? stored.synonyms });
}

function withoutPending({ pending: _, ...entry }: CatalogEntry): CatalogEntry {
  return entry;
}

function progressOf(reports: readonly RebuildReport[]): ReindexProgress {
  const sum = (key: keyof ReindexProgress) => reports.reduce((total, report) => total + report[key], 0);
  return { copied: sum("copied"), total: sum("total") };
}
