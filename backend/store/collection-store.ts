import { type CatalogEntry, generationOf } from "../../core/catalog.ts";
import { digestOf } from "../../core/digest.ts";
import { ParsedDocument } from "../../core/document.ts";
import { ConcordError } from "../../core/errors.ts";
import { compareIds } from "../../core/ids.ts";
import { splitLines } from "../../core/json-lines.ts";
import { splitObject } from "../../core/json-text.ts";
import { LIMITS } from "../../core/limits.ts";
import type { CollectionReport, PinRequest, WriteReply, WriteRequest } from "../../core/partition.ts";
import { Schema } from "../../core/schema.ts";
import type { SegmentCache } from "../segment/segment-cache.ts";
import type { JobRunner } from "../segment/segment-jobs.ts";
import type { Directory } from "../storage/directory.ts";
import type { Tuning } from "../tuning.ts";
import { ChangeFeeds } from "./change-feeds.ts";
import type { Changes } from "./changes.ts";
import { CollectionFiles } from "./collection-files.ts";
import { KeptSnapshots, snapshotIsGone } from "./kept-snapshots.ts";
import { LiveIndex } from "./live-index.ts";
import { patchMembers } from "./patch-members.ts";
import type { SegmentView, Snapshot } from "./snapshot.ts";
import { Upkeep } from "./upkeep.ts";

/** What a partition's collections share. */
export interface StoreContext {
  readonly directory: Directory;
  readonly cache: SegmentCache;
  readonly jobs: JobRunner;
  readonly tuning: Tuning;
  /** Told of failures in background work, which is tried again later. */
  report(error: unknown): void;
}

type Write = Omit<WriteRequest, "collection" | "ticket">;

/** What a replica's primary committed. */
interface Mirrored {
  readonly documents: Changes;
  readonly version: string | undefined;
}

interface QueuedWrite {
  readonly request: Write;
  readonly mirrored?: Mirrored;
  resolve(reply: WriteReply): void;
  reject(error: unknown): void;
}

const NO_WRITE: Write = { action: "put", ids: [], jsonLines: new Uint8Array() };

/** Small rows may merge into large documents, so a request stops once it has made this much. */
const MERGED_BYTES = 2 * 1024 * 1024;

/** One partition of one collection: durable writes in, snapshots out. */
export class CollectionStore {
  readonly upkeep: Upkeep;
  readonly feeds: ChangeFeeds;
  readonly #index: LiveIndex;
  /** The schema of the reindex under way, which changed documents must fit too. */
  pendingSchema: Schema | undefined;
  /** Told of the ids that each commit changed. The next commit waits for it. It must not reject. */
  follower: ((ids: Iterable<string>) => Promise<void>) | undefined;
  /** Told of each commit in the turn in which it takes effect. */
  onCommit: ((changes: Changes, version: string) => void) | undefined;
  #kept = new KeptSnapshots();
  #ownsKept = true;
  readonly #queue: QueuedWrite[] = [];
  #committing: Promise<void> | undefined;
  #isClosed = false;
  /** No id that was ever written is higher, so ids that arrive in order are new at one glance. */
  #highestId = "0";

  private constructor(
    private readonly id: string,
    schema: Schema,
    views: readonly SegmentView[],
    private readonly files: CollectionFiles,
    { cache, jobs, tuning, report }: StoreContext,
  ) {
    this.#index = new LiveIndex(schema, views, cache, jobs, () => this.upkeep.start());
    this.upkeep = new Upkeep(this.#index, files, tuning, report);
    this.feeds = new ChangeFeeds(this.#index, tuning);
  }

  static async open(entry: CatalogEntry, context: StoreContext): Promise<CollectionStore> {
    const schema = new Schema(entry.definition);
    const { files, views, logged } = await CollectionFiles.open(
      context.directory,
      generationOf(entry),
      schema,
      context.cache,
    );
    const store = new CollectionStore(entry.id, schema, views, files, context);
    for (const { segment } of views) store.#raiseHighestId(segment.metadata.ids.highest);
    for (const id of logged.keys()) store.#raiseHighestId(id);
    if (logged.size > 0) store.#index.apply(logged);
    return store;
  }

  /** Writes are applied in the order of the calls. Those that arrive during one sync share the next. */
  write(request: Write, mirrored?: Mirrored): Promise<WriteReply> {
    return new Promise((resolve, reject) => {
      this.#checkOpen();
      this.#queue.push({ request, mirrored, resolve, reject });
      this.#committing ??= this.#commitQueued();
    });
  }

  /** Takes whole documents and deletions in one commit. With a `version`, the collection then has that one. */
  async mirror(documents: Changes, version: string | undefined): Promise<void> {
    await this.write(NO_WRITE, { documents, version });
  }

  /** That of the latest commit. */
  get version(): string {
    return this.#index.version;
  }

  /** Resolves once the writes made so far have ended, however they did, and the follower has had them. */
  async drain(): Promise<void> {
    await this.write(NO_WRITE).catch(() => {});
  }

  /** The latest acknowledged document. */
  document(id: string): Buffer | undefined {
    return this.#index.document(id);
  }

  /** May lack the latest changes. */
  get indexedCount(): number {
    return this.#index.snapshot.documentCount;
  }

  /** Takes over the kept snapshots of the store that it replaces, so that exports under way go on. */
  succeed(previous: CollectionStore): void {
    this.#kept = previous.handOverKept();
  }

  /** The kept snapshots then outlive the store. Their files stay readable even once they are removed. */
  handOverKept(): KeptSnapshots {
    this.#ownsKept = false;
    return this.#kept;
  }

  get keptCount(): number {
    return this.#kept.size;
  }

  /** A snapshot with every acknowledged write, or the kept one that was named. The caller releases it. */
  async pin({ version, keepMs }: Omit<PinRequest, "collection">): Promise<Snapshot> {
    let snapshot = keepMs > 0 ? this.#kept.find(version) : undefined;
    if (!snapshot && !this.#index.isFresh) await this.upkeep.refreshForSearch();
    this.#checkOpen();
    const latest = this.#index.snapshot;
    snapshot ??= (keepMs > 0 && this.#kept.find(latest.version)) || latest;
    if (version !== "" && version !== snapshot.version) {
      throw keepMs > 0 ? snapshotIsGone() : new ConcordError("ABORTED", "the partition has changed");
    }
    if (keepMs > 0) this.#kept.keep(snapshot, keepMs);
    return snapshot.retain();
  }

  async report(): Promise<CollectionReport> {
    await this.#index.refresh();
    const { documentCount, views } = this.#index.snapshot;
    const { diskBytes } = this.files;
    return { id: this.id, documents: documentCount, segments: views.length, diskBytes, busy: this.upkeep.isBusy };
  }

  /** Needs no flush: whatever is not in a segment file is in the log. */
  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    await this.#committing;
    this.feeds.close();
    await this.upkeep.close();
    if (this.#ownsKept) this.#kept.close();
    await this.#index.close();
    await this.files.close();
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new ConcordError("ABORTED", "the collection has been closed");
  }

  #raiseHighestId(id: string): boolean {
    const isHigher = compareIds(id, this.#highestId) > 0;
    if (isHigher) this.#highestId = id;
    return isHigher;
  }

  async #commitQueued(): Promise<void> {
    while (this.#queue.length > 0) {
      const room = await this.upkeep.makeRoom().then(
        () => undefined,
        (error) => ({ error }),
      );
      const group = this.#takeGroup();
      if (room) for (const write of group) write.reject(room.error);
      else await this.#commit(group);
    }
    this.#committing = undefined;
  }

  #takeGroup(): QueuedWrite[] {
    let bytes = 0;
    const end = this.#queue.findIndex(({ request }) => {
      const isFull = bytes > LIMITS.batchBytes / 8;
      bytes += request.jsonLines.length;
      return isFull;
    });
    return this.#queue.splice(0, end < 0 ? this.#queue.length : end);
  }

  async #commit(group: readonly QueuedWrite[]): Promise<void> {
    const changes: Changes = new Map();
    const staged = new Map<QueuedWrite, WriteReply>();
    let version: string | undefined;
    for (const write of group) {
      try {
        if (write.mirrored) version = this.#stageMirrored(write.mirrored, changes);
        staged.set(write, this.#stage(write.request, changes));
      } catch (error) {
        write.reject(error);
      }
    }
    try {
      if (changes.size > 0) await this.files.append(changes, () => this.#apply(changes, version));
      else if (version !== undefined && version !== this.version) this.#apply(changes, version);
      if (changes.size > 0) await this.follower?.(changes.keys());
      for (const [write, reply] of staged) write.resolve(reply);
      this.upkeep.afterWrite();
    } catch (error) {
      for (const write of staged.keys()) write.reject(error);
    }
  }

  #apply(changes: Changes, version: string | undefined): void {
    this.#index.apply(changes, version);
    this.feeds.note(changes);
    this.onCommit?.(changes, this.version);
  }

  #stageMirrored({ documents, version }: Mirrored, changes: Changes): string | undefined {
    documents.forEach(({ document }, id) => {
      changes.set(id, { document, shadows: !this.#raiseHighestId(id) });
    });
    return version;
  }

  /** Adds one request's effects to those of the requests before it in its group. */
  #stage({ action, ids, jsonLines, digests = [] }: Write, changes: Changes): WriteReply {
    const lines = splitLines(jsonLines);
    const needsOld = action === "delete" ? ids.length === 1 || digests.length > 0 : action !== "put";
    const rejected: WriteReply["rejected"] = [];
    let handled = 0;
    let mergedBytes = 0;
    let existing = 0;
    let shown: Buffer | null | undefined;
    for (const id of ids) {
      if (mergedBytes > MERGED_BYTES) break;
      const place = handled++;
      const isNew = this.#raiseHighestId(id);
      const pending = isNew ? undefined : (changes.get(id) ?? this.#index.pendingChange(id));
      const exists = pending ? pending.document !== null : !isNew && this.#index.snapshot.has(id);
      let document: Buffer | null = action === "delete" ? null : lines.next().value.bytes;
      if (!exists && (action === "patch" || action === "delete")) continue;
      const old = exists && needsOld ? (pending?.document ?? this.#index.document(id)) : undefined;
      if (old && digests.length > 0 && digestOf(old) !== digests[place]) continue;
      try {
        if (old && document) {
          mergedBytes += old.length + document.length;
          document = patched(old, document, this.#index.schema, this.pendingSchema);
        }
      } catch (error) {
        if (action !== "merge") throw error;
        rejected.push({ place, message: `once merged, ${ConcordError.from(error).message}` });
        continue;
      }
      if (exists) existing++;
      if (old && action !== "merge") shown = document ?? old;
      changes.set(id, { document, shadows: exists || pending !== undefined });
    }
    return { handled, rejected, existing, document: ids.length === 1 ? (shown?.toString() ?? "") : "" };
  }
}

function patched(document: Buffer, fields: Buffer, schema: Schema, pending: Schema | undefined): Buffer {
  const result = Buffer.from(patchMembers(document.toString(), splitObject(fields.toString())));
  // Each half is within the limits, but together they may not be.
  const parsed = ParsedDocument.fromUser(result);
  parsed.check(schema);
  // A document that never fitted the pending schema fails the reindex, and not the write.
  if (pending && fits(document, pending)) parsed.checkPending(pending);
  return result;
}

function fits(document: Buffer, schema: Schema): boolean {
  try {
    new ParsedDocument(document.toString()).check(schema);
    return true;
  } catch {
    return false;
  }
}
