import { isUtf8 } from "node:buffer";
import { invalid, quote } from "./errors.ts";
import { EXPECTED_VALUE, numericValue } from "./field-values.ts";
import { checkId } from "./ids.ts";
import { isJsonObject, type JsonObject, parseWithNumbersAsText } from "./json-text.ts";
import { checkDocumentSize, LIMITS } from "./limits.ts";
import { type Field, isNumeric, type Schema } from "./schema.ts";
import { checkVector, type VectorSpace } from "./vectors.ts";

const FEW_FIELDS = 16;
/** Finds every number that could parse to an integer with another spelling, as 2.0, 1e3 and -0 do. */
const NOT_A_PLAIN_INTEGER = /[:,[]\s*(?:-0|-?\d+[.eE][\d.eE+-]+)\s*[,\]}]/;
/** The same for ids alone, so that a document full of fractions, as a vector is, need not be parsed twice. */
const NOT_A_PLAIN_INTEGER_ID = /"(?:i|\\u0069)(?:d|\\u0064)"\s*:\s*(?:-0|-?\d+[.eE])/;

/** A document's JSON, read as typed field values. The text itself is what gets stored. */
export class ParsedDocument {
  readonly #json: string;
  readonly #root: JsonObject;
  #spelled: JsonObject | undefined;
  #hasOnlyPlainIntegers: boolean | undefined;

  constructor(json: string) {
    this.#json = json;
    this.#root = parseObject(json);
  }

  /** Reads bytes from a user, within the limits. */
  static fromUser(bytes: Buffer): ParsedDocument {
    checkDocumentSize(bytes.length);
    if (!isUtf8(bytes)) throw invalid("the document is not valid UTF-8");
    const document = new ParsedDocument(bytes.toString());
    if (exceedsDepth(document.#root, LIMITS.documentDepth)) {
      throw invalid(`the document is nested deeper than the limit of ${LIMITS.documentDepth}`);
    }
    return document;
  }

  get hasId(): boolean {
    return this.#root.id !== undefined;
  }

  id(): string {
    const { id } = this.#root;
    if (typeof id === "string") return checkId(id);
    if (Number.isSafeInteger(id) && !NOT_A_PLAIN_INTEGER_ID.test(this.#json)) return String(id);
    if (id === undefined || id === null) throw invalid('the document has no "id"');
    const spelled = typeof id === "number" ? String(this.#withNumbersAsText().id) : quote(id);
    // Data frames write a column of integers as 7.0 once it has had a gap in it.
    const digits = /^(-?\d+)(?:\.0+)?$/.exec(spelled)?.[1];
    if (digits) return checkId(digits);
    throw invalid(`the id must be a string or an integer, not ${spelled.slice(0, 80)}`);
  }

  /** The values of a text or keyword field. A number or boolean there stands for its spelling. */
  strings(field: Field): string[] {
    const values = this.#values(this.#root, field);
    let spelled: unknown[] | undefined;
    return values.map((value, index) => {
      if (typeof value === "object" || (field.keyword && typeof value === "string" && !value.isWellFormed())) {
        throw wrongValue(field, value);
      }
      if (typeof value !== "number" || this.#spellsItself(value)) return String(value);
      spelled ??= this.#values(this.#withNumbersAsText(), field);
      return String(spelled[index]);
    });
  }

  /** The values of a number, date or boolean field, as they are indexed. */
  numbers(field: Field): number[] {
    return this.#values(this.#root, field).map((value) => {
      const number = numericValue(field.type, value);
      if (number === undefined) throw wrongValue(field, value);
      return number;
    });
  }

  /** The value of a vector field, if it has one. */
  vector(field: Field): Float32Array | undefined {
    const values: unknown[] = [];
    collectValues(this.#root, field.name, values, keepWhole);
    const owner = `field ${quote(field.name)}`;
    if (values.length > 1) throw invalid(`${owner} expects one vector, not ${values.length}`);
    return values.length === 0 ? undefined : checkVector(values[0], field.space as VectorSpace, owner);
  }

  /** Throws unless every value suits its field. */
  check(schema: Schema): void {
    for (const field of this.fieldsIn(schema)) {
      if (field.space) {
        this.vector(field);
        continue;
      }
      const { length } = isNumeric(field) ? this.numbers(field) : this.strings(field);
      if (length > LIMITS.valuesPerField) {
        throw invalid(`field ${quote(field.name)} has ${length} values; the limit is ${LIMITS.valuesPerField}`);
      }
    }
  }

  /** The same, for the schema of a reindex under way. */
  checkPending(schema: Schema): void {
    try {
      this.check(schema);
    } catch (error) {
      throw invalid(`in the schema that the collection is being reindexed to, ${(error as Error).message}`);
    }
  }

  /** Includes every field that has a value, without a look at each field of a wide schema. */
  fieldsIn(schema: Schema): Iterable<Field> {
    if (schema.fields.length <= FEW_FIELDS) return schema.fields;
    return new Set(Object.keys(this.#root).flatMap((key) => schema.fieldsUnder(key)));
  }

  /** Whether it is a number that was written as JavaScript writes it. */
  #spellsItself(value: unknown): boolean {
    if (!Number.isSafeInteger(value)) return false;
    this.#hasOnlyPlainIntegers ??= !NOT_A_PLAIN_INTEGER.test(this.#json);
    return this.#hasOnlyPlainIntegers;
  }

  #values(root: JsonObject, field: Field): unknown[] {
    const values: unknown[] = [];
    collectValues(root, field.name, values);
    return values;
  }

  #withNumbersAsText(): JsonObject {
    this.#spelled ??= parseWithNumbersAsText(this.#json) as JsonObject;
    return this.#spelled;
  }
}

function parseObject(json: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    throw invalid(`not valid JSON: ${(error as SyntaxError).message}`);
  }
  if (!isJsonObject(value)) throw invalid(`a document is a JSON object, not ${quote(value)}`);
  return value;
}

function exceedsDepth(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (depth === 0) return true;
  const members = Array.isArray(value) ? value : Object.values(value);
  return members.some((inner) => typeof inner === "object" && exceedsDepth(inner, depth - 1));
}

/** Gathers the values at `path`, whose dots may be part of a key or lead into nested objects and lists. */
function collectValues(holder: unknown, path: string, values: unknown[], take = flatten): void {
  if (Array.isArray(holder)) {
    for (const item of holder) collectValues(item, path, values, take);
  } else if (isJsonObject(holder)) {
    if (Object.hasOwn(holder, path)) take(holder[path], values);
    for (let dot = path.indexOf("."); dot >= 0; dot = path.indexOf(".", dot + 1)) {
      const key = path.slice(0, dot);
      if (Object.hasOwn(holder, key)) collectValues(holder[key], path.slice(dot + 1), values, take);
    }
  }
}

function flatten(value: unknown, values: unknown[]): void {
  if (Array.isArray(value)) for (const item of value) flatten(item, values);
  else if (value !== null && value !== "") values.push(value);
}

function keepWhole(value: unknown, values: unknown[]): void {
  if (Array.isArray(value) ? value.length > 0 : value !== null && value !== "") values.push(value);
}

function wrongValue(field: Field, value: unknown): Error {
  const expected = typeof value === "string" && field.keyword ? "well-formed Unicode" : EXPECTED_VALUE[field.type];
  const found = typeof value === "number" ? String(value) : quote(value);
  return invalid(`field ${quote(field.name)} expects ${expected}, not ${found}`);
}
