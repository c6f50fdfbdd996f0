import type { SearchRequest } from "../../core/api.ts";
import { ParsedDocument } from "../../core/document.ts";
import { invalid, quote } from "../../core/errors.ts";
import type { Field } from "../../core/schema.ts";
import { fieldPrefix, filtersOn, wordsOf } from "../evaluation/draw-queries.ts";
import { SeededRandom } from "../evaluation/seeded-random.ts";
import { type Archive, type ArchivedDocument, parsed } from "./archive.ts";
import { FieldKeys } from "./field-keys.ts";

/** People seldom search for short words or numbers. */
const SEARCHABLE = /^\p{L}[\p{L}\p{M}]{3,}$/u;
const MONTH_LENGTH = "2009-01".length;
const DAY_LENGTH = "2009-01-01".length;

/** The documents that a kind of query can be drawn from, and the filter that each of them passes. */
interface Kind {
  readonly documents: readonly ArchivedDocument[];
  filterOf(document: ParsedDocument): string | undefined;
}

/**
 * Searches as people type them: two to four words of one document. They take turns among `filters`, each a field
 * on which the search is restricted to that document's month or value, or undefined for no filter.
 */
export function drawWorkload(
  archive: Archive,
  filters: readonly (Field | undefined)[],
  count: number,
  seed: number,
): SearchRequest[] {
  const random = new SeededRandom(seed);
  const kinds = filters.map((field) => kindOf(archive, field));
  return Array.from({ length: count }, (_, index) => {
    const { documents, filterOf } = kinds[index % kinds.length];
    const document = new ParsedDocument(random.pick(documents).json.toString());
    const all = archive.schema.textFields.flatMap((field) => wordsOf(document, field));
    const searchable = all.filter((word) => SEARCHABLE.test(word));
    const words = searchable.length > 0 ? searchable : all;
    const picked = Array.from({ length: random.integer(2, 4) }, () => random.pick(words)?.toLowerCase());
    const filter = filterOf(document);
    return { text: [...new Set(picked)].join(" "), ...(filter && { filter }) };
  });
}

function kindOf(archive: Archive, field: Field | undefined): Kind {
  if (!field) return { documents: archive.documents, filterOf: () => undefined };
  const { keys, counts } = new FieldKeys(field, parsed(archive.documents));
  const documents = archive.documents.filter((_, index) => keys[index] !== undefined);
  if (documents.length === 0) throw invalid(`--filter-on: no document has ${quote(field.name)}`);
  if (field.type !== "date") return { documents, filterOf: (document) => filtersOn(document, field)[0] };

  const periodOf = (date: number, length: number) => new Date(date).toISOString().slice(0, length);
  const months = new Set(
    [...counts.keys()].flatMap((key) => (key === undefined ? [] : periodOf(Number(key), MONTH_LENGTH))),
  );
  // Within a single month, a month would filter nothing out.
  const length = months.size > 1 ? MONTH_LENGTH : DAY_LENGTH;
  return { documents, filterOf: (document) => fieldPrefix(field.name) + periodOf(document.numbers(field)[0], length) };
}

/** A log's queries in their order, or a seeded sample of them. */
export function sampleOfLog(log: readonly SearchRequest[], count: number, seed: number): SearchRequest[] {
  const random = new SeededRandom(seed);
  let wanted = count;
  return log.filter((_, index) => random.integer(1, log.length - index) <= wanted && wanted-- > 0);
}
