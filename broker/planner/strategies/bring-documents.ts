import type { Strategy } from "../plan.ts";
import { likelyShare } from "./ask-for-a-share.ts";

/**
 * Each partition sends the documents of the hits that are likely to be on a first page, which mostly saves the last
 * round. Some are read in vain, so the margin is small. Highlights need that round anyway.
 */
export const bringDocuments: Strategy = {
  name: "bring-documents",
  afterStatistics(plan, _, partitions) {
    const { request, offset, limit } = plan.search;
    if (limit === 0 || offset > 0 || request.select?.length === 0 || request.highlight) return false;
    plan.documentsBrought = likelyShare(limit, Math.max(1, partitions.length - plan.skipped.length), 1);
    return true;
  },
};
