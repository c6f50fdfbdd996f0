import { isUtf8 } from "node:buffer";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { WriteResponse } from "../core/api.ts";
import { Deadline } from "../core/deadline.ts";
import { ParsedDocument } from "../core/document.ts";
import { ConcordError, invalid, quote } from "../core/errors.ts";
import { FlatDocument } from "../core/flat-document.ts";
import { checkId } from "../core/ids.ts";
import { joinLines, onOneLine, splitLines, trim } from "../core/json-lines.ts";
import { DEFAULTS, LIMITS } from "../core/limits.ts";
import type { Layout, WriteReply, WriteRequest } from "../core/partition.ts";
import { allEnded } from "../core/task-queue.ts";
import type { Collection } from "./collections.ts";
import { keepSnapshots, type PinOptions, withPinned } from "./pinned-partitions.ts";
import type { Reindexing } from "./reindexing.ts";
import { partitionFor, sendWrite } from "./writing.ts";

/** A large batch is checked in slices of this size, with searches in between. */
const SLICE_BYTES = 256 * 1024;

/** A merge reads a document for each row, so a partition gets this many at a time. */
const MERGED_ROWS = 1000;

/** The rows of a batch that go to one partition. */
interface Share {
  readonly ids: string[];
  readonly lines: Buffer[];
  readonly lineNumbers: number[];
}

export interface Batch {
  readonly jsonLines: Uint8Array;
  readonly merge: boolean;
  /** By collection id. A batch that is tried again, as its collection or the layout changed, sends only the rest. */
  readonly settled: Map<string, Settled>;
}

/** The rows of a batch that partitions have dealt with. */
interface Settled {
  readonly lineNumbers: number[][];
  readonly rejected: WriteResponse["rejected"];
  replaced: number;
}

/** The documents of one collection, each routed to its partition by id. */
export class Documents {
  /** Whether a document has been refused only for the schema of a pending reindex. */
  #isHeldBack = false;

  constructor(
    private readonly layout: Layout,
    private readonly collection: Collection,
    private readonly reindexing: Reindexing,
  ) {}

  async write({ jsonLines, merge, settled: earlier }: Batch, deadline: Deadline): Promise<WriteResponse> {
    const shares = this.layout.partitions.map((): Share => ({ ids: [], lines: [], lineNumbers: [] }));
    const rejected: WriteResponse["rejected"] = [];
    const settled = earlier.get(this.collection.ref.id) ?? { lineNumbers: [], rejected: [], replaced: 0 };
    earlier.set(this.collection.ref.id, settled);
    const skipped = new Set(settled.lineNumbers.flat());
    let sent = 0;
    let sliceBytes = 0;
    const { schema, pending } = this.collection;
    const flat = !pending && isUtf8(jsonLines) ? new FlatDocument(schema) : undefined;
    for (const { number, bytes } of splitLines(jsonLines)) {
      if (sent + rejected.length === LIMITS.batchDocuments) {
        throw invalid(`the batch has more than the limit of ${LIMITS.batchDocuments} documents`);
      }
      if (skipped.delete(number)) {
        sent++;
        continue;
      }
      try {
        const id = (flat?.read(bytes) && flat.fits() && flat.id()) || this.#checkedId(bytes);
        const share = shares[this.#partitionOf(id)];
        share.ids.push(id);
        share.lines.push(bytes);
        share.lineNumbers.push(number);
        sent++;
      } catch (error) {
        rejected.push({ line: number, message: ConcordError.from(error).message });
        sliceBytes += 1024;
      }
      sliceBytes += bytes.length;
      if (sliceBytes > SLICE_BYTES) sliceBytes = await nextTurn(0);
    }
    await this.#checkHoldingBack(deadline);
    await allEnded(
      shares.map(async ({ ids, lines, lineNumbers }, partition) => {
        for (let start = 0; start < ids.length;) {
          const end = merge ? start + MERGED_ROWS : ids.length;
          const action = merge ? "merge" : "put";
          const reply = await this.#send(partition, action, ids.slice(start, end), lines.slice(start, end), deadline);
          for (const { place, message } of reply.rejected)
            settled.rejected.push({ line: lineNumbers[start + place], message });
          settled.lineNumbers.push(lineNumbers.slice(start, start + reply.handled));
          settled.replaced += reply.existing;
          start += reply.handled;
        }
      }),
    );
    return {
      written: sent - settled.rejected.length,
      replaced: settled.replaced,
      rejected: rejected.concat(settled.rejected).sort((left, right) => left.line - right.line),
    };
  }

  async get(id: string, deadline: Deadline): Promise<string> {
    const partition = this.#partitionOf(checkId(id));
    const { documents } = await withPinned(
      this.layout,
      { collection: this.collection.ref, keepMs: 0 },
      deadline,
      (pinned) => pinned.read(partition, "fetch", { ids: [id], select: [] }),
    );
    return this.#found(id, documents[0]);
  }

  async patch(id: string, fields: string, deadline: Deadline): Promise<string> {
    const line = trim(Buffer.from(onOneLine(fields)));
    const change = ParsedDocument.fromUser(line);
    if (change.hasId && change.id() !== id) throw invalid(`a patch cannot change the id from ${quote(id)}`);
    try {
      this.#check(change);
    } finally {
      await this.#checkHoldingBack(deadline);
    }
    const { document } = await this.#send(this.#partitionOf(checkId(id)), "patch", [id], [line], deadline);
    return this.#found(id, document);
  }

  async delete(id: string, deadline: Deadline): Promise<string> {
    const { document } = await this.#send(this.#partitionOf(checkId(id)), "delete", [id], [], deadline);
    return this.#found(id, document);
  }

  /** Pins every partition now, and returns the pages of their documents. */
  async export(deadline: Deadline): Promise<AsyncIterable<Uint8Array>> {
    return this.#pages(await keepSnapshots(this.layout, this.collection.ref, deadline));
  }

  /** Partitions take turns, so no snapshot lies idle and documents come roughly in order of arrival. */
  async *#pages(options: PinOptions): AsyncGenerator<Uint8Array> {
    const positions = new Map([...this.layout.partitions.keys()].map((partition) => [partition, ""]));
    while (positions.size > 0) {
      for (const [partition, position] of positions) {
        const { jsonLines, next } = await withPinned(
          this.layout,
          options,
          new Deadline(DEFAULTS.writeTimeoutMs),
          (pinned) => pinned.read(partition, "scan", { position }),
        );
        if (next === "") positions.delete(partition);
        else positions.set(partition, next);
        if (jsonLines.length > 0) yield jsonLines;
      }
    }
  }

  #checkedId(json: Buffer): string {
    const document = ParsedDocument.fromUser(json);
    const id = document.id();
    this.#check(document);
    return id;
  }

  #check(document: ParsedDocument): void {
    const { schema, pending } = this.collection;
    document.check(schema);
    try {
      if (pending) document.checkPending(pending.schema);
    } catch (error) {
      this.#isHeldBack = true;
      throw error;
    }
  }

  async #checkHoldingBack(deadline: Deadline): Promise<void> {
    if (this.#isHeldBack) await this.reindexing.yieldIfAbandoned(this.collection, deadline);
  }

  #partitionOf(id: string): number {
    return partitionFor(this.layout, this.collection, id);
  }

  #found(id: string, document: string): string {
    if (document !== "") return document;
    throw new ConcordError("NOT_FOUND", `there is no document ${quote(id)} in ${quote(this.collection.name)}`);
  }

  #send(
    index: number,
    action: WriteRequest["action"],
    ids: readonly string[],
    lines: readonly Buffer[],
    deadline: Deadline,
  ): Promise<WriteReply> {
    const request = { collection: this.collection.ref, action, ids, jsonLines: joinLines(lines) };
    return sendWrite(this.layout, index, request, deadline);
  }
}
