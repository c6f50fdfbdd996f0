/** The figures of one layout at one number of partitions. */
import { sum } from "../evaluation/statistics.ts";
import type { Archive } from "./archive.ts";
import type { Reference, Run } from "./measure.ts";
import type { PartitionTrace } from "./probed-cluster.ts";
import { type Drift, driftOf, meanDrift, worstOf } from "./ranking-drift.ts";
import { imbalance, type WorkFigures, workByPartition, workFigures, workOf } from "./work.ts";

const WORST_QUERIES = 3;

/** With the cluster's statistics, and with each partition's own. */
export interface ByStatistics {
  readonly global: number;
  readonly local: number;
}

export interface PartitionResult {
  readonly documents: number;
  readonly bytes: number;
  readonly postingsOpened: number;
  readonly postings: number;
  readonly blocks: number;
  readonly work: number;
}

/** The queries that filter on the same fields. */
export interface QueryGroup {
  readonly filteredOn: readonly string[];
  /** Places among the queries. */
  readonly queries: readonly number[];
}

export interface LayoutResult extends WorkFigures, Record<keyof Drift, ByStatistics> {
  readonly by: string;
  readonly partitions: number;
  readonly imbalance: Record<"documents" | "bytes" | "work", number>;
  readonly byPartition: readonly PartitionResult[];
  readonly byFilter: readonly (WorkFigures & Pick<QueryGroup, "filteredOn">)[];
  /** For each query, each partition's work. */
  readonly byQuery: readonly (readonly number[])[];
  readonly worst: readonly WorstQuery[];
}

export interface WorstQuery extends Omit<Drift, "identical"> {
  readonly query: number;
  /** The ids of the top ten. */
  readonly oneIndex: readonly string[];
  readonly local: readonly string[];
}

export function groupsOf({ traces }: Reference): QueryGroup[] {
  const groups = new Map<string, { filteredOn: string[]; queries: number[] }>();
  for (const [query, { filtered }] of traces.entries()) {
    const filteredOn = [...filtered].sort();
    const key = JSON.stringify(filteredOn);
    if (!groups.get(key)?.queries.push(query)) groups.set(key, { filteredOn, queries: [query] });
  }
  return [...groups.values()].sort((left, right) => left.filteredOn.length - right.filteredOn.length);
}

export function resultOf(
  run: Run,
  archive: Archive,
  reference: Reference,
  groups: readonly QueryGroup[],
): LayoutResult {
  const { layout, partitions, traces, tops } = run;
  const [global, local] = [tops.global, tops.local].map((all) =>
    all.map((top, at) => driftOf(top, reference.tops[at])),
  );
  const both = (measure: keyof Drift) => ({ global: meanDrift(global, measure), local: meanDrift(local, measure) });
  const byPartition = partitionResults(run, archive);
  const imbalanceOf = (key: keyof PartitionResult) => imbalance(byPartition.map((partition) => partition[key]));
  return {
    by: layout.by,
    partitions,
    ...workFigures(traces, reference.traces),
    identical: both("identical"),
    overlap: both("overlap"),
    correlation: both("correlation"),
    imbalance: { documents: imbalanceOf("documents"), bytes: imbalanceOf("bytes"), work: imbalanceOf("work") },
    byPartition,
    byFilter: groups.map(({ filteredOn, queries }) => ({
      filteredOn,
      ...workFigures(
        queries.map((at) => traces[at]),
        queries.map((at) => reference.traces[at]),
      ),
    })),
    byQuery: traces.map(workByPartition),
    worst: worstOf(local, WORST_QUERIES).map((query) => {
      const { overlap, correlation } = local[query];
      return { query, overlap, correlation, oneIndex: reference.tops[query], local: tops.local[query] };
    }),
  };
}

function partitionResults({ partitions, placement, traces }: Run, archive: Archive): PartitionResult[] {
  const results = Array.from({ length: partitions }, (_, partition) => {
    const own = traces.map((trace) => trace.partitions[partition]);
    const total = (key: keyof PartitionTrace) => sum(own.map((trace) => trace[key]));
    const counts = { postingsOpened: total("postingsOpened"), postings: total("postings"), blocks: total("blocks") };
    return { documents: 0, bytes: 0, ...counts, work: sum(own.map(workOf)) };
  });
  for (const [at, { json }] of archive.documents.entries()) {
    results[placement[at]].documents++;
    results[placement[at]].bytes += json.length;
  }
  return results;
}
