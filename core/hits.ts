import { compareIds } from "./ids.ts";
import { compareText } from "./text-order.ts";

/** No field has this name, so in a sort key it stands for the score. */
export const SCORE = "";

export interface SortKey {
  readonly field: string;
  readonly isDescending: boolean;
}

/** Ids break the ties that are left. */
export type HitOrder = readonly SortKey[];

export const BY_SCORE: HitOrder = [{ field: SCORE, isDescending: true }];

export interface RankedHit {
  readonly id: string;
  readonly score: number;
  /** For each sort key on a field, at the key's place: a keyword, a number's sortable text, or "" for no value. */
  readonly keys: readonly string[];
  /** The value to collapse on, in the same form. */
  readonly group: string;
  /** Its JSON, where that was brought along. Otherwise absent or "". */
  readonly document?: string;
}

export function compareHits(left: RankedHit, right: RankedHit, order: HitOrder): number {
  for (let at = 0; at < order.length; at++) {
    const { field, isDescending } = order[at];
    const difference = field === SCORE ? left.score - right.score : compareText(left.keys[at], right.keys[at]);
    if (difference === 0) continue;
    // A missing value is the least text, and comes last in either direction.
    const isMissing = field !== SCORE && (left.keys[at] === "" || right.keys[at] === "");
    return isDescending || isMissing ? -difference : difference;
  }
  return compareIds(left.id, right.id);
}

/** The best `limit` of several rankings, whether of segments or of partitions, with one hit for each group. */
export function mergeHits(rankings: readonly (readonly RankedHit[])[], limit: number, order: HitOrder): RankedHit[] {
  const hits: RankedHit[] = [];
  const taken = rankings.map(() => 0);
  let groups: Set<string> | undefined;
  while (hits.length < limit) {
    let best: RankedHit | undefined;
    let source = 0;
    for (let at = 0; at < rankings.length; at++) {
      if (taken[at] === rankings[at].length) continue;
      const hit = rankings[at][taken[at]];
      if (best && compareHits(hit, best, order) > 0) continue;
      best = hit;
      source = at;
    }
    if (!best) break;
    taken[source]++;
    if (best.group !== "") {
      groups ??= new Set();
      if (groups.has(best.group)) continue;
      groups.add(best.group);
    }
    hits.push(best);
  }
  return hits;
}
