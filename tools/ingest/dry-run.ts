import type { BulkOptions } from "../../client/bulk-loader.ts";
import { ParsedDocument } from "../../core/document.ts";
import { ConcordError } from "../../core/errors.ts";
import { asBuffer } from "../../core/json-lines.ts";
import { type CollectionDefinition, Schema } from "../../core/schema.ts";
import type { ImportResult } from "./import.ts";
import { type ImportJob, readRows } from "./import-job.ts";
import type { Row } from "./rows.ts";
import { fieldsOf } from "./schema-plan.ts";
import { UnindexedFields } from "./unindexed-fields.ts";

/** Puts every row through the checks that a broker makes, and sends none. */
export async function checkRows(
  job: ImportJob,
  definition: CollectionDefinition,
  { onRejected, onProgress }: Pick<BulkOptions<Row>, "onRejected" | "onProgress">,
): Promise<ImportResult> {
  const schema = new Schema(definition);
  const unindexed = new UnindexedFields(schema);
  const totals = { written: 0, replaced: 0, rejected: 0 };
  for await (const rows of readRows(job, "read", fieldsOf(definition), unindexed)) {
    for (const row of rows) {
      const problem = row.problem ?? problemOf(row, schema);
      totals[problem === undefined ? "written" : "rejected"]++;
      if (problem !== undefined) onRejected?.(row, problem);
    }
    onProgress?.({ ...totals });
  }
  return { ...totals, unindexed: unindexed.fields };
}

export function problemOf({ json }: Row, schema: Schema): string | undefined {
  try {
    const document = ParsedDocument.fromUser(asBuffer(json));
    document.id();
    document.check(schema);
    return undefined;
  } catch (error) {
    return ConcordError.from(error).message;
  }
}
