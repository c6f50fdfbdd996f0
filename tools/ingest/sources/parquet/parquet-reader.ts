import { randomUUID } from "node:crypto";
import { readSync } from "node:fs";
import { type FileHandle, open, unlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parquetMetadataAsync, parquetSchema } from "hyparquet";
import { invalid, quote } from "../../../../core/errors.ts";
import type { SourceRecord } from "../../rows.ts";
import { cannotRead, type Input } from "../input.ts";
import type { Reader, ReaderContext, Records } from "../reader.ts";
import { fieldEncoder } from "./parquet-nesting.ts";
import { columnValues } from "./parquet-pages.ts";
import { BadColumn, BadValue, type Encoder } from "./parquet-values.ts";

const BATCH_BYTES = 256 * 1024;

interface ParquetFile {
  readonly byteLength: number;
  slice(start: number, end?: number): ArrayBuffer;
}

interface Column {
  readonly name: string;
  readonly key: string;
  readonly encode: Encoder;
}

/** A record's `line` is its row number. */
export function parquetReader(input: Input, context: ReaderContext): Reader {
  let piped: FileHandle | undefined;
  return async function* () {
    if (input.size === undefined) piped ??= await spool(input);
    const handle = piped ?? (input.isGzip ? await spool(input) : await open(input.path));
    try {
      yield* readRowGroups(await randomAccess(handle), input, context);
    } finally {
      if (!piped) await handle.close();
    }
  };
}

/** Parquet is read from its end, so a stream goes first to a file that has no name and so cannot be left behind. */
async function spool(input: Input): Promise<FileHandle> {
  const path = join(tmpdir(), `concord-${randomUUID()}`);
  const handle = await open(path, "wx+", 0o600);
  await unlink(path);
  await writeFile(handle, input.read());
  return handle;
}

async function randomAccess(handle: FileHandle): Promise<ParquetFile> {
  const { size } = await handle.stat();
  return {
    byteLength: size,
    slice(start, end = size) {
      const bytes = new Uint8Array(Math.min(end, size) - start);
      if (readSync(handle.fd, bytes, 0, bytes.length, start) < bytes.length) throw new Error("the file ends early");
      return bytes.buffer;
    },
  };
}

async function* readRowGroups(file: ParquetFile, input: Input, context: ReaderContext): Records {
  const metadata = await parquetMetadataAsync(file, { geoparquet: false }).catch((error) => {
    throw cannotRead(input.name, new Error(`it is not Parquet, or is cut short or encrypted (${error.message})`));
  });
  const columns = parquetSchema(metadata)
    .children.filter(({ element }) => !context.options.skipColumns?.includes(element.name))
    .map((node): Column => {
      const { name } = node.element;
      try {
        return { name, key: JSON.stringify(name), encode: fieldEncoder(node) };
      } catch (error) {
        throw refusal(input.name, name, error);
      }
    });
  // Without its annotations, a column comes back as it is stored.
  const schema = metadata.schema.map(({ converted_type: _, logical_type: __, ...stored }) => stored);
  let line = 0;
  for (const group of metadata.row_groups) {
    const values = columns.map(({ name }) => columnValues(file.slice, schema, group, name));
    for (let row = 0, rows = Number(group.num_rows); row < rows;) {
      const batch: SourceRecord[] = [];
      for (let bytes = 0; row < rows && bytes < BATCH_BYTES; row++) {
        batch.push(toRecord(input.name, ++line, columns, values));
        bytes += batch[batch.length - 1].json.length;
      }
      input.position = Math.round(((input.size ?? file.byteLength) * line) / Number(metadata.num_rows || line));
      yield batch;
    }
  }
}

function toRecord(file: string, line: number, columns: Column[], values: Iterator<unknown>[]): SourceRecord {
  let members = "";
  let problem: string | undefined;
  columns.forEach(({ name, key, encode }, index) => {
    try {
      const { value } = values[index].next();
      if (value === undefined) throw new Error("values are missing");
      const json = encode(value);
      if (json !== "null") members += `${members && ","}${key}:${json}`;
    } catch (error) {
      if (!(error instanceof BadValue)) throw refusal(file, name, error);
      problem ??= `column ${quote(name)} holds ${error.message}`;
    }
  });
  return { file, line, json: Buffer.from(`{${members}}`), problem };
}

function refusal(file: string, column: string, error: unknown): Error {
  const { message } = error as Error;
  const cause =
    error instanceof BadColumn ? message : `it is damaged, or stored in a way that is not read (${message})`;
  return invalid(`${file}: cannot import column ${quote(column)}: ${cause}; --skip-columns leaves it out`);
}
