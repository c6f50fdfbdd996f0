import { LIMITS } from "../../core/limits.ts";
import type { Layout, Placement } from "./layouts.ts";

export interface Move {
  readonly by: string;
  readonly from: number;
  readonly to: number;
  /** The documents that change machine. */
  readonly documents: number;
  readonly share: number;
}

/** From each number of partitions to the next. A single one goes to one more, and to twice as many. */
export function movesOf(layout: Layout, partitionCounts: readonly number[]): Move[] {
  const [first, ...later] = partitionCounts;
  const steps =
    later.length > 0
      ? later.map((to, at) => [partitionCounts[at], to])
      : [...new Set([first + 1, first * 2])].filter((to) => to <= LIMITS.partitions).map((to) => [first, to]);
  return steps.map(([from, to]) => {
    const [before, after] = [layout.place(from), layout.place(to)];
    const staying = layout.keys
      ? stayingIfRenumbered(before, after)
      : before.filter((it, at) => it === after[at]).length;
    return { by: layout.by, from, to, documents: before.length - staying, share: 1 - staying / before.length };
  });
}

/** Ranges and sets of values have no fixed numbers, so each goes to a machine that has much of it, largest first. */
function stayingIfRenumbered(before: Placement, after: Placement): number {
  const shared = new Map<number, { from: number; to: number; documents: number }>();
  for (const [at, from] of before.entries()) {
    const key = from * LIMITS.partitions + after[at];
    const pair = shared.get(key) ?? { from, to: after[at], documents: 0 };
    pair.documents++;
    shared.set(key, pair);
  }
  const [machines, partitions] = [new Set<number>(), new Set<number>()];
  let staying = 0;
  for (const { from, to, documents } of [...shared.values()].sort((left, right) => right.documents - left.documents)) {
    if (machines.has(from) || partitions.has(to)) continue;
    machines.add(from);
    partitions.add(to);
    staying += documents;
  }
  return staying;
}
