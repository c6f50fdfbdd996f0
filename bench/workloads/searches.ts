/** What the lines' requests have in common. */
import type { SearchRequest } from "../../client/index.ts";
import type { Comparison } from "../comparisons/comparison.ts";
import { ranked } from "../comparisons/ranking.ts";
import type { Meaning } from "../reference/meaning.ts";
import type { ClassicQuery, Question } from "./workload.ts";

/** A query as each engine states it, and as the reference does. */
export interface Search {
  readonly concord: SearchRequest;
  readonly openSearch: object;
  readonly classic?: ClassicQuery;
  readonly meaning: Meaning;
}

export interface SearchQuestion extends Question {
  readonly concord: SearchRequest;
}

/** Ids from a doc-values column spare OpenSearch its stored fields, which `_source: false` would still read. */
const OPENSEARCH_IDS_ONLY = { stored_fields: "_none_", docvalue_fields: ["id"] };

export function withDocuments({ concord, openSearch, classic, meaning }: Search): SearchQuestion {
  return {
    concord: { ...concord, fields: { body: 1 }, cache: false },
    openSearch: { query: openSearch, track_total_hits: false },
    classic,
    meaning,
    comparison: ranked(meaning, { hasDocuments: true }),
  };
}

/** The ten best ids and their scores, unless `changes` asks for something else. */
export function idsOnly(search: Search, changes: Partial<SearchQuestion> = {}): SearchQuestion {
  const { concord, openSearch, classic, meaning } = withDocuments(search);
  return {
    classic,
    meaning,
    comparison: ranked(search.meaning),
    ...changes,
    concord: { ...concord, select: [], ...changes.concord },
    openSearch: { ...openSearch, ...OPENSEARCH_IDS_ONLY, ...changes.openSearch },
  };
}

/** For counts and facets, which are timed without hits. */
export function noHits(search: Search, concord: SearchRequest, openSearch: object, comparison: Comparison): Question {
  return idsOnly(search, {
    concord: { ...concord, limit: 0 },
    openSearch: { ...openSearch, size: 0 },
    isUnscored: true,
    comparison,
  });
}
