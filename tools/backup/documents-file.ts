/** Reads one collection's file in a backup. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import type { BulkRow } from "../../client/bulk-loader.ts";
import { ConcordError, hasCode } from "../../core/errors.ts";
import { splitLines, wholeLines } from "../../core/json-lines.ts";
import { type BackedUp, damaged } from "./manifest.ts";

const READ_BYTES = 1024 * 1024;

/** Throws DATA_LOSS, naming the file, unless it is what the backup wrote. */
export async function verifyFile(folder: string, { file, bytes, sha256 }: BackedUp): Promise<void> {
  const path = join(folder, file);
  const { size } = await stat(path).catch((error) => {
    throw hasCode(error, "ENOENT") ? new ConcordError("DATA_LOSS", `${path} is missing`) : error;
  });
  if (size !== bytes) throw damaged(path, `it has ${size} bytes, not ${bytes}`);
  const hash = createHash("sha256");
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: READ_BYTES })) hash.update(chunk);
  } catch (error) {
    throw unreadable(path, error);
  }
  if (hash.digest("hex") !== sha256) throw damaged(path, "its checksum does not match");
}

export interface BackedUpRow extends BulkRow {
  readonly line: number;
}

/** No id comes twice, so each row's number stands in for it, and the loader need not parse the row to order it. */
export async function* rowsOf(folder: string, { file }: BackedUp): AsyncGenerator<BackedUpRow[]> {
  const path = join(folder, file);
  const input = createReadStream(path, { highWaterMark: READ_BYTES });
  let line = 0;
  try {
    for await (const lines of wholeLines(pipeline(input, createGunzip({ chunkSize: READ_BYTES }), () => {}))) {
      yield Array.from(splitLines(lines), ({ bytes }) => ({ json: bytes, line: ++line, id: `${line}` }));
    }
  } catch (error) {
    throw unreadable(path, error);
  }
}

function unreadable(path: string, cause: unknown): ConcordError {
  return new ConcordError("DATA_LOSS", `${path} cannot be read: ${ConcordError.from(cause).message}`, { cause });
}
