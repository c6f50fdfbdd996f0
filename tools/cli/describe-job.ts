import { invalid } from "../../core/errors.ts";
import { checkCollectionName } from "../../core/schema.ts";
import { parseAnalyzerFlag } from "../ingest/field-changes.ts";
import type { ImportJob } from "../ingest/import-job.ts";
import type { IdOptions } from "../ingest/row-ids.ts";
import { readSchemaFile } from "../ingest/schema-file.ts";
import { SourceList } from "../ingest/source-list.ts";
import { openSources, type ReadOptions } from "../ingest/sources/sources.ts";
import { parseFieldFlag } from "./field-types.ts";

/** What `import` and `simulate` are told about their files. */
export interface JobFlags extends IdOptions, ReadOptions {
  readonly schema?: string;
  readonly field?: string[];
  readonly analyzer?: string;
}

export async function describeJob(
  paths: string[],
  collection: string,
  flags: JobFlags,
  note: ImportJob["note"],
): Promise<ImportJob> {
  const { idField, generateIds, merge } = flags;
  const analyzer = parseAnalyzerFlag(flags.analyzer);
  if (merge && generateIds) throw invalid("--merge needs each row's own id, so it cannot go with --generate-ids");
  return {
    collection: checkCollectionName(collection),
    schema: flags.schema === undefined ? undefined : await readSchemaFile(flags.schema),
    fields: new Map(flags.field?.map(parseFieldFlag)),
    sources: new SourceList(await openSources(paths, flags)),
    analyzer,
    idField,
    generateIds,
    merge,
    note,
  };
}
