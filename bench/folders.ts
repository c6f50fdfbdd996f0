/** Folders in the cache. Each is marked with a digest of all that went into it, so that a stale one is never used. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { progress } from "./progress.ts";

const MARK = "made-from";
/** The code that decides what is in Concord's files. */
const INDEXING_CODE = ["core", "backend/segment", "backend/storage", "backend/store"];

export function digestOf(...inputs: (string | Uint8Array)[]): string {
  return inputs.reduce((hash, input) => hash.update(input).update("\0"), createHash("sha1")).digest("hex");
}

export function indexingCodeDigest(): string {
  const files = INDEXING_CODE.flatMap((name) => {
    const folder = join(import.meta.dirname, "..", name);
    return readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => join(folder, file));
  });
  const scripts = files.filter((file) => file.endsWith(".js")).sort();
  return digestOf(...scripts.map((file) => readFileSync(file)));
}

export function emptyFolder(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
}

export function isMarked(folder: string, digest: string): boolean {
  const mark = join(folder, MARK);
  return existsSync(mark) && readFileSync(mark, "utf8") === digest;
}

export function mark(folder: string, digest: string): void {
  writeFileSync(join(folder, MARK), digest);
}

export function unmark(folder: string): void {
  rmSync(join(folder, MARK), { force: true });
}

/** Gives the folder, after filling it unless an earlier run did so from the same inputs. */
export async function cachedFolder(folder: string, digest: string, fill: (folder: string) => unknown): Promise<string> {
  if (isMarked(folder, digest)) return folder;
  progress(`Building ${folder}, which later runs will find there`);
  emptyFolder(folder);
  await fill(folder);
  mark(folder, digest);
  return folder;
}
