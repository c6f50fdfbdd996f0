import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { RECORD_FILE } from "../backend/partition-record.ts";
import { createFolder, DiskDirectory } from "../backend/storage/disk-directory.ts";
import { ConcordError, hasCode } from "../core/errors.ts";

const ADOPTED_FILE = "in-use";

/**
 * The folder of `serve`. A layout is a number: 0 keeps its partitions in `partition-N`, and each repartition makes a
 * `layout-K/partition-N`. The highest layout that has been marked as in use is the one to open.
 */
export class ClusterFolder {
  constructor(readonly path: string) {}

  /** Those that have a folder, in order. */
  async layouts(): Promise<number[]> {
    const names = await namesIn(this.path);
    if (names.includes(RECORD_FILE)) {
      throw new ConcordError("FAILED_PRECONDITION", `${this.path} is one partition's folder, not a cluster's`);
    }
    const later = numbersOf("layout", names).filter((layout) => layout > 0);
    return [...(numbersOf("partition", names).length > 0 ? [0] : []), ...later];
  }

  /** Nothing for a new folder. */
  async layoutInUse(): Promise<number | undefined> {
    const layouts = await this.layouts();
    for (const layout of layouts.toReversed()) {
      if (layout === 0 || (await namesIn(this.pathOf(layout))).includes(ADOPTED_FILE)) return layout;
    }
    if (layouts.length === 0) return undefined;
    const missing = join(this.pathOf(layouts[0]), ADOPTED_FILE);
    throw new ConcordError("DATA_LOSS", `${this.path} has no layout in use: the empty file ${missing} may be missing`);
  }

  async markInUse(layout: number): Promise<void> {
    await (await DiskDirectory.create(this.pathOf(layout))).writeAtomically(ADOPTED_FILE, new Uint8Array());
  }

  /** The last folder alone tells the count, so an interrupted first start cannot leave a smaller cluster. */
  async create(layout: number, partitions: number): Promise<void> {
    await createFolder(join(this.pathOf(layout), `partition-${partitions - 1}`));
  }

  async partitionFolders(layout: number): Promise<string[]> {
    const path = this.pathOf(layout);
    const count = (numbersOf("partition", await namesIn(path)).at(-1) ?? -1) + 1;
    return Array.from({ length: count }, (_, partition) => join(path, `partition-${partition}`));
  }

  async remove(layout: number): Promise<void> {
    const folders = layout === 0 ? await this.partitionFolders(0) : [this.pathOf(layout)];
    for (const folder of folders) await rm(folder, { recursive: true, force: true });
  }

  pathOf(layout: number): string {
    return layout === 0 ? this.path : join(this.path, `layout-${layout}`);
  }
}

function namesIn(path: string): Promise<string[]> {
  return readdir(path).catch((error) => (hasCode(error, "ENOENT") ? [] : Promise.reject(error)));
}

function numbersOf(prefix: string, names: readonly string[]): number[] {
  const pattern = new RegExp(`^${prefix}-(0|[1-9]\\d{0,3})$`);
  return names
    .flatMap((name) => pattern.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((left, right) => left - right);
}
