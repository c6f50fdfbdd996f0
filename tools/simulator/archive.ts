import { ParsedDocument } from "../../core/document.ts";
import { invalid } from "../../core/errors.ts";
import { hashId } from "../../core/ids.ts";
import { formatBytes } from "../../core/limits.ts";
import { type CollectionDefinition, Schema } from "../../core/schema.ts";
import { problemOf } from "../ingest/dry-run.ts";
import { type ImportJob, readRows } from "../ingest/import-job.ts";
import type { Row } from "../ingest/rows.ts";
import { fieldsOf } from "../ingest/schema-plan.ts";

/** Each thread holds the documents and a cluster of them in memory. */
const MAX_BYTES = 512 * 1024 * 1024;

export interface ArchivedDocument {
  readonly id: string;
  readonly json: Buffer;
}

/** What an import would leave in a collection, in order of arrival. */
export interface Archive {
  readonly schema: Schema;
  readonly documents: readonly ArchivedDocument[];
}

export interface ArchiveOptions {
  /** Keeps one document in this many. */
  readonly oneIn: number;
  readonly seed: number;
  onRejected(row: Row, message: string): void;
  onRead(documents: number): void;
}

export function* parsed(documents: readonly ArchivedDocument[]): Generator<ParsedDocument> {
  for (const { json } of documents) yield new ParsedDocument(json.toString());
}

/** The choice is by id, so that a replaced document stays in or out, but it is unrelated to the `hash` layout. */
export function isSampled(id: string, oneIn: number, seed: number): boolean {
  return oneIn === 1 || hashId(`${seed} ${hashId(id)}`) % oneIn === 0;
}

export async function readArchive(
  job: ImportJob,
  definition: CollectionDefinition,
  { oneIn, seed, onRejected, onRead }: ArchiveOptions,
): Promise<Archive> {
  const schema = new Schema(definition);
  const byId = new Map<string, ArchivedDocument>();
  let bytes = 0;
  for await (const rows of readRows(job, "read", fieldsOf(definition), { observe() {} })) {
    for (const row of rows) {
      const problem = row.problem ?? problemOf(row, schema);
      const id = row.id as string;
      if (problem !== undefined) onRejected(row, problem);
      else if (isSampled(id, oneIn, seed)) {
        bytes += row.json.length - (byId.get(id)?.json.length ?? 0);
        // The later row wins, and arrives later. The copy lets go of the chunk that the row was read in.
        byId.delete(id);
        byId.set(id, { id, json: Buffer.from(row.json) });
      }
    }
    if (bytes > MAX_BYTES) {
      const limit = formatBytes(MAX_BYTES);
      throw invalid(`the documents exceed the simulator's limit of ${limit}; --one-in ${oneIn * 10} takes a sample`);
    }
    onRead(byId.size);
  }
  if (byId.size === 0) throw invalid(`there is no document to simulate${oneIn > 1 ? "; lower --one-in" : ""}`);
  return { schema, documents: [...byId.values()] };
}
