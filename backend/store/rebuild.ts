import { setImmediate as nextTurn } from "node:timers/promises";
import type { CatalogEntry, Generation } from "../../core/catalog.ts";
import { ParsedDocument } from "../../core/document.ts";
import { ConcordError, invalid, quote } from "../../core/errors.ts";
import { joinLines } from "../../core/json-lines.ts";
import { Schema } from "../../core/schema.ts";
import { CollectionFiles } from "./collection-files.ts";
import { CollectionStore, type StoreContext } from "./collection-store.ts";

/** One turn of the event loop copies no more than this, so that searches keep answering. */
const STEP = { documents: 256, bytes: 256 * 1024 };
/** Steps that may wait for the disk together, and so share a sync. */
const STEPS_IN_FLIGHT = 8;
/** The collection's writers wait for the second store only once it is this far behind them. */
const MAX_LAG_BYTES = 8 * 1024 * 1024;

/** What becomes of documents that do not fit the new schema. */
export type Misfits = "fail" | "drop";

interface Copy {
  readonly count: number;
  readonly bytes: number;
  readonly written: Promise<void>;
}

/**
 * A second store that comes to hold a collection's documents under a new schema, and then keeps up with them.
 *
 * Every id of a snapshot is copied, and so is every id that is written meanwhile. A copy reads the latest document
 * and queues it in one turn, and the second store applies its queue in order, so no copy undoes a later one.
 */
export class Rebuild {
  copied = 0;
  total = 0;
  isCopied = false;
  /** Once set, nothing more is copied. */
  failure: ConcordError | undefined;
  /** Resolves, and never rejects, once the snapshot is copied or the rebuild has failed. */
  readonly ended: Promise<void>;
  readonly #schema: Schema;
  #target: CollectionStore | undefined;
  #lagBytes = 0;

  constructor(
    private readonly source: CollectionStore,
    entry: CatalogEntry,
    { generation, definition }: Generation,
    context: StoreContext,
    private readonly misfits: Misfits,
  ) {
    this.#schema = new Schema(definition);
    this.total = source.indexedCount;
    this.ended = this.#run({ ...entry, generation, definition }, generation, context).catch(this.#fail);
  }

  /** The second store, with all of the source's documents on disk. The caller has stopped the source's writes. */
  async finish(): Promise<CollectionStore> {
    await this.ended;
    await this.source.drain();
    await this.#target?.drain();
    // The failure of a write that was drained takes a few ticks to get here.
    await nextTurn();
    if (this.failure || !this.#target) throw this.failure;
    return this.#target;
  }

  /** Stops copying, and closes the second store. */
  async abandon(): Promise<void> {
    this.#fail(new ConcordError("ABORTED", "the reindex was stopped"));
    await this.ended;
    await this.#target?.close();
  }

  async #run(entry: CatalogEntry, generation: string, context: StoreContext): Promise<void> {
    await CollectionFiles.create(context.directory, generation);
    const target = await CollectionStore.open(entry, context);
    this.#target = target;
    if (this.failure) return;
    this.source.follower = (ids) => this.#follow(target, ids);
    // Writes from before the reindex began were not held to its schema, so they must be among those checked here.
    await this.source.drain();
    const snapshot = await this.source.pin({ version: "", keepMs: 0 });
    const inFlight: Promise<void>[] = [];
    try {
      this.total = snapshot.documentCount;
      for (const ids = snapshot.ids(); this.copied < this.total && !this.failure; await nextTurn()) {
        const { count, written } = this.#copy(target, ids, 1);
        this.copied += count;
        if (inFlight.push(written) > STEPS_IN_FLIGHT) await inFlight.shift();
      }
    } finally {
      snapshot.release();
      await Promise.all(inFlight);
    }
    if (this.failure) return;
    // Indexes the last documents, which the first search after the switch would otherwise wait for.
    await target.report();
    this.isCopied = true;
  }

  async #follow(target: CollectionStore, ids: Iterable<string>): Promise<void> {
    const { bytes, written } = this.#copy(target, ids[Symbol.iterator](), Number.POSITIVE_INFINITY);
    this.#lagBytes += bytes;
    const caughtUp = written.then(() => {
      this.#lagBytes -= bytes;
    });
    if (this.#lagBytes > MAX_LAG_BYTES) await caughtUp;
  }

  /** Queues the latest documents of the next ids, up to `steps` steps' worth. A failure fails only the rebuild. */
  #copy(target: CollectionStore, ids: Iterator<string>, steps: number): Copy {
    const present: string[] = [];
    const absent: string[] = [];
    const documents: Buffer[] = [];
    let count = 0;
    let bytes = 0;
    try {
      for (; count < STEP.documents * steps && bytes < STEP.bytes * steps; count++) {
        const { done, value: id } = ids.next();
        if (done) break;
        const document = this.source.document(id);
        const isKept = document && this.#fits(id, document);
        (isKept ? present : absent).push(id);
        if (isKept) documents.push(document);
        bytes += id.length + (document?.length ?? 0);
      }
    } catch (error) {
      this.#fail(error);
    }
    if (this.failure) return { count: 0, bytes: 0, written: Promise.resolve() };
    const writes = [
      target.write({ action: "put", ids: present, jsonLines: joinLines(documents) }),
      target.write({ action: "delete", ids: absent, jsonLines: joinLines([]) }),
    ];
    return { count, bytes, written: Promise.all(writes).then(() => {}, this.#fail) };
  }

  #fits(id: string, document: Buffer): boolean {
    try {
      new ParsedDocument(document.toString()).check(this.#schema);
      return true;
    } catch (error) {
      if (this.misfits === "drop") return false;
      throw invalid(`the document ${quote(id)} does not fit the new schema: ${ConcordError.from(error).message}`);
    }
  }

  readonly #fail = (error: unknown): void => {
    if (this.failure) return;
    this.failure = ConcordError.from(error);
    this.source.follower = undefined;
  };
}
