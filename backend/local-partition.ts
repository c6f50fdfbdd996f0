import { type Catalog, type CatalogEntry, type CollectionRef, generationOf } from "../core/catalog.ts";
import type { Deadline } from "../core/deadline.ts";
import { ConcordError } from "../core/errors.ts";
import type {
  ChangesPage,
  ChangesRequest,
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
import { LayoutFence } from "./layout-fence.ts";
import { collectionOfFile, openRecord, type PartitionRecord, saveRecord } from "./partition-record.ts";
import { pendingOf, ReindexSwitch } from "./reindex-switch.ts";
import { SnapshotLease } from "./search/snapshot-lease.ts";
import { SegmentCache } from "./segment/segment-cache.ts";
import { INLINE_JOBS, type JobRunner } from "./segment/segment-jobs.ts";
import type { Directory } from "./storage/directory.ts";
import type { Changes } from "./store/changes.ts";
import { CollectionFiles } from "./store/collection-files.ts";
import { CollectionStore, type StoreContext } from "./store/collection-store.ts";
import { KeptSnapshots } from "./store/kept-snapshots.ts";
import type { Snapshot } from "./store/snapshot.ts";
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

/** Hears of each change in the turn in which it takes effect, and so in order. */
export interface ChangeListener {
  onCommit(generation: string, changes: Changes, version: string): void;
  onCatalog(catalog: Catalog): void;
}

/** One partition of every collection, in this process. */
export class LocalPartition implements Member {
  listener: ChangeListener | undefined;
  /** By generation. */
  readonly #stores = new Map<string, CollectionStore>();
  /** By collection id: all that is left once a repartition has taken the documents away. */
  readonly #keptAfterRetiring = new Map<string, KeptSnapshots>();
  readonly #reindexes: ReindexSwitch;
  readonly #fence = new LayoutFence();
  readonly #recordChanges = new TaskQueue();
  readonly #writeOrder = new WriteOrder();
  #record: PartitionRecord;
  #isClosed = false;

  private constructor(
    record: PartitionRecord,
    private readonly context: StoreContext,
  ) {
    this.#record = record;
    this.#reindexes = new ReindexSwitch(context);
  }

  static async open(options: PartitionOptions): Promise<LocalPartition> {
    const { directory, jobs = INLINE_JOBS, report = () => {} } = options;
    const tuning = { ...DEFAULT_TUNING, ...options.tuning };
    const record = await openRecord(directory, options.partition, options.partitionCount);
    const context = { directory, jobs, report, tuning, cache: new SegmentCache(tuning) };
    const partition = new LocalPartition(record, context);
    try {
      for (const entry of record.catalog.collections) {
        partition.#stores.set(generationOf(entry), await CollectionStore.open(entry, context));
      }
      partition.#followCatalog();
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

  get savedCatalog(): Catalog {
    return this.#record.catalog;
  }

  /** Those of the saved catalog, by generation. */
  stores(): Map<string, CollectionStore> {
    const generations = this.#record.catalog.collections.map(generationOf);
    return new Map(generations.map((generation) => [generation, this.#stores.get(generation) as CollectionStore]));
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
    return new SnapshotLease(() => this.#snapshot(request), this.context.cache);
  }

  async ticket(): Promise<string> {
    this.#fence.checkOwned();
    return this.#writeOrder.issue();
  }

  async write(request: WriteRequest, deadline: Deadline): Promise<WriteReply> {
    if (this.#fence.isFrozen) await this.#fence.hold();
    while (this.#reindexes.switching.has(request.collection.id)) {
      await this.#recordChanges.run(() => this.#undoFailedSwitch());
    }
    deadline.throwIfOver();
    this.#fence.checkWritable();
    const store = this.#store(request.collection);
    this.#writeOrder.admit(request.ticket, request.ids);
    return store.write(request);
  }

  async changes({ collection, token }: ChangesRequest, deadline: Deadline): Promise<ChangesPage> {
    deadline.throwIfOver();
    return this.#store(collection).feeds.read(token);
  }

  async rebuild({ collection, isWaiting }: RebuildRequest, deadline: Deadline): Promise<RebuildReport> {
    deadline.throwIfOver();
    const { generation } = pendingOf(this.#entry(collection));
    const store = this.#store(collection);
    if (isWaiting) {
      const rebuild =
        this.#reindexes.noteWaiting(generation) ??
        (await this.#recordChanges.run(async () => {
          const entry = this.#entry(collection);
          return this.#reindexes.start(store, entry, pendingOf(entry));
        }));
      const failure = await this.#reindexes.watch(rebuild);
      if (failure) {
        await this.#recordChanges.run(() => this.#dropUnlisted());
        throw failure;
      }
    }
    return this.#reindexes.report(store, generation);
  }

  async status(): Promise<PartitionReport> {
    const { revision, collections } = await this.catalog();
    const reports = await Promise.all(collections.map((entry) => this.#store(entry).report()));
    const kept = [...this.#keptAfterRetiring.values()].map(({ size }) => size);
    const keptSnapshots = [...this.#stores.values()].map(({ keptCount }) => keptCount).concat(kept);
    return { catalogRevision: revision, collections: reports, keptSnapshots: keptSnapshots.reduce((a, b) => a + b, 0) };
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
        if (previous) {
          await this.#dropUnlisted();
          const next = { generation, definition: entry.definition };
          rebuilt.set(entry, await this.#reindexes.finish(this.#store(previous), previous, next));
        } else {
          await CollectionFiles.create(this.context.directory, generation);
          this.#stores.set(generation, await CollectionStore.open(entry, this.context));
        }
      }
      await this.#save({ identity: this.identity, catalog }, () => {
        for (const [entry, store] of rebuilt) {
          store.succeed(this.#store(entry, true));
          this.#stores.set(generationOf(entry), store);
          this.#reindexes.handOver(generationOf(entry));
        }
        if (catalog.departure?.phase !== "retired") return;
        for (const entry of this.#record.catalog.collections) {
          this.#keptAfterRetiring.set(entry.id, this.#store(entry).handOverKept());
        }
      });
      // Whoever fences off writes must next see the effects of all those that were let in.
      if (this.#fence.isFrozen || catalog.arrival?.isComplete === false) {
        await Promise.all([...this.#stores.values()].map((store) => store.drain()));
      }
      await this.#dropUnlisted();
    });
  }

  /** Takes any catalog, even an older one. A store that it lists is kept if it is there, and is otherwise empty. */
  async replaceCatalog(catalog: Catalog): Promise<void> {
    await this.#recordChanges.run(async () => {
      const listed = new Set(catalog.collections.map(generationOf));
      const kept = this.#record.catalog.collections.filter((entry) => listed.has(generationOf(entry)));
      const collections = kept.map(({ pending: _, ...entry }) => entry);
      await this.#save({ identity: this.identity, catalog: { revision: 0, collections } });
      await this.#dropUnlisted();
    });
    await this.putCatalog(catalog, false);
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
    const abandoning = this.#reindexes.abandon("copying");
    return this.#recordChanges.run(async () => {
      await Promise.all([abandoning, this.#reindexes.abandon("all")]);
      for (const kept of this.#keptAfterRetiring.values()) kept.close();
      const closing = [...this.#stores.values()].map((store) => store.close());
      await Promise.all([...closing, this.context.jobs.close()]);
    });
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new ConcordError("UNAVAILABLE", "the backend is shutting down");
  }

  #snapshot(request: PinRequest): Promise<Snapshot> {
    const { collection, version, keepMs } = request;
    // An export or a cursor that returns to its kept snapshot outlives a change of synonyms, and a repartition.
    const isReturning = keepMs > 0 && version !== "";
    if (!isReturning) this.#fence.checkOwned();
    else if (this.#record.catalog.departure?.phase === "retired") {
      const kept = this.#keptAfterRetiring.get(collection.id) ?? new KeptSnapshots();
      return Promise.resolve(kept.pin(version, keepMs));
    }
    return this.#store(collection, isReturning).pin(request);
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

  /** A save that failed may have reached the disk. Before an old store takes writes again, the record must name it. */
  async #undoFailedSwitch(): Promise<void> {
    this.#checkOpen();
    if (this.#reindexes.switching.size > 0) await this.#save(this.#record);
  }

  /** `onSaved` runs in the same turn as the record takes effect. */
  async #save(record: PartitionRecord, onSaved?: () => void): Promise<void> {
    await saveRecord(this.context.directory, record);
    onSaved?.();
    this.#record = record;
    this.#followCatalog();
  }

  #followCatalog(): void {
    const { catalog } = this.#record;
    this.#reindexes.follow(catalog);
    this.#fence.follow(catalog);
    for (const entry of catalog.collections) {
      const generation = generationOf(entry);
      const store = this.#stores.get(generation) as CollectionStore;
      store.pendingSchema = entry.pending && new Schema(entry.pending.definition);
      store.onCommit = (changes, version) => this.listener?.onCommit(generation, changes, version);
    }
    this.listener?.onCatalog(catalog);
  }

  async #dropUnlisted(): Promise<void> {
    // Until a failed switch is undone, the record on disk may name the files of either generation.
    if (this.#reindexes.hasFailures) await this.#undoFailedSwitch();
    const listed = new Set([...this.#record.catalog.collections.map(generationOf), ...(await this.#reindexes.prune())]);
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
