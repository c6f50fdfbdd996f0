/** The page's state as requests. Filters are query trees, so that no name or value is read as syntax. */
import type { QueryTree, SearchRequest } from "../../core/api.ts";
import type { Roles } from "../collection/roles.ts";
import { type PageState, tickedValues } from "../navigation/page-state.ts";

export const PAGE_SIZE = 10;
/** The broker's limit on `offset + limit` is 100,000. */
export const LAST_PAGE = 100_000 / PAGE_SIZE;
export const PASSAGE_LENGTH = 260;

export function filterOf(state: PageState, { date }: Roles): QueryTree | undefined {
  const fields = new Set(state.ticks.map(([field]) => field));
  const clauses = Array.from(fields, (field): QueryTree => ({ field, in: tickedValues(state, field) }));
  const { from, to } = state;
  if (date !== undefined && (from || to)) clauses.push({ field: date, gte: from || undefined, lte: to || undefined });
  return clauses.length > 0 ? { and: clauses } : undefined;
}

export const isRanked = ({ words, like }: PageState) => like !== "" || words.trim() !== "";

/** Ranking puts the documents with only some of the words last. Any other order would mix them in. */
export const needsAllWords = ({ sort, like }: PageState) => sort !== "" && like === "";

/** The keys that decide which documents match. */
export function matching(state: PageState, roles: Roles): SearchRequest {
  const { like, likeVector, words, isPlain } = state;
  const resembling = likeVector ? { vector: { field: likeVector, id: like } } : { like: { id: like } };
  return {
    ...(like ? resembling : isPlain ? { text: words } : { query: words }),
    match: needsAllWords(state) ? "all" : "any",
    filter: filterOf(state, roles),
    allowPartial: state.allowsPartial,
  };
}

/** Those, and the keys that decide which of them are on the page. */
export function ranking(state: PageState, roles: Roles): SearchRequest {
  // With nothing to rank by, the newest come first.
  const sort = state.sort || (isRanked(state) || roles.date === undefined ? "" : `${roles.date}:desc`);
  const [, field = sort, order] = /^(.*):(asc|desc)$/s.exec(sort) ?? [];
  return {
    ...matching(state, roles),
    sort: sort ? [{ field, order: order === "desc" ? "desc" : "asc" }, { field: "_score" }] : undefined,
    offset: (Math.min(state.page, LAST_PAGE) - 1) * PAGE_SIZE,
    limit: PAGE_SIZE,
  };
}

export function pageRequest(state: PageState, roles: Roles): SearchRequest {
  const { title, texts, labels, date, dates, numbers, highlighted } = roles;
  const shown = [title, date, ...texts, ...labels, ...dates, ...numbers].filter((field) => field !== undefined);
  return {
    ...ranking(state, roles),
    count: true,
    select: [...new Set(shown)],
    highlight: [...highlighted],
    passages: { length: PASSAGE_LENGTH },
  };
}
