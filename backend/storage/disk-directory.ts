import { closeSync, fstatSync, openSync } from "node:fs";
import { mkdir, open, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { ConcordError, hasCode } from "../../core/errors.ts";
import type { Directory, ReadableFile, WritableFile } from "./directory.ts";

export class DiskDirectory implements Directory {
  private constructor(readonly path: string) {}

  static async create(path: string): Promise<DiskDirectory> {
    await createFolder(path);
    return new DiskDirectory(resolve(path));
  }

  list(): Promise<string[]> {
    return readdir(this.path);
  }

  async writeAtomically(name: string, bytes: Uint8Array): Promise<void> {
    const draft = join(this.path, `${name}.draft`);
    try {
      await writeFile(draft, bytes, { flush: true, mode: 0o600 });
      await rename(draft, join(this.path, name));
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
    await syncFolder(this.path);
  }

  open(name: string): ReadableFile {
    const path = join(this.path, name);
    try {
      const descriptor = openSync(path, "r");
      return { source: { path, descriptor, size: fstatSync(descriptor).size }, close: () => closeSync(descriptor) };
    } catch (error) {
      throw hasCode(error, "ENOENT") ? new ConcordError("DATA_LOSS", `${path} is missing`) : error;
    }
  }

  async openForWriting(name: string): Promise<WritableFile> {
    const handle = await open(join(this.path, name), "r+");
    return {
      async write(bytes, position) {
        // A disk that fills up takes part of a write, and refuses only the next.
        for (let done = 0; done < bytes.length;) {
          done += (await handle.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
        }
      },
      sync: () => handle.datasync(),
      close: () => handle.close(),
    };
  }

  remove(name: string): Promise<void> {
    return rm(join(this.path, name), { force: true });
  }
}

/** Creates it for its owner alone, with any parents that it lacks, and makes that durable. */
export async function createFolder(path: string): Promise<void> {
  const folder = resolve(path);
  const firstCreated = await mkdir(folder, { recursive: true, mode: 0o700 });
  for (let created = folder; firstCreated && created.length >= firstCreated.length; created = dirname(created)) {
    await syncFolder(dirname(created));
  }
}

export async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}
