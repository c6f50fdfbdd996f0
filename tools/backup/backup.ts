import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { isDeepStrictEqual } from "node:util";
import { createGzip } from "node:zlib";
import { type RetryOptions, retrying } from "../../client/retrying.ts";
import { createFolder, syncFolder } from "../../cluster/durable-folders.ts";
import type { CollectionInfo } from "../../core/api.ts";
import { ConcordError, hasCode, quote } from "../../core/errors.ts";
import { asBuffer } from "../../core/json-lines.ts";
import type { CollectionDefinition } from "../../core/schema.ts";
import type { ConcordService } from "../../core/service.ts";
import { type BackedUp, MANIFEST_FILE, type Manifest, manifestText, UNFINISHED_FILE } from "./manifest.ts";

const NEWLINE = 0x0a;
/** Compressing is what limits a backup's speed. */
const GZIP = { level: 1, chunkSize: 256 * 1024 };
/** Documents may be confidential. */
const FILE = { mode: 0o600, flush: true };

export interface BackupOptions extends RetryOptions {
  /** Default: all of them. */
  readonly collections?: readonly string[];
  /** `documents` counts those of all collections so far. */
  onProgress?(documents: number): void;
}

/** Writes a live cluster's collections to a new or empty folder. It is a backup only once it has its manifest. */
export async function backUp(service: ConcordService, folder: string, options: BackupOptions = {}): Promise<Manifest> {
  const createdAt = new Date().toISOString();
  // Asking first leaves nothing behind where the broker or a name is wrong.
  const listed = await (options.collections
    ? Promise.all([...new Set(options.collections)].map((name) => service.getCollection(name)))
    : service.listCollections());
  await claim(folder);
  const collections: BackedUp[] = [];
  const savedIds = new Set<string>();
  let earlier = 0;
  for (const [place, { name }] of listed.entries()) {
    // The number keeps apart names that a file system would take for the same.
    const file = `${place + 1}-${name.replace(/[^\w-]/g, "_")}.jsonl.gz`;
    const onProgress = (documents: number) => options.onProgress?.(earlier + documents);
    const saved = await retrying(() => save(service, name, join(folder, file), onProgress), options).catch((cause) => {
      const { code, message } = ConcordError.from(cause);
      throw new ConcordError(code, `${quote(name)}: ${message}; the backup in ${folder} is incomplete`, { cause });
    });
    const { id, ...contents } = saved;
    // Names that were swapped meanwhile would give one collection twice, and another not at all.
    if (savedIds.has(id)) {
      throw new ConcordError("ABORTED", `${quote(name)} was renamed meanwhile; the backup in ${folder} is incomplete`);
    }
    savedIds.add(id);
    collections.push({ name, file, ...contents });
    earlier += saved.documents;
  }
  const manifest = { createdAt, collections };
  await writeFile(join(folder, UNFINISHED_FILE), manifestText(manifest), FILE);
  await syncFolder(folder);
  await rename(join(folder, UNFINISHED_FILE), join(folder, MANIFEST_FILE));
  await syncFolder(folder);
  return manifest;
}

/** Of two backups into one folder, only one creates the file, and that one looks again. */
async function claim(folder: string): Promise<void> {
  const refusal = new ConcordError(
    "ALREADY_EXISTS",
    `${folder} is not a new or empty folder, and a backup overwrites nothing`,
  );
  const refuseIfExists = (error: unknown) => Promise.reject(hasCode(error, "EEXIST") ? refusal : error);
  const hasOthers = async () =>
    (await readdir(folder)).some((name) => name !== UNFINISHED_FILE && name !== "lost+found");
  await createFolder(folder).catch(refuseIfExists);
  if (await hasOthers()) throw refusal;
  await writeFile(join(folder, UNFINISHED_FILE), "", { ...FILE, flag: "wx" }).catch(refuseIfExists);
  if (!(await hasOthers())) return;
  await rm(join(folder, UNFINISHED_FILE));
  throw refusal;
}

/** One export, with the definition that the collection had when its snapshots were taken. */
async function save(
  service: ConcordService,
  name: string,
  path: string,
  onProgress: (documents: number) => void,
): Promise<Omit<BackedUp, "name" | "file"> & { id: string }> {
  const before = await service.getCollection(name);
  const hash = createHash("sha256");
  let documents = 0;
  let bytes = 0;
  async function checkUnchanged(): Promise<void> {
    const after = await service.getCollection(name);
    if (after.id === before.id && isDeepStrictEqual(definitionOf(after), definitionOf(before))) return;
    throw new ConcordError("UNAVAILABLE", "its definition changed as the export began");
  }
  async function* exported(): AsyncGenerator<Buffer> {
    let isPinned = false;
    for await (const piece of service.exportDocuments(name)) {
      if (!isPinned) await checkUnchanged();
      isPinned = true;
      const lines = asBuffer(piece);
      for (let end = lines.indexOf(NEWLINE); end >= 0; end = lines.indexOf(NEWLINE, end + 1)) documents++;
      onProgress(documents);
      yield lines;
    }
    if (!isPinned) await checkUnchanged();
  }
  async function* measured(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      bytes += chunk.length;
      yield chunk;
    }
  }
  // An attempt that failed may still be closing its own file.
  await rm(path, { force: true });
  await pipeline(exported, createGzip(GZIP), measured, createWriteStream(path, FILE)).catch((error) => {
    // A backend that restarts loses the export's snapshot, and the next attempt takes a new one.
    throw hasCode(error, "FAILED_PRECONDITION") ? new ConcordError("UNAVAILABLE", error.message) : error;
  });
  return { id: before.id, definition: definitionOf(before), documents, bytes, sha256: hash.digest("hex") };
}

function definitionOf({ name, id, reindexing, ...definition }: CollectionInfo): CollectionDefinition {
  return definition;
}
