/** A field's type as one word, the same in `--field` and in a printed schema. */
import { invalid, quote } from "../../core/errors.ts";
import type { CollectionDefinition, FieldDefinition } from "../../core/schema.ts";
import { METRICS } from "../../core/vectors.ts";
import { UNKNOWN_DIMENSIONS } from "../ingest/vector-fields.ts";
import { table } from "../program/terminal.ts";

const TYPES = new Map<string, FieldDefinition>([
  ["text", { type: "text" }],
  ["text+keyword", { type: "text", keyword: true }],
  ["keyword", { type: "keyword" }],
  ["number", { type: "number" }],
  ["date", { type: "date" }],
  ["boolean", { type: "boolean" }],
]);

const VECTOR = new RegExp(`^(.+):vector(?::([1-9]\\d*))?(?::(${METRICS.join("|")}))?$`);

export function parseFieldFlag(flag: string): [string, FieldDefinition] {
  const vector = VECTOR.exec(flag);
  if (vector) {
    const metric = METRICS.find((name) => name === vector[3]);
    const dimensions = Number(vector[2] ?? UNKNOWN_DIMENSIONS);
    return [vector[1], { type: "vector", dimensions, ...(metric && { metric }) }];
  }
  const [, name, type] = /^(.+):([^:]+)$/.exec(flag) ?? [];
  const definition = TYPES.get(type);
  if (definition) return [name, definition];
  const types = [...TYPES.keys(), `vector[:DIMENSIONS][:${METRICS.join("|")}]`];
  throw invalid(`--field ${quote(flag)}: expected NAME:TYPE, where TYPE is one of ${types.join(", ")}`);
}

export function formatFieldType(field: FieldDefinition): string {
  if (field.type === "vector") return `vector:${field.dimensions}:${field.metric ?? "cosine"}`;
  return field.type === "text" && field.keyword ? "text+keyword" : field.type;
}

export function fieldTable(fields: CollectionDefinition["fields"], added: readonly string[] = []): string[] {
  return table(
    Object.entries(fields).map(([name, field]) => [
      `  ${name}`,
      formatFieldType(field),
      (field.type === "text" && field.analyzer) || "",
      added.includes(name) ? "(new)" : "",
    ]),
  );
}
