import { NeededTerms } from "../../search/global-statistics.ts";
import type { Strategy } from "../plan.ts";

/** The number of documents, and of those with one term, is in the statistics already. */
export const countFromStatistics: Strategy = {
  name: "count-from-statistics",
  beforeStatistics(plan) {
    const { query, search } = plan;
    const onlyCounts = search.limit === 0 && search.request.count && search.facets.length === 0;
    if (!onlyCounts || search.vector || search.request.collapse !== undefined) return false;
    if (query.kind !== "all" && query.kind !== "term" && query.kind !== "set") return false;
    plan.needed = new NeededTerms(query.kind === "term" || query.kind === "set" ? [query] : []);
    plan.countsFromStatistics = true;
    return true;
  },
};
