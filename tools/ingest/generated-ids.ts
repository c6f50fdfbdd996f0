import { createHash, hash } from "node:crypto";
import { basename, resolve } from "node:path";
import { isJsonObject, type JsonObject, parseWithNumbersAsText } from "../../core/json-text.ts";
import { LIMITS } from "../../core/limits.ts";
import { documentOf, type SourceRecord } from "./rows.ts";

const FILE_DIGITS = 8;
const ROW_DIGITS = 10;
const VALUES_DIGITS = 12;
const MAY_LOSE_DIGITS = /\d{16}/;

/** Tells the sources of one import apart, in the same way on every run. */
export class SourceKeys {
  /** The paths that have had each name and first row. */
  readonly #paths = new Map<string, string[]>();

  /** Values alone cannot tell a file that has grown from another that starts alike, so its name counts too. */
  ofFile(path: string, head: readonly SourceRecord[]): string {
    const key = `${basename(path).replace(/\.gz$/i, "")}/${digestOf(head.slice(0, 1))}`;
    const paths = this.#paths.getOrInsert(key, []);
    if (!paths.includes(resolve(path))) paths.push(resolve(path));
    return hash("sha256", `${key}/${paths.indexOf(resolve(path))}`);
  }

  /** A pipe has no name, so all of its head stands in for one. */
  ofPipe(head: readonly SourceRecord[]): string {
    return digestOf(head);
  }
}

/** Ids for one source's rows. Each comes from the source's key, the row's number and the row's values. */
export class GeneratedIds {
  constructor(private readonly sourceKey: string) {}

  /** Ids ascend through a file, so that hits with equal scores come in its order. */
  idOf(record: SourceRecord, document: JsonObject, rowNumber: number): string {
    const values = hash("sha256", this.sourceKey + valuesOf(record, document)).slice(0, VALUES_DIGITS);
    return `${this.sourceKey.slice(0, FILE_DIGITS)}-${String(rowNumber).padStart(ROW_DIGITS, "0")}-${values}`;
  }
}

function digestOf(records: readonly SourceRecord[]): string {
  const digest = createHash("sha256");
  for (const record of records) digest.update(`${valuesOf(record, documentOf(record))}\n`);
  return digest.digest("hex");
}

function valuesOf({ json }: SourceRecord, document: JsonObject | undefined): string {
  if (!document) return "";
  const text = json.toString();
  return canonical(MAY_LOSE_DIGITS.test(text) ? parseWithNumbersAsText(text) : document);
}

/** Leaves out what depends on how a file was saved: the keys' order and case, quotes on numbers, empty values. */
export function canonical(value: unknown, depth = 0): string {
  if (value === null || value === "" || depth > LIMITS.documentDepth) return "";
  if (Array.isArray(value)) return value.length === 0 ? "" : `[${value.map((item) => canonical(item, depth + 1))}]`;
  if (!isJsonObject(value)) return JSON.stringify(String(value));
  const members = Object.entries(value).flatMap(([key, inner]) => {
    const text = canonical(inner, depth + 1);
    return text === "" ? [] : `${JSON.stringify(key.toLowerCase())}:${text}`;
  });
  return `{${members.sort()}}`;
}
