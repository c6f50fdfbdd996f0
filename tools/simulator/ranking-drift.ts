/** How far one top ten is from another. */
import { mean } from "../evaluation/statistics.ts";

type Ranking = readonly string[];

export interface Drift {
  /** 1 for the same ids in the same order, or else 0. */
  readonly identical: number;
  /** The share of the hits that are in both. */
  readonly overlap: number;
  readonly correlation: number;
}

export function driftOf(found: Ranking, expected: Ranking): Drift {
  if (found.length === expected.length && found.every((id, rank) => id === expected[rank])) {
    return { identical: 1, overlap: 1, correlation: 1 };
  }
  const overlap = found.filter((id) => expected.includes(id)).length / Math.max(found.length, expected.length);
  return { identical: 0, overlap, correlation: kendallTau(found, expected) };
}

export function meanDrift(drifts: readonly Drift[], measure: keyof Drift): number {
  return mean(drifts.map((drift) => drift[measure]));
}

/** The places of the queries whose rankings differ most, the worst first. */
export function worstOf(drifts: readonly Drift[], count: number): number[] {
  return [...drifts.keys()]
    .filter((at) => !drifts[at].identical)
    .sort((left, right) => worstFirst(drifts[left], drifts[right]))
    .slice(0, count);
}

export function worstFirst(left: Omit<Drift, "identical">, right: Omit<Drift, "identical">): number {
  return left.overlap - right.overlap || left.correlation - right.correlation;
}

/** Tau-b over the hits of both. Those that a ranking lacks are tied, just after its last. */
function kendallTau(left: Ranking, right: Ranking): number {
  const rankIn = (ranking: Ranking, id: string) => (ranking.includes(id) ? ranking.indexOf(id) : ranking.length);
  const ranks = [...new Set([...left, ...right])].map((id) => [rankIn(left, id), rankIn(right, id)]);
  let [agreement, orderedLeft, orderedRight] = [0, 0, 0];
  for (const [at, first] of ranks.entries()) {
    for (const second of ranks.slice(at + 1)) {
      const [inLeft, inRight] = [Math.sign(first[0] - second[0]), Math.sign(first[1] - second[1])];
      agreement += inLeft * inRight;
      orderedLeft += Math.abs(inLeft);
      orderedRight += Math.abs(inRight);
    }
  }
  return agreement / (Math.sqrt(orderedLeft * orderedRight) || 1);
}
