import type { RemoteBroker } from "../../../client/remote-broker.ts";
import type { CollectionInfo } from "../../../core/api.ts";
import { invalid, quote } from "../../../core/errors.ts";
import { type CollectionDefinition, collectionDefinition } from "../../../core/schema.ts";
import { validate } from "../../../core/validation.ts";
import { inheritedAnalyzers, parseAnalyzerFlag, withFields } from "../../ingest/field-changes.ts";
import { readSchemaFile } from "../../ingest/schema-file.ts";
import { checkDimensionsKnown, inheritVectors } from "../../ingest/vector-fields.ts";
import { connectBroker } from "../../program/connect-broker.ts";
import type { CollectionFlags } from "../../program/flags.ts";
import { reportReindex } from "../../program/load-report.ts";
import { Progress } from "../../program/progress.ts";
import { print } from "../../program/terminal.ts";
import { fieldTable, parseFieldFlag } from "../field-types.ts";

interface ReindexFlags extends CollectionFlags {
  readonly schema?: string;
  readonly field?: string[];
  readonly analyzer?: string;
  readonly cancel?: boolean;
}

export async function run(flags: ReindexFlags): Promise<void> {
  const hasChanges = [flags.schema, flags.field, flags.analyzer].some((flag) => flag !== undefined);
  if (hasChanges === (flags.cancel === true)) throw invalid("give --schema, --field or --analyzer, or else --cancel");
  const broker = connectBroker(flags);
  const info = flags.cancel ? await broker.cancelReindex(flags.collection) : await reindex(broker, flags);
  if (flags.json) return print(JSON.stringify(info));
  print(`${quote(info.name)} ${flags.cancel ? "keeps" : "now has"} this schema:`, ...fieldTable(info.fields));
}

async function reindex(broker: RemoteBroker, flags: ReindexFlags): Promise<CollectionInfo> {
  const base =
    flags.schema === undefined
      ? { fields: (await broker.getCollection(flags.collection)).fields }
      : await readSchemaFile(flags.schema);
  const progress = new Progress();
  return broker
    .reindex(flags.collection, corrected(base, flags), reportReindex(progress))
    .finally(() => progress.clear());
}

/** Unlike an import's, this `--analyzer` also replaces those that fields have. */
function corrected(base: CollectionDefinition, flags: ReindexFlags): CollectionDefinition {
  const analyzer = parseAnalyzerFlag(flags.analyzer);
  const fields = checkDimensionsKnown(inheritVectors(new Map(flags.field?.map(parseFieldFlag)), base));
  const definition = withFields(base, fields, inheritedAnalyzers(base));
  for (const [name, field] of Object.entries(definition.fields)) {
    if (analyzer && field.type === "text") definition.fields[name] = { ...field, analyzer };
  }
  return validate(collectionDefinition, definition);
}
