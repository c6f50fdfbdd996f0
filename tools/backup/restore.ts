import { createHash } from "node:crypto";
import { join } from "node:path";
import { type BulkOptions, bulkLoad } from "../../client/bulk-loader.ts";
import { retrying } from "../../client/retrying.ts";
import { ConcordError, invalid, quote } from "../../core/errors.ts";
import { checkCollectionName } from "../../core/schema.ts";
import type { ConcordService } from "../../core/service.ts";
import { type BackedUpRow, rowsOf, verifyFile } from "./documents-file.ts";
import { type BackedUp, readManifest } from "./manifest.ts";

export interface Choice {
  /** Default: all of them. */
  readonly collections?: readonly string[];
  /** Another name for the one collection that is restored. */
  readonly as?: string;
}

export type RestoreOptions = Pick<BulkOptions<BackedUpRow>, "onProgress" | "onRetry" | "retryForMs">;

/** The chosen collections, under the names that they will have, once their files have passed their checksums. */
export async function verifiedCollections(folder: string, choice: Choice = {}): Promise<BackedUp[]> {
  const { collections } = await readManifest(folder);
  const absent = choice.collections?.find((wanted) => !collections.some(({ name }) => name === wanted));
  if (absent !== undefined)
    throw new ConcordError("NOT_FOUND", `the backup in ${folder} has no collection ${quote(absent)}`);
  const chosen = collections.filter(({ name }) => choice.collections?.includes(name) ?? true);
  if (choice.as !== undefined && chosen.length !== 1)
    throw invalid("--as renames one collection: choose it with --only");
  for (const collection of chosen) await verifyFile(folder, collection);
  return chosen.map((collection) => ({ ...collection, name: checkCollectionName(choice.as ?? collection.name) }));
}

/**
 * Loads each collection under a working name, and then gives them all their own in one step. So nobody searches half
 * of one, none is overwritten, and a second run knows the first one's work by that name.
 */
export async function restore(
  service: ConcordService,
  folder: string,
  collections: readonly BackedUp[],
  options: RestoreOptions = {},
): Promise<void> {
  if (collections.length === 0) return;
  const existing = new Set((await service.listCollections()).map(({ name }) => name));
  const taken = collections.find(({ name }) => existing.has(name));
  if (taken) {
    const advice = "delete it first, or restore it under another name with --only and --as";
    throw new ConcordError("ALREADY_EXISTS", `the collection ${quote(taken.name)} exists; ${advice}`);
  }
  let earlier = 0;
  for (const collection of collections) {
    const onProgress: RestoreOptions["onProgress"] = (totals) =>
      options.onProgress?.({ ...totals, written: earlier + totals.written });
    await load(service, folder, collection, { ...options, onProgress });
    earlier += collection.documents;
  }
  const renames = collections.map((collection) => ({ from: workingNameOf(collection), to: collection.name }));
  await service.renameCollections({ renames });
}

async function load(
  service: ConcordService,
  folder: string,
  collection: BackedUp,
  options: RestoreOptions,
): Promise<void> {
  const name = workingNameOf(collection);
  const path = join(folder, collection.file);
  const count = async () => (await retrying(() => service.search(name, { limit: 0, count: true }), options)).total;
  await retrying(() => service.putCollection(name, collection.definition), options);
  if ((await count()) === collection.documents) return;
  await bulkLoad(service, name, rowsOf(folder, collection), {
    ...options,
    onRejected({ line }, message) {
      throw invalid(`${path}, line ${line}: ${message}`);
    },
  });
  const held = await count();
  if (held === collection.documents) return;
  const problem = `${quote(name)} has ${held} documents, and ${path} has ${collection.documents}`;
  throw new ConcordError("DATA_LOSS", `${problem}; delete that collection, and restore again`);
}

/** The same for the same documents, definition and final name, and for nothing else. */
function workingNameOf({ name, definition, sha256 }: BackedUp): string {
  const digest = createHash("sha256")
    .update(JSON.stringify([name, definition, sha256]))
    .digest("hex");
  return `restoring-${[...name].slice(0, 64).join("")}-${digest.slice(0, 12)}`;
}
