import { analyzerNamed } from "../../core/analysis/analyzer.ts";
import type { LikeRequest } from "../../core/api.ts";
import { inverseDocumentFrequency } from "../../core/bm25.ts";
import { ParsedDocument } from "../../core/document.ts";
import { ConcordError, quote } from "../../core/errors.ts";
import { checkId } from "../../core/ids.ts";
import { DEFAULTS, LIMITS } from "../../core/limits.ts";
import { partitionIn } from "../../core/partition.ts";
import { type Clause, NONE, type Query, type TermQuery } from "../../core/query.ts";
import type { Field } from "../../core/schema.ts";
import type { Collection } from "../collections.ts";
import type { PinnedPartitions } from "../pinned-partitions.ts";
import { gatherStatistics, placeOfTextField } from "./global-statistics.ts";
import type { Search } from "./search.ts";

/** The commonest of a text's terms go to the statistics round. */
const MAX_CANDIDATES = 2000;

interface Candidate {
  readonly query: TermQuery;
  /** As the text first spells it. */
  readonly word: string;
  frequency: number;
}

/** Chooses the words that set a text apart in the pinned snapshots, and returns the search for them. */
export async function moreLikeThis(
  pinned: PinnedPartitions,
  search: Search,
  like: LikeRequest,
): Promise<{ search: Search; words: string[] }> {
  const id = like.id === undefined ? undefined : checkId(String(like.id));
  const select = search.context.searched.map(({ field }) => field.name);
  const document = id === undefined ? undefined : await fetchSource(pinned, search.collection, id, select, "like");
  const candidates = candidatesOf(search, (field) => document?.strings(field) ?? [like.text as string]);
  const statistics = await gatherStatistics(pinned, { terms: candidates.map(({ query }) => query), fields: [] });
  const weighed = candidates.flatMap((candidate, at) => {
    const { field, boost } = candidate.query;
    const documents = statistics.fieldDocuments[placeOfTextField(search.collection.schema, field)];
    const frequency = statistics.frequencies[at];
    if (frequency <= (document ? 1 : 0)) return [];
    const weight = boost * (1 + Math.log(candidate.frequency)) * inverseDocumentFrequency(documents, frequency);
    return { ...candidate, weight, isCommon: frequency * 2 > documents };
  });
  const chosen = (weighed.every(({ isCommon }) => isCommon) ? weighed : weighed.filter(({ isCommon }) => !isCommon))
    .sort((left, right) => right.weight - left.weight)
    .slice(0, like.words ?? DEFAULTS.likeWords);

  const { match } = search.context;
  const clauses: Clause[] = chosen.map(({ query }) => ({ occur: "should", query }));
  clauses.push({ occur: "filter", query: search.query });
  if (id !== undefined) clauses.push({ occur: "not", query: { kind: "ids", ids: [id] } });
  const minShould = Math.min(chosen.length, match === "any" ? 1 : match === "all" ? chosen.length : match);
  const query: Query = chosen.length > 0 ? { kind: "boolean", clauses, minShould } : NONE;
  return { search: { ...search, query }, words: [...new Set(chosen.map(({ word }) => word))] };
}

/** The document that a search starts from. `key` is the part of the request that named it, for the error. */
export async function fetchSource(
  pinned: PinnedPartitions,
  collection: Collection,
  id: string,
  select: readonly string[],
  key: string,
): Promise<ParsedDocument> {
  const partition = partitionIn(pinned.layout, id, collection.schema.partitioning);
  if (!pinned.numbers.includes(partition)) {
    throw new ConcordError("UNAVAILABLE", `partition ${partition} is down, and holds the document ${quote(id)}`);
  }
  const [json] = (await pinned.read(partition, "fetch", { ids: [id], select })).documents;
  if (json !== "") return new ParsedDocument(json);
  throw new ConcordError("NOT_FOUND", `${key}: there is no document ${quote(id)} in ${quote(collection.name)}`);
}

/** Among equals, the order is that of the fields and then of the text. */
function candidatesOf({ context }: Search, valuesOf: (field: Field) => string[]): Candidate[] {
  const candidates = context.searched.flatMap(({ field, boost }) => {
    const text = valuesOf(field).join("\n").slice(0, LIMITS.queryLength);
    const byTerm = new Map<string, Candidate>();
    for (const { term, start, end } of analyzerNamed(field.analyzer).tokens(text)) {
      const query: TermQuery = { kind: "term", field: field.name, index: "terms", term, boost };
      const candidate = byTerm.get(term) ?? { query, word: text.slice(start, end).toLowerCase(), frequency: 0 };
      candidate.frequency++;
      byTerm.set(term, candidate);
    }
    return [...byTerm.values()];
  });
  return candidates.sort((left, right) => right.frequency - left.frequency).slice(0, MAX_CANDIDATES);
}
