import type { SearchRequest } from "../../core/api.ts";
import { ParsedDocument } from "../../core/document.ts";
import { invalid, quote } from "../../core/errors.ts";
import type { Field } from "../../core/schema.ts";
import { fieldPrefix, filtersOn, wordsOf } from "../evaluation/draw-queries.ts";
import { SeededRandom } from "../evaluation/seeded-random.ts";
import { type Archive, type ArchivedDocument, parsed } from "./archive.ts";
import { dayOf, FieldKeys, monthOf } from "./field-keys.ts";

/** People seldom search for short words or numbers. */
const SEARCHABLE = /^\p{L}[\p{L}\p{M}]{3,}$/u;
const WORDY = /[\p{L}\p{N}]/u;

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
  const worded = withWords(archive);
  const kinds = filters.map((field) => kindOf(worded, field));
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

function withWords({ schema, documents }: Archive): Archive {
  const hasWords = Array.from(parsed(documents), (document) =>
    schema.textFields.some((field) => WORDY.test(document.strings(field)[0] ?? "")),
  );
  if (!hasWords.includes(true)) {
    throw invalid("no document has text, so no words can be drawn; give --queries, or --field NAME:text");
  }
  return { schema, documents: documents.filter((_, at) => hasWords[at]) };
}

function kindOf(archive: Archive, field: Field | undefined): Kind {
  if (!field) return { documents: archive.documents, filterOf: () => undefined };
  const { keys, counts } = new FieldKeys(field, parsed(archive.documents));
  const documents = archive.documents.filter((_, index) => keys[index] !== undefined);
  if (documents.length === 0)
    throw invalid(
      `no document has both text and ${quote(field.name)}, so no query can be drawn that filters on it; give --queries or --filter-on`,
    );
  if (field.type !== "date") return { documents, filterOf: (document) => filtersOn(document, field)[0] };

  // Within a single month, a month would filter nothing out.
  const periodOf = new Set([...counts.keys()].flatMap((key) => monthOf(key) ?? [])).size > 1 ? monthOf : dayOf;
  return { documents, filterOf: (document) => fieldPrefix(field.name) + periodOf(document.numbers(field)[0]) };
}

/** A log's queries in their order, or a seeded sample of them. */
export function sampleOfLog(log: readonly SearchRequest[], count: number, seed: number): SearchRequest[] {
  const random = new SeededRandom(seed);
  let wanted = count;
  return log.filter((_, index) => random.integer(1, log.length - index) <= wanted && wanted-- > 0);
}
