import { z } from "zod";
import { ANALYZER_NAMES, type AnalyzerName } from "./analysis/analyzer-names.ts";
import { invalid, quote } from "./errors.ts";
import type { Partitioning } from "./ids.ts";
import { LIMITS } from "./limits.ts";
import { compareText } from "./text-order.ts";
import { dictionary } from "./validation.ts";
import { METRICS, type VectorSpace } from "./vectors.ts";

export function checkCollectionName(name: string): string {
  if (/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,127}$/u.test(name)) return name;
  throw invalid(
    `${quote(name)} cannot name a collection: use up to 128 letters, digits, "_", and after the first "." and "-"`,
  );
}

/** `owner` is what has the name, for errors. */
export const nameOf = (owner: string) =>
  z
    .string()
    .min(1, `${owner}'s name is empty`)
    .max(LIMITS.fieldNameLength, `${owner}'s name is longer than ${LIMITS.fieldNameLength} characters`)
    .refine((name) => name.isWellFormed(), `${owner}'s name holds half of a surrogate pair`);

export const fieldName = nameOf("a field");

const fieldDefinition = z.discriminatedUnion(
  "type",
  [
    z.strictObject({
      type: z.literal("text"),
      analyzer: z.enum(ANALYZER_NAMES).optional(),
      keyword: z.boolean().optional().describe("Also index each value as a whole, to filter, sort and facet on."),
    }),
    z.strictObject({ type: z.enum(["keyword", "number", "date", "boolean"]) }),
    z.strictObject({
      type: z.literal("vector"),
      dimensions: z.int().min(1).max(LIMITS.dimensions),
      metric: z.enum(METRICS).optional().describe("Default `cosine`."),
    }),
  ],
  "expected one of text, keyword, number, date, boolean, vector",
);

const synonym = z
  .string()
  .max(LIMITS.synonymLength, `a synonym is longer than ${LIMITS.synonymLength} characters`)
  .regex(/[\p{L}\p{N}]/u, "a synonym has no word in it")
  .overwrite((text) => text.toWellFormed());

export const definitionKeys = z.strictObject({
  fields: dictionary(fieldName, fieldDefinition).refine(
    (fields) => Object.keys(fields).length <= LIMITS.fields,
    `a collection has at most ${LIMITS.fields} fields`,
  ),
  partitioning: z.enum(["mod", "hash"]).optional().describe("`hash` spreads integer ids that are strided."),
  synonyms: z
    .array(z.array(synonym).min(2, "a set of synonyms needs at least two").max(LIMITS.synonymsPerSet))
    .optional()
    .describe("Sets of words or phrases that stand for each other. Left out, those stored stay as they are."),
});

const ignored = z.unknown().optional().describe("Ignored, so that a collection's description can be passed back.");

export const collectionDefinition = definitionKeys
  .extend({ name: ignored, id: ignored, reindexing: ignored })
  .transform(({ name: _name, id: _id, reindexing: _reindexing, ...definition }): CollectionDefinition => definition);

export type FieldDefinition = z.output<typeof fieldDefinition>;
export type FieldType = FieldDefinition["type"];
export type CollectionDefinition = z.output<typeof definitionKeys>;

/** A field with its defaults filled in. */
export interface Field {
  readonly name: string;
  readonly type: FieldType;
  /** Set on text fields only. */
  readonly analyzer: AnalyzerName | undefined;
  /** Whether each value is indexed as a whole string. */
  readonly keyword: boolean;
  /** Set on vector fields only. */
  readonly space: VectorSpace | undefined;
}

export class Schema {
  /** Ordered by name, so that nothing depends on the order in which a definition lists them. */
  readonly fields: readonly Field[];
  readonly textFields: readonly Field[];
  readonly partitioning: Partitioning;
  readonly #byName: ReadonlyMap<string, Field>;
  readonly #byKey = new Map<string, Field[]>();

  constructor(readonly definition: CollectionDefinition) {
    this.fields = Object.entries(definition.fields)
      .sort(([left], [right]) => compareText(left, right))
      .map(([name, field]) => ({
        name,
        type: field.type,
        analyzer: field.type === "text" ? (field.analyzer ?? "standard") : undefined,
        keyword: field.type === "text" ? (field.keyword ?? false) : field.type === "keyword",
        space: field.type === "vector" ? { dimensions: field.dimensions, metric: field.metric ?? "cosine" } : undefined,
      }));
    this.textFields = this.fields.filter((field) => field.type === "text");
    this.partitioning = definition.partitioning ?? "mod";
    this.#byName = new Map(this.fields.map((field) => [field.name, field]));
    for (const field of this.fields) {
      for (const { index } of field.name.matchAll(/\.|$/g)) {
        const key = field.name.slice(0, index);
        if (!this.#byKey.get(key)?.push(field)) this.#byKey.set(key, [field]);
      }
    }
  }

  /** The fields that a document's top-level key can give values to. */
  fieldsUnder(key: string): readonly Field[] {
    return this.#byKey.get(key) ?? [];
  }

  find(name: string): Field | undefined {
    return this.#byName.get(name);
  }

  /** `key` is the part of the request that named the field, for the error. */
  require(name: string, key: string): Field {
    const field = this.find(name);
    if (field) return field;
    const known = this.fields.slice(0, 20).map((other) => quote(other.name));
    throw invalid(`${key}: unknown field ${quote(name)}; the fields are ${known.join(", ") || "none"}`);
  }

  requireText(name: string, key: string): Field {
    const field = this.require(name, key);
    if (field.type !== "text") throw invalid(`${key}: ${quote(name)} is a ${field.type} field, not text`);
    return field;
  }

  /** A field whose whole values can be sorted, grouped and counted. */
  requireValues(name: string, key: string): Field {
    const field = this.require(name, key);
    if (hasWholeValues(field)) return field;
    const what = field.space ? "a vector field" : 'a text field without "keyword": true';
    throw invalid(`${key}: ${quote(name)} is ${what}, so it has no whole values`);
  }

  /** The first way in which documents would be indexed differently under `other`, if there is one. */
  differenceFrom(other: Schema): string | undefined {
    if (this.partitioning !== other.partitioning) return "partitioning";
    const changed = [...this.fields, ...other.fields].find(
      ({ name }) => JSON.stringify(this.find(name)) !== JSON.stringify(other.find(name)),
    );
    return changed && `definition of the field ${quote(changed.name)}`;
  }
}

export function isNumeric(field: Field): boolean {
  return field.type === "number" || field.type === "date" || field.type === "boolean";
}

export function hasWholeValues(field: Field): boolean {
  return field.keyword || isNumeric(field);
}

/** A field whose terms are stems or sounds also keeps the words behind them, for wildcards and suggestions. */
export function hasWordsIndex(field: Field): boolean {
  return field.type === "text" && field.analyzer !== "standard";
}

/** The dictionary that holds a text field's whole words. */
export function wordsIndexOf(field: Field): "words" | "terms" {
  return hasWordsIndex(field) ? "words" : "terms";
}
