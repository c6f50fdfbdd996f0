import type { Strategy } from "../plan.ts";

/**
 * Ids spread the best hits evenly, so each partition is asked for its likely share and a margin. The margin
 * leaves about one search in 30 in which a partition may hold more, and that one is asked again for all.
 */
export const askForAShare: Strategy = {
  name: "ask-for-a-share",
  afterStatistics(plan, _, partitions) {
    const count = partitions.length - plan.skipped.length;
    // Asking again would repeat a whole scan of the vectors.
    if (count < 2 || plan.search.vector) return false;
    const mean = plan.depth / count;
    const deviation = Math.sqrt(mean * (1 - 1 / count));
    plan.share = Math.min(plan.depth, Math.ceil(mean + (0.9 + Math.sqrt(2 * Math.log(count))) * deviation));
    return plan.share < plan.depth;
  },
};
