/** Finds the ids that `id mod N` does not spread. */
import { isIntegerId, partitionOf } from "../../core/ids.ts";
import { formatCount } from "../program/terminal.ts";
import { percent } from "./figures.ts";

/** Fewer ids than this can share a stride by chance. */
const LEAST_IDS = 20;
const USUAL_COUNTS = [2, 3, 4, 5, 6, 7, 8, 10, 12, 16];
/** A partition is overfull past both of these: a factor that matters, and deviations that chance does not reach. */
const OVERFULL = { factor: 1.25, deviations: 5 };

export function greatestCommonDivisor(left: bigint, right: bigint): bigint {
  let [larger, smaller] = [left < 0n ? -left : left, right < 0n ? -right : right];
  while (smaller > 0n) [larger, smaller] = [smaller, larger % smaller];
  return larger;
}

/** The greatest number that divides the difference of any two ids, if all are integers. Otherwise 1. */
export function strideOf(ids: readonly string[]): bigint {
  if (ids.length < LEAST_IDS || !ids.every(isIntegerId)) return 1n;
  const first = BigInt(ids[0]);
  return ids.reduce((stride, id) => (stride === 1n ? 1n : greatestCommonDivisor(stride, BigInt(id) - first)), 0n);
}

/** It tries the usual numbers of partitions too, since a cluster that is even today may grow into a bad one. */
export function idWarning(ids: readonly string[], partitionCounts: readonly number[]): string | undefined {
  const stride = strideOf(ids);
  const overfull = [...new Set([...partitionCounts, ...USUAL_COUNTS])]
    .map((count) => ({ count, largest: largestPartition(ids, count) }))
    .find(({ count, largest }) => {
      const even = ids.length / count;
      const isBeyondChance = largest > even + OVERFULL.deviations * Math.sqrt(even) && even >= LEAST_IDS / 4;
      const isStrided = greatestCommonDivisor(stride, BigInt(count)) > 1n;
      return largest > even * OVERFULL.factor && (isBeyondChance || isStrided);
    });
  if (!overfull && stride === 1n) return undefined;
  const effect = overfull
    ? `of ${overfull.count} partitions, one would hold ${percent(overfull.largest / ids.length)} of the documents`
    : `any number of partitions that shares a factor with ${stride} leaves some empty`;
  return `The ids defeat mod: ${patternOf(ids, stride)}, so ${effect}. Create the collection with "partitioning": "hash".`;
}

function largestPartition(ids: readonly string[], count: number): number {
  const sizes = new Array<number>(count).fill(0);
  for (const id of ids) sizes[partitionOf(id, count, "mod")]++;
  return Math.max(...sizes);
}

function patternOf(ids: readonly string[], stride: bigint): string {
  if (stride === 1n)
    return "some remainders are far commoner than others, as with timestamps whose low bits are mostly zero";
  const isMultiple = BigInt(ids[0]) % stride === 0n;
  if (stride === 2n) return `they are all ${isMultiple ? "even" : "odd"}`;
  const bits = (stride & -stride).toString(2).length - 1;
  const lowBits = bits > 1 ? ` (their low ${formatCount(bits, "bit")} are ${isMultiple ? "zero" : "the same"})` : "";
  return `they ${isMultiple ? "are all" : "differ only by"} multiples of ${stride.toLocaleString("en-US")}${lowBits}`;
}
