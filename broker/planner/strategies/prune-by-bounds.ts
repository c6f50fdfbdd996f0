import type { Strategy } from "../plan.ts";

/** Backends pass over the documents whose bounds, on the score or on a sort key, keep them out of the best. */
export const pruneByBounds: Strategy = {
  name: "prune-by-bounds",
  beforeStatistics(plan) {
    plan.usesBounds = plan.ranks;
    return plan.usesBounds;
  },
};
