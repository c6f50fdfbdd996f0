import { ALL, NONE, type Query, rewrite } from "../../../core/query.ts";
import { matchesAll, matchesNone, type Summary } from "../../../core/summary.ts";
import type { Strategy } from "../plan.ts";
import { simplify } from "./simplify-tree.ts";

/** A partition where a required clause is always false scores nothing. Its documents still count in the statistics. */
export const skipFalsePartition: Strategy = {
  name: "skip-false-partition",
  afterStatistics(plan, { summaries }, partitions) {
    // Every partition has to check that a field to collapse on holds no lists.
    if (summaries.size === 0 || plan.search.request.collapse !== undefined) return false;
    // With fusion, a partition where the words match nothing still has its vectors.
    if (plan.search.vector?.fusion) return false;
    plan.skipped = partitions.filter((_, at) => isFalse(plan.query, (field) => summaries.get(field)?.[at]));
    return plan.skipped.length > 0;
  },
};

function isFalse(query: Query, summaryOf: (field: string) => Summary | undefined): boolean {
  const settled = rewrite(query, (node) => {
    if (node.kind !== "range" && node.kind !== "exists") return node;
    const summary = summaryOf(node.field);
    if (!summary) return node;
    return matchesNone(node, summary) ? NONE : matchesAll(node, summary) ? ALL : node;
  });
  return settled !== query && simplify(settled).kind === "none";
}
