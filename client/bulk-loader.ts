import type { WriteResponse } from "../core/api.ts";
import { ParsedDocument } from "../core/document.ts";
import { ConcordError } from "../core/errors.ts";
import { compareIds } from "../core/ids.ts";
import { asBuffer, joinLines, onOneLine } from "../core/json-lines.ts";
import { checkDocumentSize } from "../core/limits.ts";
import type { ConcordService } from "../core/service.ts";
import { type RetryOptions, retrying } from "./retrying.ts";

/** One document to load. Add members of your own, such as a line number: `onRejected` hands the row back. */
export interface BulkRow {
  /** A JSON object in UTF-8, which is sent as it is. */
  readonly json: Uint8Array;
  /** The document's id. Giving it saves the loader from parsing the JSON. */
  readonly id?: string;
  /** Why a reader could make no document of this row. It is reported in its turn, and not sent. */
  readonly problem?: string;
}

export interface BulkTotals {
  readonly written: number;
  /** How many of the written rows met a document with their id. A batch that is sent again may meet its own. */
  readonly replaced: number;
  readonly rejected: number;
}

export interface BulkOptions<Row> extends RetryOptions {
  /** A row changes only the members that it has. */
  readonly merge?: boolean;
  /** Default 1.5 MiB. */
  readonly batchBytes?: number;
  /** The most batches in flight. Default 4. */
  readonly parallelism?: number;
  /** Called in the rows' order. */
  onRejected?(row: Row, message: string): void;
  /** The first `written + rejected` rows are settled, so a later load may start after them. */
  onProgress?(totals: BulkTotals): void;
}

type Writer = Pick<ConcordService, "writeDocuments">;

const NEWLINE = 0x0a;
const BATCH_ROWS = 20_000;

/**
 * Writes a stream of rows in parallel batches, and reads it no faster than the cluster takes them. Where an
 * id appears twice, the later row wins. Rows come in chunks of any size, so that no promise is made for each.
 *
 * @example
 * const rows = documents.map((document) => ({ json: Buffer.from(JSON.stringify(document)) }));
 * const { written, rejected } = await bulkLoad(client.json, "news", [rows]);
 */
export async function bulkLoad<Row extends BulkRow>(
  service: Writer,
  collection: string,
  chunks: AsyncIterable<Iterable<Row>> | Iterable<Iterable<Row>>,
  options: BulkOptions<Row> = {},
): Promise<BulkTotals> {
  const { batchBytes = 1.5 * 1024 * 1024, parallelism = 4, merge } = options;
  const inFlight: { batch: Batch<Row>; reported: Promise<void> }[] = [];
  const totals = { written: 0, replaced: 0, rejected: 0 };
  const stop = new AbortController();

  async function deliver(batch: Batch<Row>): Promise<void> {
    const previous = inFlight.at(-1)?.reported;
    // Batches overtake each other, so one that repeats an id waits until the earlier row is acknowledged.
    await inFlight.findLast((earlier) => earlier.batch.sharesIdWith(batch))?.reported;
    const jsonLines = joinLines(batch.lines);
    const response = await retrying(
      () => service.writeDocuments(collection, jsonLines, { merge }),
      options,
      stop.signal,
    );
    await previous;
    // Totals never reach past a batch that failed.
    stop.signal.throwIfAborted();
    const rejected = [...batch.refused, ...response.rejected].sort((left, right) => left.line - right.line);
    for (const { line, message } of rejected) options.onRejected?.(batch.rows[line - 1], message);
    totals.written += response.written;
    totals.replaced += response.replaced;
    totals.rejected += rejected.length;
    options.onProgress?.({ ...totals });
  }

  try {
    for await (const batch of batchesOf(chunks, batchBytes)) {
      if (inFlight.length >= parallelism) await inFlight.shift()?.reported;
      if (stop.signal.aborted) break;
      inFlight.push({ batch, reported: deliver(batch).catch((error) => stop.abort(error)) });
    }
  } finally {
    // Even after a failure, nothing is still being written when the caller hears of it.
    await Promise.all(inFlight.map(({ reported }) => reported));
  }
  stop.signal.throwIfAborted();
  return totals;
}

async function* batchesOf<Row extends BulkRow>(
  chunks: AsyncIterable<Iterable<Row>> | Iterable<Iterable<Row>>,
  batchBytes: number,
): AsyncGenerator<Batch<Row>> {
  let batch = new Batch<Row>();
  for await (const rows of chunks) {
    for (const row of rows) {
      batch.add(row);
      if (batch.bytes < batchBytes && batch.rows.length < BATCH_ROWS) continue;
      yield batch;
      batch = new Batch();
    }
  }
  if (batch.rows.length > 0) yield batch;
}

/** Row n is line n of the request. A row that is refused here leaves its line blank. */
class Batch<Row extends BulkRow> {
  readonly rows: Row[] = [];
  readonly refused: WriteResponse["rejected"] = [];
  bytes = 0;
  readonly lines: Uint8Array[] = [];
  readonly #ids: string[] = [];
  #idSet: Set<string> | undefined;
  #lowestId = "";
  #highestId = "";

  add(row: Row): void {
    const line = this.#admit(row);
    this.rows.push(row);
    this.lines.push(line);
    // A refused row counts too, because the batch keeps it in memory.
    this.bytes += row.json.length + 1;
  }

  sharesIdWith(other: Batch<Row>): boolean {
    // Batches of ids that come in order need no closer look.
    if (compareIds(this.#highestId, other.#lowestId) < 0 || compareIds(other.#highestId, this.#lowestId) < 0)
      return false;
    other.#idSet ??= new Set(other.#ids);
    const others = other.#idSet;
    return this.#ids.some((id) => others.has(id));
  }

  #addId(id: string): void {
    const isFirst = this.#ids.push(id) === 1;
    if (isFirst) this.#lowestId = id;
    if (isFirst || compareIds(id, this.#highestId) > 0) this.#highestId = id;
    else if (compareIds(id, this.#lowestId) < 0) this.#lowestId = id;
  }

  #admit({ json, id, problem }: Row): Uint8Array {
    if (problem !== undefined) return this.#refuse(problem);
    const bytes = asBuffer(json);
    try {
      checkDocumentSize(bytes.length);
      this.#addId(id ?? ParsedDocument.fromUser(bytes).id());
    } catch (error) {
      return this.#refuse(ConcordError.from(error).message);
    }
    // Latin-1 maps bytes to characters one to one, so the rest of the document is left as it is.
    return bytes.includes(NEWLINE) ? Buffer.from(onOneLine(bytes.toString("latin1")), "latin1") : bytes;
  }

  #refuse(message: string): Uint8Array {
    this.refused.push({ line: this.rows.length + 1, message });
    return new Uint8Array();
  }
}
