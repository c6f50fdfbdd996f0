import { invalid, quote } from "../../core/errors.ts";
import type { GlobalStatistics } from "../search/global-statistics.ts";
import type { Search } from "../search/search.ts";
import { type CachedStatistics, Plan, type Strategy } from "./plan.ts";
import { askForAShare } from "./strategies/ask-for-a-share.ts";
import { bringDocuments } from "./strategies/bring-documents.ts";
import { cachedStatistics } from "./strategies/cached-statistics.ts";
import { countFromStatistics } from "./strategies/count-from-statistics.ts";
import { dropTrueFilter } from "./strategies/drop-true-filter.ts";
import { pruneByBounds } from "./strategies/prune-by-bounds.ts";
import { simplifyTree } from "./strategies/simplify-tree.ts";
import { skipByMetadata } from "./strategies/skip-by-metadata.ts";
import { skipFalsePartition } from "./strategies/skip-false-partition.ts";
import { skipStatistics } from "./strategies/skip-statistics.ts";

/** In the order in which they run. */
const STRATEGIES: readonly Strategy[] = [
  simplifyTree,
  countFromStatistics,
  skipStatistics,
  cachedStatistics,
  dropTrueFilter,
  skipFalsePartition,
  askForAShare,
  bringDocuments,
  skipByMetadata,
  pruneByBounds,
];

export const STRATEGY_NAMES = STRATEGIES.map(({ name }) => name);

export function checkStrategyNames(names: readonly string[]): void {
  const unknown = names.find((name) => !STRATEGY_NAMES.includes(name));
  if (unknown === undefined) return;
  throw invalid(`disable: unknown strategy ${quote(unknown)}; the strategies are ${STRATEGY_NAMES.join(", ")}`);
}

export function planSearch(search: Search, cached?: CachedStatistics): Plan {
  const plan = new Plan(search);
  applyEach(plan, (strategy) => strategy.beforeStatistics?.(plan, cached));
  return plan;
}

export function refinePlan(plan: Plan, statistics: GlobalStatistics, partitions: readonly number[]): void {
  applyEach(plan, (strategy) => strategy.afterStatistics?.(plan, statistics, partitions));
}

function applyEach(plan: Plan, apply: (strategy: Strategy) => boolean | undefined): void {
  const { disable } = plan.search.request;
  for (const strategy of STRATEGIES)
    if (!disable?.includes(strategy.name) && apply(strategy)) plan.fired.push(strategy.name);
}
