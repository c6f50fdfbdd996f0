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
    plan.share = likelyShare(plan.depth, count, 0.9 + Math.sqrt(2 * Math.log(count)));
    return plan.share < plan.depth;
  },
};

/** How many of the best hits one partition holds, with a margin of so many standard deviations. */
export function likelyShare(hits: number, partitions: number, deviations: number): number {
  const mean = hits / partitions;
  return Math.min(hits, Math.ceil(mean + deviations * Math.sqrt(mean * (1 - 1 / partitions))));
}
