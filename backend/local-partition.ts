import { setTimeout as sleep } from "node:timers/promises";
import { type Catalog, type CatalogEntry, type CollectionRef, type Generation, generationOf } from "../core/catalog.ts";
import type { Deadline } from "../core/deadline.ts";
import { ConcordError } from "../core/errors.ts";
import type {
  Lease,
  PartitionReport,
  PinRequest,
  RebuildReport,
  RebuildRequest,
  WriteReply,
  WriteRequest,
} from "../core/partition.ts";
import { Schema } from "../core/schema.ts";
import { TaskQueue } from "../core/task-queue.ts";
import type { Identity } from "../proto/backend-service.ts";
import type { Member } from "../proto/partition-server.ts";
import { collectionOfFile, openRecord, type PartitionRecord, saveRecord } from "./partition-record.ts";
import { SnapshotLease } from "./search/snapshot-lease.ts";
import { SegmentCache } from "./segment/segment-cache.ts";
import { INLINE_JOBS, type JobRunner } from "./segment/segment-jobs.ts";
import type { Directory } from "./storage/directory.ts";
import { CollectionFiles } from "./store/collection-files.ts";
import { CollectionStore, type StoreContext } from "./store/collection-store.ts";
import { Rebuild } from "./store/rebuild.ts";
import { WriteOrder } from "./store/write-order.ts";
import { DEFAULT_TUNING, type Tuning } from "./tuning.ts";

export interface PartitionOptions {
  readonly directory: Directory;
  readonly partition: number;
  readonly partitionCount: number;
  readonly tuning?: Partial<Tuning>;
  readonly jobs?: JobRunner;
  /** Told of failures in background work, which is tried again later. */
  readonly report?: (error: unknown) => void;
}

/** How long a caller that waits for a reindex goes without news. */
const REBUILD_REPORT_MS = 250;

/** One partition of every collection, in this process. */
export class LocalPartition implements Member {
  /** These three are by generation. */
  readonly #stores = new Map<string, CollectionStore>();
  readonly #rebuilds = new Map<string, Rebuild>();
  readonly #awaitedAt = new Map<string, number>();
  /** The ids of the collections that are switching to a new generation. Their writes wait. */
  readonly #switching = new Set<string>();
  readonly #recordChanges = new TaskQueue();
  readonly #writeOrder = new WriteOrder();
  #record: PartitionRecord;
  #isClosed = false;

  private constructor(
    record: PartitionRecord,
    private readonly context: StoreContext,
  ) {
    this.#record = record;
  }

  static async open(options: PartitionOptions): Promise<LocalPartition> {
    const { directory, jobs = INLINE_JOBS, report = () => {} } = options;
    const tuning = { ...DEFAULT_TUNING, ...options.tuning };
    const record = await openRecord(directory, options.partition, options.partitionCount);
    const context = { directory, jobs, report, tuning, cache: new SegmentCache(tuning.cacheBytes, tuning.vectorBytes) };
    const partition = new LocalPartition(record, context);
    try {
      for (const entry of record.catalog.collections) {
        partition.#stores.set(generationOf(entry), await CollectionStore.open(entry, context));
      }
      partition.#notePending();
      await partition.#dropUnlisted();
    } catch (error) {
      await partition.close();
      throw error;
    }
    return partition;
  }

  get identity(): Identity {
    return this.#record.identity;
  }

  join(members: string[]): Promise<void> {
    return this.#recordChanges.run(async () => {
      const { identity, catalog } = this.#record;
      if (identity.members.join() === members.join()) return;
      if (identity.members.length > 0 || members[identity.partition] !== identity.folderId) {
        throw new ConcordError("FAILED_PRECONDITION", `partition ${identity.partition} belongs to another cluster`);
      }
      await this.#save({ identity: { ...identity, members }, catalog });
    });
  }

  pin(request: PinRequest): Lease {
    // An export or a cursor that returns to its kept snapshot outlives a change of synonyms.
    const isReturning = request.keepMs > 0 && request.version !== "";
    return new SnapshotLease(() => this.#store(request.collection, isReturning).pin(request), this.context.cache);
  }

  async ticket(): Promise<string> {
    return this.#writeOrder.issue();
  }

  async write(request: WriteRequest, deadline: Deadline): Promise<WriteReply> {
    while (this.#switching.has(request.collection.id)) await this.#recordChanges.run(() => this.#undoFailedSwitch());
    deadline.throwIfOver();
    const store = this.#store(request.collection);
    this.#writeOrder.admit(request.ticket, request.ids);
    return store.write(request);
  }

  async rebuild({ collection, isWaiting }: RebuildRequest, deadline: Deadline): Promise<RebuildReport> {
    deadline.throwIfOver();
    const pendingEntry = () => {
      const { pending, ...entry } = this.#entry(collection);
      if (!pending) throw new ConcordError("ABORTED", "the collection is not being reindexed");
      return { entry, pending };
    };
    const { generation } = pendingEntry().pending;
    let rebuild = this.#rebuilds.get(generation);
    if (isWaiting) {
      this.#awaitedAt.set(generation, performance.now());
      rebuild ??= await this.#recordChanges.run(async () =>
        this.#startRebuild(pendingEntry().entry, pendingEntry().pending),
      );
      await Promise.race([rebuild.ended, sleep(REBUILD_REPORT_MS, undefined, { ref: false })]);
      const { failure } = rebuild;
      if (failure) {
        await this.#recordChanges.run(() => this.#dropUnlisted());
        throw failure;
      }
    }
    const { copied = 0, total = this.#store(collection).indexedCount, isCopied = false } = rebuild ?? {};
    return { copied, total, isReady: isCopied, idleMs: performance.now() - (this.#awaitedAt.get(generation) ?? 0) };
  }

  async status(): Promise<PartitionReport> {
    const { revision, collections } = await this.catalog();
    const reports = await Promise.all(collections.map((entry) => this.#store(entry).report()));
    return { catalogRevision: revision, collections: reports };
  }

  async catalog(): Promise<Catalog> {
    this.#checkOpen();
    return this.#record.catalog;
  }

  putCatalog(catalog: Catalog, commit: boolean): Promise<void> {
    return this.#recordChanges.run(async () => {
      const { revision } = await this.catalog();
      if (commit && catalog.revision !== revision + 1) throw new ConcordError("ABORTED", "the catalog has changed");
      if (catalog.revision <= revision) return;
      // A collection's files come before the record that lists them, so a missing file is always damage.
      const rebuilt = new Map<CatalogEntry, CollectionStore>();
      for (const entry of catalog.collections) {
        const generation = generationOf(entry);
        if (this.#stores.has(generation)) continue;
        const previous = this.#record.catalog.collections.find(({ id }) => id === entry.id);
        if (previous)
          rebuilt.set(entry, await this.#finishRebuild(previous, { generation, definition: entry.definition }));
        else {
          await CollectionFiles.create(this.context.directory, generation);
          this.#stores.set(generation, await CollectionStore.open(entry, this.context));
        }
      }
      await this.#save({ identity: this.identity, catalog }, () => {
        for (const [entry, store] of rebuilt) {
          store.succeed(this.#store(entry, true));
          this.#stores.set(generationOf(entry), store);
          this.#rebuilds.delete(generationOf(entry));
        }
      });
      await this.#dropUnlisted();
    });
  }

  /** Waits for the flushes and merges under way. */
  async settle(): Promise<void> {
    for (const store of this.#stores.values()) await store.upkeep.settle();
  }

  /** Merges each collection into one segment. */
  async compact(): Promise<void> {
    for (const store of this.#stores.values()) await store.upkeep.compact();
  }

  close(): Promise<void> {
    this.#isClosed = true;
    // A switch may be waiting for one of these.
    const abandoning = [...this.#rebuilds].flatMap(([, rebuild]) => (rebuild.isCopied ? [] : rebuild.abandon()));
    return this.#recordChanges.run(async () => {
      await Promise.all([...abandoning, ...[...this.#rebuilds.values()].map((rebuild) => rebuild.abandon())]);
      const closing = [...this.#stores.values()].map((store) => store.close());
      await Promise.all([...closing, this.context.jobs.close()]);
    });
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new ConcordError("UNAVAILABLE", "the backend is shutting down");
  }

  #store(collection: CollectionRef, takesAnyRevision = false): CollectionStore {
    return this.#stores.get(generationOf(this.#entry(collection, takesAnyRevision))) as CollectionStore;
  }

  #entry({ id, revision }: CollectionRef, takesAnyRevision = false): CatalogEntry {
    this.#checkOpen();
    const entry = this.#record.catalog.collections.find((it) => it.id === id);
    if (entry && (takesAnyRevision || entry.revision === revision)) return entry;
    throw new ConcordError("ABORTED", "the partition has another definition of the collection");
  }

  #startRebuild(entry: CatalogEntry, next: Generation): Rebuild {
    const rebuild = this.#rebuilds.get(next.generation) ?? new Rebuild(this.#store(entry), entry, next, this.context);
    this.#rebuilds.set(next.generation, rebuild);
    return rebuild;
  }

  /** The old store is the truth until the record is saved, so after a restart or a failure this copies it anew. */
  async #finishRebuild(entry: CatalogEntry, next: Generation): Promise<CollectionStore> {
    await this.#dropUnlisted();
    const rebuild = this.#startRebuild(entry, next);
    await rebuild.ended;
    this.#switching.add(entry.id);
    return rebuild.finish();
  }

  /** A save that failed may have reached the disk. Before an old store takes writes again, the record must name it. */
  async #undoFailedSwitch(): Promise<void> {
    this.#checkOpen();
    if (this.#switching.size > 0) await this.#save(this.#record);
  }

  /** `onSaved` runs in the same turn as the record takes effect. */
  async #save(record: PartitionRecord, onSaved?: () => void): Promise<void> {
    await saveRecord(this.context.directory, record);
    onSaved?.();
    this.#record = record;
    this.#switching.clear();
    this.#notePending();
  }

  #notePending(): void {
    const awaitedAt = new Map(this.#awaitedAt);
    this.#awaitedAt.clear();
    for (const entry of this.#record.catalog.collections) {
      const { pending } = entry;
      (this.#stores.get(generationOf(entry)) as CollectionStore).pendingSchema =
        pending && new Schema(pending.definition);
      if (pending) this.#awaitedAt.set(pending.generation, awaitedAt.get(pending.generation) ?? performance.now());
    }
  }

  async #dropUnlisted(): Promise<void> {
    // Until a failed switch is undone, the record on disk may name the files of either generation.
    if ([...this.#rebuilds.values()].some(({ failure }) => failure)) await this.#undoFailedSwitch();
    const listed = new Set(this.#record.catalog.collections.map(generationOf));
    for (const [generation, rebuild] of this.#rebuilds) {
      if (this.#awaitedAt.has(generation) && !rebuild.failure) listed.add(generation);
      else await rebuild.abandon().then(() => this.#rebuilds.delete(generation));
    }
    for (const [id, store] of this.#stores) {
      if (listed.has(id)) continue;
      this.#stores.delete(id);
      await store.close();
    }
    for (const name of await this.context.directory.list()) {
      const id = collectionOfFile(name);
      if (id !== undefined && !listed.has(id)) await this.context.directory.remove(name);
    }
  }
}
