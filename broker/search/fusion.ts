import type { FusedPart, SearchRequest } from "../../core/api.ts";
import { invalid } from "../../core/errors.ts";
import type { RankedHit } from "../../core/hits.ts";
import { DEFAULTS } from "../../core/limits.ts";

export type Fusion = Required<NonNullable<SearchRequest["fusion"]>>;

export function fusionOf({ method = "rank", window, weight, rankConstant }: SearchRequest["fusion"] = {}): Fusion {
  if (method === "rank" && weight !== undefined) throw invalid('fusion: weight needs the method "score"');
  if (method === "score" && rankConstant !== undefined) throw invalid('fusion: rankConstant needs the method "rank"');
  return {
    method,
    window: window ?? DEFAULTS.fusionWindow,
    // Adding 0 turns -0 into 0, since only gRPC would keep the sign of its shares.
    weight: (weight ?? DEFAULTS.vectorWeight) + 0,
    rankConstant: rankConstant ?? DEFAULTS.rankConstant,
  };
}

/** For each id in either of the two global rankings, what they add to its score. */
export function fuse(
  { method, weight, rankConstant }: Fusion,
  words: readonly RankedHit[],
  vector: readonly RankedHit[],
): Map<string, FusedPart[]> {
  const fused = new Map<string, FusedPart[]>();
  for (const [ranking, hits, ownWeight] of [
    ["words", words, 1 - weight],
    ["vector", vector, weight],
  ] as const) {
    for (const [at, { id, score }] of hits.entries()) {
      const rank = at + 1;
      const share = method === "rank" ? 1 / (rankConstant + rank) : ownWeight * relativeScore(score, hits);
      fused.getOrInsert(id, []).push({ ranking, rank, score, share });
    }
  }
  return fused;
}

export function sumOfShares(parts: readonly FusedPart[]): number {
  return parts.reduce((sum, { share }) => sum + share, 0);
}

function relativeScore(score: number, hits: readonly RankedHit[]): number {
  const [best, worst] = [hits[0].score, hits[hits.length - 1].score];
  return best === worst ? 1 : (score - worst) / (best - worst);
}
