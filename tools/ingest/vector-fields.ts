/** Completes a `--field NAME:vector` that leaves out its dimensions or its metric. */
import { invalid, quote } from "../../core/errors.ts";
import type { CollectionDefinition } from "../../core/schema.ts";
import { visitValues } from "./document-values.ts";
import { type ImportJob, readRows } from "./import-job.ts";
import type { DocumentObserver } from "./rows.ts";
import type { Fields } from "./schema-inference.ts";

export const UNKNOWN_DIMENSIONS = 0;

/** A vector field that is named again keeps what is left out. */
export function inheritVectors(fields: Fields, definition: CollectionDefinition | undefined): Fields {
  const known = new Map(Object.entries(definition?.fields ?? {}));
  return new Map(
    Array.from(fields, ([name, field]) => {
      const old = known.get(name);
      if (field.type !== "vector" || old?.type !== "vector") return [name, field];
      return [name, { ...old, ...field, dimensions: field.dimensions || old.dimensions }];
    }),
  );
}

export function checkDimensionsKnown(fields: Fields): Fields {
  const [name] = withoutDimensions(fields);
  if (name === undefined) return fields;
  throw invalid(
    `no row or existing field shows how many dimensions ${quote(name)} has; say so, as in --field ${name}:vector:384`,
  );
}

/** Takes the commonest length among the first rows that have lists there, so that one bad row decides nothing. */
export async function measureVectors(job: ImportJob, existing: CollectionDefinition | undefined): Promise<Fields> {
  const fields = new Map(inheritVectors(inheritVectors(job.fields, job.schema), existing));
  const lengths = new Map(withoutDimensions(fields).map((name) => [name, new Map<number, number>()]));
  if (lengths.size === 0) return fields;
  const observer: DocumentObserver = {
    observe: (document) =>
      visitValues(document, {
        scalar() {},
        numbers(field, { length }) {
          const counts = lengths.get(field);
          counts?.set(length, (counts.get(length) ?? 0) + 1);
        },
      }),
  };
  for await (const _ of readRows(job, "preview", fields, observer)) {
    if ([...lengths.values()].every((counts) => counts.size > 0)) break;
  }
  for (const [name, counts] of lengths) {
    const [commonest] = [...counts].sort(([, left], [, right]) => right - left);
    if (commonest) fields.set(name, { ...fields.get(name), type: "vector", dimensions: commonest[0] });
  }
  return checkDimensionsKnown(fields);
}

function withoutDimensions(fields: Fields): string[] {
  return [...fields].flatMap(([name, it]) =>
    it.type === "vector" && it.dimensions === UNKNOWN_DIMENSIONS ? name : [],
  );
}
