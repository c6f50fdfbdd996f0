import { NeededTerms, scoringOf } from "../broker/search/global-statistics.ts";
import type { Lease } from "../core/partition.ts";
import { scoringLeaves } from "../core/query.ts";
import type { CollectRequest } from "../core/reads.ts";
import type { Schema } from "../core/schema.ts";

/**
 * A lease that sets the broker's weights aside and works them out from its own partition, as many engines do.
 * It exists to show what that costs. It can only be put in through `LocalCluster`'s `wrap`, so no request reaches it.
 */
export function scoringLocally(lease: Lease, schema: Schema): Lease {
  return {
    async read(name, request, deadline) {
      const collect = name === "collect" ? (request as CollectRequest) : undefined;
      if (!collect?.scoring.weights.length) return lease.read(name, request, deadline);
      const needed = new NeededTerms(scoringLeaves(collect.query));
      const { result } = await lease.read("statistics", { terms: needed.terms, fields: [] }, deadline);
      const scoring = scoringOf(needed, { ...result, summaries: new Map() }, schema, collect.scoring);
      return lease.read(name, { ...request, scoring }, deadline);
    },
    release: () => lease.release(),
  };
}
