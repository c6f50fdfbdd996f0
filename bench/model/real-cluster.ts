/** What `concord serve` does with a workload, over gRPC. */
import { setTimeout as sleep } from "node:timers/promises";
import { bulkLoad, ConcordClient, type SearchRequest } from "../../client/index.ts";
import { SeededRandom } from "../../tools/evaluation/seeded-random.ts";
import type { ArchivedDocument } from "../../tools/simulator/archive.ts";
import type { Latency } from "../../tools/simulator/model/queueing.ts";
import { type Concord, SCHEMA } from "../engines/concord.ts";
import { COLLECTION } from "../engines/engine.ts";
import { runClients } from "../load.ts";
import { cpuSeconds, serverCpuSeconds, untilQuiet } from "../resource-usage.ts";
import { quantile } from "../statistics.ts";

const SATURATING_CLIENTS = 64;
/** Latency is taken at these shares of the saturation rate. */
const LOADS = [0.1, 0.5];

export interface Observation {
  readonly saturationRate: number;
  /** The processor time that one search takes at saturation. */
  readonly microseconds: Record<"broker" | "backends" | "client", number>;
  readonly latencies: readonly (Latency & { readonly rate: number })[];
}

type Search = (index: number) => Promise<unknown>;

/** Each stage lasts `seconds`, and warming up three times as long. */
export async function observe(
  concord: Concord,
  documents: Iterable<ArchivedDocument>,
  requests: readonly SearchRequest[],
  seconds: number,
): Promise<Observation> {
  const client = new ConcordClient(concord.broker);
  try {
    await client.json.putCollection(COLLECTION, SCHEMA);
    await bulkLoad(client.json, COLLECTION, [documents]);
    await concord.settle();
    const search: Search = (index) => client.json.search(COLLECTION, requests[index % requests.length]);
    await saturate(concord, search, 3 * seconds);
    await untilQuiet([concord]);
    const saturated = await saturate(concord, search, seconds);
    const latencies = [];
    for (const load of LOADS) latencies.push(await arriveAtRandom(search, load * saturated.saturationRate, seconds));
    return { ...saturated, latencies };
  } finally {
    client.close();
  }
}

async function saturate(concord: Concord, search: Search, seconds: number): Promise<Omit<Observation, "latencies">> {
  const spent = () => {
    const { user, system } = process.cpuUsage();
    const broker = serverCpuSeconds(concord) * 1e6;
    return { broker, backends: cpuSeconds([concord]) * 1e6 - broker, client: user + system };
  };
  const [before, start] = [spent(), performance.now()];
  let searches = 0;
  await runClients(Array.from({ length: SATURATING_CLIENTS }), SATURATING_CLIENTS, async () => {
    while (performance.now() - start < seconds * 1000) await search(searches++);
  });
  const saturationRate = (searches * 1000) / (performance.now() - start);
  const after = spent();
  const each = (key: keyof typeof after) => (after[key] - before[key]) / searches;
  return {
    saturationRate,
    microseconds: { broker: each("broker"), backends: each("backends"), client: each("client") },
  };
}

/** An open loop: a search is sent when it is due, to the millisecond, however many are unanswered. */
async function arriveAtRandom(search: Search, rate: number, seconds: number): Promise<Latency & { rate: number }> {
  const random = new SeededRandom(1);
  const answers: Promise<number>[] = [];
  const start = performance.now();
  for (let due = start; due < start + seconds * 1000; due += 1000 * random.wait(rate)) {
    if (due > performance.now()) await sleep(due - performance.now());
    const sent = performance.now();
    answers.push(search(answers.length).then(() => performance.now() - sent));
  }
  const latencies = await Promise.all(answers);
  return { rate, p50Ms: quantile(latencies, 0.5), p99Ms: quantile(latencies, 0.99) };
}
