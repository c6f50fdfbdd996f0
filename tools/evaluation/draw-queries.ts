import { analyzerNamed } from "../../core/analysis/analyzer.ts";
import type { SearchRequest, SuggestRequest } from "../../core/api.ts";
import { ParsedDocument } from "../../core/document.ts";
import { type Field, isNumeric, type Schema } from "../../core/schema.ts";
import type { DocumentSample } from "./document-sample.ts";
import { drawResultKeys } from "./draw-result-keys.ts";
import { drawVector } from "./draw-vector.ts";
import { SeededRandom } from "./seeded-random.ts";

/** Queries are drawn from the start of a value, however long it is. */
const PASSAGE_LENGTH = 2000;

/** One value of a text field, as written, with the filters that its document passes. */
interface Passage {
  readonly id: string;
  readonly field: string;
  readonly words: readonly string[];
  readonly filters: readonly string[];
}

export type Check = SearchRequest | { readonly suggest: SuggestRequest };

/** Requests of every kind, made from the documents' own words and values so that most of them match. */
export function drawQueries(
  schema: Schema,
  { documents, listFields }: DocumentSample,
  count: number,
  seed: number,
): Check[] {
  const random = new SeededRandom(seed);
  const parsed = documents.map((json) => new ParsedDocument(json));
  const passages = parsed.flatMap((document) => passagesOf(document, schema));
  const hasVectors = schema.fields.some(({ space }) => space);
  return Array.from({ length: count }, (_, index) => {
    // Comparing the totals of everything shows a document that the export missed or gave twice.
    if (index === 0 || passages.length === 0) return { count: true, offset: index };
    const passage = random.pick(passages);
    if (passage.words.length > 0 && random.oneIn(10)) return { suggest: drawSuggestion(random, passage) };
    const vector = hasVectors && random.oneIn(2) ? drawVector(random, schema, random.pick(parsed)) : undefined;
    const hasWords = passage.words.length > 0 && !(vector && random.oneIn(2));
    const words = hasWords ? drawWords(random, passage, random.pick(passages)) : {};
    const request = { ...words, ...vector, ...drawOptions(random, passage, schema) };
    if (request.offset === undefined && random.oneIn(6)) request.cursor = "start";
    return { ...request, ...drawResultKeys(random, schema, random.pick(parsed), listFields) };
  });
}

function drawSuggestion(random: SeededRandom, { words, filters }: Passage): SuggestRequest {
  const [first, last] = [random.pick(words), random.pick(words)];
  const text = random.pick([startOf(last), `${first} ${startOf(last)}`, `${misspelt(random, first)} ${last}`]);
  return random.oneIn(4) && filters.length > 0 ? { text, filter: random.pick(filters) } : { text };
}

function startOf(word: string): string {
  return [...word].slice(0, 3).join("");
}

function misspelt(random: SeededRandom, word: string): string {
  const letters = [...word];
  return letters.with(random.integer(0, letters.length - 1), "e").join("");
}

function drawWords(random: SeededRandom, passage: Passage, other: Passage): SearchRequest {
  const word = () => random.pick(passage.words);
  const stranger = () => random.pick(other.words) ?? word();
  const words = (least: number, most: number) => Array.from({ length: random.integer(least, most) }, word).join(" ");
  const phrase = () => {
    const start = random.integer(0, Math.max(0, passage.words.length - 2));
    return `"${passage.words.slice(start, start + random.integer(2, 4)).join(" ")}"`;
  };
  const kinds: (() => SearchRequest)[] = [
    () => ({ query: word() }),
    () => ({ query: `${words(1, 3)} ${stranger()}` }),
    () => ({ text: words(5, 20) }),
    () => ({ text: words(2, 4), match: "all" }),
    () => ({ query: `${words(2, 4)} ${stranger()}`, match: random.integer(2, 3) }),
    () => ({ query: phrase() }),
    () => ({ query: `${phrase()} ${stranger()}` }),
    () => ({ query: `+${word()} ${words(1, 2)} -${stranger()}` }),
    () => ({ query: `+${word()} +${word()}` }),
    () => ({ query: `-${word()}` }),
    () => ({ query: `${fieldPrefix(passage.field)}${word()} ${stranger()}` }),
    () => ({ query: `${fieldPrefix(passage.field)}${phrase()}` }),
    () => ({ query: `"${words(2, 3)}"~${random.integer(1, 20)}` }),
    () => ({ query: `(${word()} OR ${stranger()}^2.5) AND ${word()} AND NOT ${stranger()}` }),
    () => ({ query: `${startOf(word())}* ${stranger()}` }),
    () => ({ query: `*${[...word()].slice(-4).join("")}` }),
    () => ({ query: `${misspelt(random, word())}~${random.integer(1, 2)}` }),
    () => ({ query: { must: [{ text: words(1, 2) }], should: [{ prefix: startOf(word()) }, { fuzzy: word() }] } }),
    () => ({ like: { id: passage.id } }),
    () => ({ like: { text: words(5, 20), words: random.integer(1, 10) } }),
  ];
  return random.pick(kinds)();
}

function drawOptions(random: SeededRandom, passage: Passage, schema: Schema): SearchRequest {
  const request: SearchRequest = {};
  if (random.oneIn(3)) request.count = true;
  if (random.oneIn(4)) request.limit = random.pick([1, 3, 50, 100]);
  if (random.oneIn(5)) request.offset = random.integer(1, 30);
  if (random.oneIn(5)) request.bm25 = { k1: random.integer(0, 30) / 10, b: random.integer(0, 10) / 10 };
  if (random.oneIn(5) && schema.textFields.length > 0) {
    request.fields = Object.fromEntries(schema.textFields.map(({ name }) => [name, random.integer(1, 30) / 10]));
  }
  if (random.oneIn(4)) request.select = random.oneIn(2) ? [] : [passage.field];
  if (random.oneIn(4) && passage.filters.length > 0) {
    request.filter = `${random.oneIn(4) ? "-" : ""}${random.pick(passage.filters)}`;
  }
  return request;
}

function passagesOf(document: ParsedDocument, schema: Schema): Passage[] {
  const id = document.id();
  const filters = schema.fields.flatMap((field) => filtersOn(document, field));
  const passages = schema.textFields
    .map((field) => ({ id, field: field.name, words: wordsOf(document, field), filters }))
    .filter(({ words }) => words.length > 0);
  // A document with no words can still be filtered for.
  return passages.length > 0 || filters.length === 0 ? passages : [{ id, field: "id", words: [], filters }];
}

export function wordsOf(document: ParsedDocument, field: Field): string[] {
  const text = (document.strings(field)[0] ?? "").slice(0, PASSAGE_LENGTH);
  // In lower case, no word is an operator.
  return analyzerNamed(field.analyzer)
    .tokens(text)
    .map(({ start, end }) => text.slice(start, end).replace(/^(?:AND|OR|NOT)$/, (word) => word.toLowerCase()));
}

export function filtersOn(document: ParsedDocument, field: Field): string[] {
  const prefix = fieldPrefix(field.name);
  if (field.space) return document.vector(field) ? [`${prefix}*`] : [];
  if (!isNumeric(field)) {
    const [value] = field.keyword ? document.strings(field) : wordsOf(document, field);
    return value && value.length <= PASSAGE_LENGTH ? [`${prefix}"${value.replace(/["\\]/g, "\\$&")}"`] : [];
  }
  const [number] = document.numbers(field);
  if (number === undefined) return [];
  if (field.type === "boolean") return [`${prefix}${number === 1}`];
  const value = field.type === "date" ? new Date(number).toISOString().slice(0, 10) : number;
  return [`${prefix}${value}`, `${prefix}>=${value}`];
}

export function fieldPrefix(name: string): string {
  return `${name.replace(/[^\p{L}\p{N}_.]/gu, "\\$&")}:`;
}
