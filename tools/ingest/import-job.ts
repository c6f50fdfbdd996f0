import type { AnalyzerName } from "../../core/analysis/analyzer-names.ts";
import type { CollectionDefinition } from "../../core/schema.ts";
import { SourceKeys } from "./generated-ids.ts";
import { type IdOptions, rowsOf } from "./row-ids.ts";
import type { DocumentObserver, Row } from "./rows.ts";
import type { Fields } from "./schema-inference.ts";
import type { SourceList } from "./source-list.ts";
import type { ColumnHints } from "./sources/sources.ts";

export interface ImportJob extends IdOptions {
  readonly collection: string;
  readonly sources: SourceList;
  readonly schema: CollectionDefinition | undefined;
  /** These override `schema`, or what is inferred. */
  readonly fields: Fields;
  /** For text fields that name none. */
  readonly analyzer: AnalyzerName | undefined;
  /** Hears what the user should know. Each pass over the sources says it again. */
  note(message: string): void;
}

/** One pass over every source. `fields` tells the readers of untyped formats what their columns hold. */
export async function* readRows(
  job: ImportJob,
  pass: "preview" | "read",
  fields: Fields,
  observer: DocumentObserver,
): AsyncGenerator<Row[]> {
  const hints = hintsOf(job, fields);
  const listener = { note: job.note, observe: observer.observe.bind(observer), knows: observer.knows?.bind(observer) };
  const keys = new SourceKeys();
  for (const source of job.sources.inTurn()) {
    yield* rowsOf(source[pass](hints), job, listener, (head) =>
      source.size === undefined ? keys.ofPipe(head) : keys.ofFile(source.name, head),
    );
    for (const note of source.notes) job.note(note);
  }
}

export async function checkSources(job: ImportJob, fields: Fields): Promise<void> {
  const hints = hintsOf(job, fields);
  // A pipe may be slow, and its start would prove nothing about the rest of it.
  for (const source of job.sources.all.filter(({ size }) => size !== undefined)) {
    await source.check(hints);
    // These two refuse a file whose head has no ids.
    if (job.idField === undefined && !job.merge) continue;
    for await (const _ of rowsOf(source.preview(hints), job, { note() {}, observe() {} }, () => "")) break;
  }
}

function hintsOf({ idField = "id" }: ImportJob, fields: Fields): ColumnHints {
  return { fields, idField };
}
