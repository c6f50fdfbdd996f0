/** From the backends' counters to the figures that compare layouts. */
import { sum } from "../evaluation/statistics.ts";
import type { PartitionTrace, Trace } from "./probed-cluster.ts";

/** A block is read as a mask of this many words, and each counts like one posting. */
const WORK_PER_BLOCK = 32;

export interface WorkRatios {
  /** Total work, over the sum of each query's busiest partition's work. */
  readonly speedup: number;
  /** One index's work, over that same sum. It is lower than `speedup` by the work that partitioning adds. */
  readonly gain: number;
  /** Total work, over one index's. */
  readonly totalWork: number;
}

export interface WorkFigures extends WorkRatios {
  /** The mean share of the partitions that did nothing for a query that some partition worked on. */
  readonly idle: number;
  /** Decoding divides almost perfectly among partitions, so a cluster that has its lists cached gains less. */
  readonly cached: WorkRatios;
}

/** Each list is decoded, and then some of its postings and blocks are examined. */
export function workOf(trace: PartitionTrace): number {
  return trace.postingsOpened + cachedWorkOf(trace);
}

/** What is left once the lists are in the cache. */
export function cachedWorkOf({ postings, blocks }: PartitionTrace): number {
  return postings + WORK_PER_BLOCK * blocks;
}

export function workByPartition({ partitions }: Trace): number[] {
  return partitions.map(workOf);
}

export function totalWorkOf(traces: readonly Trace[]): number {
  return sum(traces.flatMap(workByPartition));
}

/** `traces` and `oneIndex` are of the same queries. */
export function workFigures(traces: readonly Trace[], oneIndex: readonly Trace[]): WorkFigures {
  const rows = traces.map(workByPartition).filter((row) => row.some((work) => work > 0));
  const idleShares = rows.map((row) => row.filter((work) => work === 0).length / row.length);
  return {
    ...ratiosOf(traces, oneIndex, workOf),
    idle: sum(idleShares) / (rows.length || 1),
    cached: ratiosOf(traces, oneIndex, cachedWorkOf),
  };
}

function ratiosOf(traces: readonly Trace[], oneIndex: readonly Trace[], measure: typeof workOf): WorkRatios {
  const [rows, oneIndexRows] = [traces, oneIndex].map((all) => all.map(({ partitions }) => partitions.map(measure)));
  const [total, reference] = [sum(rows.map(sum)), sum(oneIndexRows.map(sum))];
  const busiest = sum(rows.map((row) => Math.max(...row)));
  // With no work to share out, partitions neither help nor hurt.
  const over = (dividend: number, divisor: number) => (divisor === 0 ? 1 : dividend / divisor);
  return { speedup: over(total, busiest), gain: over(reference, busiest), totalWork: over(total, reference) };
}

/** The greatest over the mean: 1 is even, and the number of partitions is everything in one. */
export function imbalance(amounts: readonly number[]): number {
  return sum(amounts) === 0 ? 1 : (Math.max(...amounts) * amounts.length) / sum(amounts);
}
