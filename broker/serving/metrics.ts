/** Prometheus's view of a broker. No label holds anything that a caller chose, so the series are bounded. */
import { AggregatorRegistry, collectDefaultMetrics, Registry } from "prom-client";
import type { PartitionStatus } from "../../core/api.ts";
import type { Serving } from "./serving.ts";
import { BUCKETS_MS, type Tally } from "./tally.ts";

interface Sample {
  readonly value: number;
  readonly labels: Record<string, string | number>;
  readonly metricName?: string;
}

const DURATION = "call_duration_seconds";

const processMetrics = new Registry();
collectDefaultMetrics({ register: processMetrics });

export async function renderMetrics({ broker, gate, turns }: Serving): Promise<string> {
  const { partitions, activity } = await broker.status();
  const tallies = [...gate.tallies];
  const calls = tallies.flatMap(([operation, { byCode }]) =>
    Array.from(byCode, ([code, value]) => ({ labels: { operation, code }, value })),
  );
  const only = (value: number) => [{ labels: {}, value }];
  const queued = (key: "calls" | "bytes") =>
    Object.entries(gate.queue.held).map(([kind, held]) => ({ labels: { kind }, value: held[key] }));
  const each = (key: keyof PartitionStatus, among = partitions.filter(({ up }) => up)) =>
    among.map((status) => ({ labels: { partition: status.partition }, value: Number(status[key]) }));
  const replicasUp = partitions.flatMap(({ partition, replicas }) =>
    replicas ? { labels: { partition }, value: replicas.filter(({ up }) => up).length } : [],
  );

  const own = [
    metric("counter", "calls_total", "Calls that have ended, by their outcome.", calls),
    metric("histogram", DURATION, "How long the calls that succeeded took.", tallies.flatMap(durations)),
    metric("counter", "documents_written_total", "Documents in acknowledged batches.", only(activity.documentsWritten)),
    metric("gauge", "queue_calls", "Calls that are held, running or waiting.", queued("calls")),
    metric("gauge", "queue_bytes", "The size of those calls' requests.", queued("bytes")),
    metric("gauge", "searches_waiting", "Searches that are waiting for their turn.", only(turns.waiting)),
    metric("gauge", "partition_up", "Whether a partition answers.", each("up", partitions)),
    metric("gauge", "partition_replicas_up", "A partition's replicas that answer searches.", replicasUp),
    metric("gauge", "partition_documents", "A partition's live documents.", each("documents")),
    metric("gauge", "partition_segments", "A partition's segments.", each("segments")),
    metric("gauge", "partition_disk_bytes", "The size of a partition's files.", each("diskBytes")),
  ];
  // This is prom-client's way in for values that were counted elsewhere.
  return Registry.merge([AggregatorRegistry.aggregate([own]), processMetrics]).metrics();
}

function metric(type: string, name: string, help: string, values: readonly Sample[]): object {
  return { name: `concord_${name}`, type, help, values, aggregator: "first" };
}

function durations([operation, { byBucket, totalMs }]: [string, Tally]): Sample[] {
  const sample = (suffix: string, value: number, labels = {}) => ({
    metricName: `concord_${DURATION}_${suffix}`,
    labels: { operation, ...labels },
    value,
  });
  let count = 0;
  const buckets = BUCKETS_MS.map((bound, at) => {
    count += byBucket[at];
    return sample("bucket", count, { le: Number.isFinite(bound) ? bound / 1000 : "+Inf" });
  });
  return [...buckets, sample("sum", totalMs / 1000), sample("count", count)];
}
