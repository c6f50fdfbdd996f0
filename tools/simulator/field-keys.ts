import type { ParsedDocument } from "../../core/document.ts";
import { type Field, isNumeric } from "../../core/schema.ts";
import { type Archive, parsed } from "./archive.ts";
import { evenSample } from "./even-sample.ts";

/** A field is tried unasked only if this share of the documents have it. */
const USUAL_SHARE = 0.8;
const MAX_USUAL_VALUES = 1000;
const SURVEYED_DOCUMENTS = 5000;

export type Key = string | number | undefined;

/** Such as 2009-01-15. */
export function dayOf(date: Key): string | undefined {
  return date === undefined ? undefined : new Date(date).toISOString().split("T")[0];
}

export function monthOf(date: Key): string | undefined {
  return dayOf(date)?.slice(0, -"-15".length);
}

/** One field, as something to partition or filter on. */
export class FieldKeys {
  /** Each document's first value. */
  readonly keys: Key[] = [];
  /** How many documents have each key. Having no value counts as one more key. */
  readonly counts = new Map<Key, number>();
  readonly documentsWithLists: number = 0;

  constructor(
    readonly field: Field,
    documents: Iterable<ParsedDocument>,
  ) {
    for (const document of documents) {
      const values = isNumeric(field) ? document.numbers(field) : document.strings(field);
      this.keys.push(values[0]);
      this.counts.set(values[0], (this.counts.get(values[0]) ?? 0) + 1);
      if (values.length > 1) this.documentsWithLists++;
    }
  }

  get documentsWithout(): number {
    return this.counts.get(undefined) ?? 0;
  }
}

/** The date field and the keyword field that an archive is likeliest to be partitioned and filtered on. */
export function usualFields(archive: Archive): Field[] {
  const documents = [...parsed(evenSample(archive.documents, SURVEYED_DOCUMENTS))];
  const mostVaried = (type: Field["type"], mostValues: number) =>
    archive.schema.fields
      .filter((field) => field.type === type)
      .map((field) => new FieldKeys(field, documents))
      .filter(({ documentsWithout }) => 1 - documentsWithout / documents.length >= USUAL_SHARE)
      .filter(({ counts }) => counts.size > 1 && counts.size <= mostValues)
      .sort((left, right) => right.counts.size - left.counts.size)
      .slice(0, 1)
      .map(({ field }) => field);
  const mostKeywords = Math.min(MAX_USUAL_VALUES, documents.length / 2);
  return [...mostVaried("date", documents.length), ...mostVaried("keyword", mostKeywords)];
}
