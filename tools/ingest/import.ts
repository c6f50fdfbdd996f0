/** An import is sources, read as records, made into rows, and sent by the bulk loader. */
import { type BulkOptions, type BulkTotals, bulkLoad } from "../../client/bulk-loader.ts";
import { retrying } from "../../client/retrying.ts";
import { hasCode } from "../../core/errors.ts";
import { type CollectionDefinition, Schema } from "../../core/schema.ts";
import type { ConcordService } from "../../core/service.ts";
import type { Checkpoint, ImportState } from "./checkpoint.ts";
import { type ImportJob, readRows } from "./import-job.ts";
import { RejectsFile } from "./rejects-file.ts";
import type { Row } from "./rows.ts";
import { definitionOf } from "./schema-file.ts";
import { fieldsOf } from "./schema-plan.ts";
import { type UnindexedField, UnindexedFields } from "./unindexed-fields.ts";

export interface ImportResult extends BulkTotals {
  readonly unindexed: readonly UnindexedField[];
  readonly rejectsFile?: string;
  /** The rows that an interrupted run had settled. */
  readonly resumedAfter?: number;
}

export interface LoadOptions extends Pick<BulkOptions<Row>, "onRejected" | "onProgress" | "onRetry"> {
  /** A pipe has none. */
  readonly checkpoint: Checkpoint | undefined;
  readonly rejectsPath: string | undefined;
  onSkipped(rows: number, of: number): void;
}

/** The totals that `onProgress` hears are this run's. Those returned include an interrupted run's. */
export async function loadRows(
  service: ConcordService,
  job: ImportJob,
  definition: CollectionDefinition,
  options: LoadOptions,
): Promise<ImportResult> {
  const { checkpoint } = options;
  const countDocuments = async () =>
    (await retrying(() => service.search(job.collection, { limit: 0, count: true }), options)).total ?? 0;
  const documentsBefore = await countDocuments();
  const saved = checkpoint?.load(documentsBefore);
  const rejects = new RejectsFile(job.collection, options.rejectsPath, saved?.rejects);
  const start: ImportState = saved ?? {
    totals: { written: 0, replaced: 0, rejected: 0 },
    documentsBefore,
  };
  const settled = start.totals.written + start.totals.rejected;
  if (settled > 0) job.note(`resuming after row ${settled.toLocaleString("en-US")}; --restart starts afresh`);
  checkpoint?.save(start);

  let mayHaveResent = saved !== undefined;
  const unindexed = new UnindexedFields(new Schema(definition));
  const rows = skip(readRows(job, "read", fieldsOf(definition), unindexed), settled, options.onSkipped);
  const loaded = await bulkLoad(service, job.collection, rows, {
    merge: job.merge,
    onRejected(row, message) {
      rejects.add(row, message);
      options.onRejected?.(row, message);
    },
    onProgress(totals) {
      rejects.flush();
      checkpoint?.save({ ...start, totals: sum(start.totals, totals), rejects: rejects.state });
      options.onProgress?.(totals);
    },
    onRetry(error) {
      mayHaveResent = true;
      options.onRetry?.(error);
    },
  });

  const totals = sum(start.totals, loaded);
  // A search waits for what is not yet indexed, so after this one the user's first has nothing to wait for.
  const added = (await countDocuments()) - start.documentsBefore;
  if (mayHaveResent) {
    // A row that was sent twice counts as having replaced itself. The collection's growth tells the two apart.
    totals.replaced = Math.max(0, Math.min(totals.replaced, totals.written - added));
  }
  checkpoint?.remove();
  return { ...totals, unindexed: unindexed.fields, rejectsFile: rejects.state?.path, resumedAfter: settled };
}

export async function findDefinition(
  service: ConcordService,
  collection: string,
): Promise<CollectionDefinition | undefined> {
  try {
    return definitionOf(await service.getCollection(collection));
  } catch (error) {
    if (hasCode(error, "NOT_FOUND")) return undefined;
    throw error;
  }
}

async function* skip(
  chunks: AsyncIterable<Row[]>,
  count: number,
  onSkipped: LoadOptions["onSkipped"],
): AsyncGenerator<Row[]> {
  let seen = 0;
  for await (const rows of chunks) {
    const left = count - seen;
    seen += rows.length;
    if (left > 0) onSkipped(Math.min(seen, count), count);
    yield left > 0 ? rows.slice(left) : rows;
  }
}

function sum(left: BulkTotals, right: BulkTotals): ImportState["totals"] {
  return {
    written: left.written + right.written,
    replaced: left.replaced + right.replaced,
    rejected: left.rejected + right.rejected,
  };
}
