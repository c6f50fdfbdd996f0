import { hasScore } from "../../../core/query.ts";
import { type GlobalStatistics, NeededTerms } from "../../search/global-statistics.ts";
import type { Strategy } from "../plan.ts";

const NO_TERMS = new NeededTerms([]);
const NO_STATISTICS: GlobalStatistics = {
  documents: 0,
  fieldDocuments: [],
  fieldTokens: [],
  frequencies: [],
  summaries: new Map(),
};

/** With no hits wanted, or no word to score them by, a search takes one round. */
export const skipStatistics: Strategy = {
  name: "skip-statistics",
  beforeStatistics(plan) {
    if (plan.countsFromStatistics || (plan.ranks && hasScore(plan.query))) return false;
    plan.needed = NO_TERMS;
    plan.statistics = NO_STATISTICS;
    return true;
  },
};
