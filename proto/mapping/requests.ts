/** Whatever comes from the wire has yet to be validated, like any request. */
import type { concord } from "#wire";
import {
  type AnalyzeRequest,
  BRANCH_KEYS,
  type DeleteRequest,
  type Match,
  type QueryTree,
  type SearchRequest,
  type SuggestRequest,
} from "../../core/api.ts";
import { invalid } from "../../core/errors.ts";
import { checkId } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json-text.ts";
import { plain, withoutEmptyLists } from "./plain.ts";

type WireTree = concord.v1.QueryTree.$Properties;

const VALUE_KEYS = ["equals", "gte", "gt", "lte", "lt"] as const;

function treeToWire(tree: QueryTree): WireTree {
  const wire: JsonObject = { ...tree, match: tree.match?.toString() };
  for (const key of VALUE_KEYS) wire[key] = tree[key]?.toString();
  for (const key of BRANCH_KEYS) wire[key] = tree[key] && { items: tree[key].map(treeToWire) };
  return { ...wire, in: tree.in && { items: tree.in.map(String) }, not: tree.not && treeToWire(tree.not) };
}

function treeFromWire(message: WireTree): QueryTree {
  const tree: QueryTree = plain(message, [...BRANCH_KEYS, "in", "not"]);
  for (const key of BRANCH_KEYS) if (message[key]) tree[key] = message[key].items?.map(treeFromWire);
  if (message.in) tree.in = message.in.items ?? [];
  if (message.not) tree.not = treeFromWire(message.not);
  if (typeof message.match === "string") tree.match = matchFromWire(message.match);
  return tree;
}

function matchFromWire(match: string): Match {
  return /^\d+$/.test(match) ? Number(match) : (match as Match);
}

const textOf = (written: string | QueryTree | undefined) => (typeof written === "string" ? written : undefined);
const treeOf = (written: string | QueryTree | undefined) =>
  typeof written === "object" ? treeToWire(written) : undefined;

function writtenFromWire(key: string, text: string | null, tree: WireTree | null): string | QueryTree | undefined {
  if (text !== null && tree) throw invalid(`give ${key} or ${key}_tree, not both`);
  return tree ? treeFromWire(tree) : (text ?? undefined);
}

export function searchRequestToWire(collection: string, request: SearchRequest): concord.v1.SearchRequest.$Properties {
  const { query, filter, like, vector } = request;
  return {
    ...request,
    collection,
    query: textOf(query),
    queryTree: treeOf(query),
    filter: textOf(filter),
    filterTree: treeOf(filter),
    like: like && { ...like, id: like.id?.toString() },
    vector: vector && { ...vector, id: vector.id?.toString() },
    match: request.match?.toString(),
    select: request.select && { fields: request.select },
    facets: request.facets?.map((facet) => ({
      ...facet,
      ranges: facet.ranges?.map(({ name, from, to }) => ({ name, from: from?.toString(), to: to?.toString() })),
    })),
  };
}

export function searchRequestFromWire(message: concord.v1.SearchRequest): SearchRequest {
  const request = withoutEmptyLists(plain(message, ["collection", "fields", "queryTree", "filterTree", "select"]));
  request.query = writtenFromWire("query", message.query, message.queryTree);
  request.filter = writtenFromWire("filter", message.filter, message.filterTree);
  if (Object.keys(message.fields).length > 0) request.fields = message.fields;
  if (message.match !== null) request.match = matchFromWire(message.match);
  if (message.select) request.select = message.select.fields;
  for (const facet of (request.facets ?? []) as JsonObject[]) withoutEmptyLists(facet);
  return request;
}

export function suggestRequestToWire(
  collection: string,
  request: SuggestRequest,
): concord.v1.SuggestRequest.$Properties {
  return { ...request, collection, filter: textOf(request.filter), filterTree: treeOf(request.filter) };
}

export function suggestRequestFromWire(message: concord.v1.SuggestRequest): SuggestRequest {
  const filter = writtenFromWire("filter", message.filter, message.filterTree);
  return { ...withoutEmptyLists(plain(message, ["collection", "filterTree"])), text: message.text, filter };
}

export function deleteRequestToWire(
  collection: string,
  request: DeleteRequest,
): concord.v1.DeleteDocumentsRequest.$Properties {
  const ids = request.ids && { items: request.ids.map((id) => checkId(String(id))) };
  return { ...request, collection, ids, filter: textOf(request.filter), filterTree: treeOf(request.filter) };
}

export function deleteRequestFromWire(message: concord.v1.DeleteDocumentsRequest): DeleteRequest {
  const filter = writtenFromWire("filter", message.filter, message.filterTree);
  return { ...plain(message, ["collection", "filterTree", "ids"]), ids: message.ids?.items, filter };
}

export function analyzeRequestFromWire(message: concord.v1.AnalyzeRequest): AnalyzeRequest {
  return { ...plain(message), text: message.text };
}
