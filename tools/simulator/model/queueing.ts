/**
 * A cluster as queues. Brokers and backends each serve one thing at a time, in order of arrival. A search takes its
 * turn at a broker, then at one replica of every partition, and ends with the last of them.
 */
import { SeededRandom } from "../../evaluation/seeded-random.ts";
import { mean, quantile, sum } from "../../evaluation/statistics.ts";
import type { Costs } from "./costs.ts";
import type { Demand } from "./projection.ts";

const SEARCHES = 4000;
/** The first searches meet empty queues. */
const WARM_UP = 400;

export interface Deployment {
  readonly brokers: number;
  readonly replicas: number;
  /** One node of the busiest partition takes this many times as long. */
  readonly slowdown: number;
  /** When all share one machine, as under `concord serve`, its cores. Otherwise each has a core to itself. */
  readonly cores?: number;
}

export interface Saturation {
  /** Searches a second. */
  readonly rate: number;
  readonly bottleneck: "broker" | "partition" | "cores";
}

export interface Latency {
  readonly p50Ms: number;
  readonly p99Ms: number;
}

/** One search's needs, in microseconds. */
interface Service {
  readonly broker: number;
  readonly partitions: Float64Array;
  readonly allPartitions: number;
  readonly messages: number;
}

export class QueueingModel {
  readonly #services: readonly Service[];
  /** The mean time that a search needs of each partition. */
  readonly #loads: readonly number[];
  readonly #busiest: number;

  constructor(demands: readonly Demand[], costs: Costs) {
    this.#services = demands.map(({ work, calls }) => {
      const partitions = work.map((units, at) => units * costs.work + calls[at] * costs.backendCall);
      const allCalls = sum([...calls]);
      const broker = costs.search + allCalls * costs.brokerCall;
      // The client's own call travels too.
      return { broker, partitions, allPartitions: sum([...partitions]), messages: (allCalls + 1) * costs.message };
    });
    this.#loads = Array.from(demands[0].work, (_, at) => mean(this.#services.map(({ partitions }) => partitions[at])));
    this.#busiest = this.#loads.indexOf(Math.max(...this.#loads));
  }

  /** The rate at which something is busy all the time. */
  saturation({ brokers, replicas, slowdown, cores = Number.POSITIVE_INFINITY }: Deployment): Saturation {
    const broker = mean(this.#services.map((service) => service.broker));
    const limits: Saturation[] = [
      { bottleneck: "broker", rate: (1e6 * brokers) / broker },
      { bottleneck: "partition", rate: (1e6 * (replicas - 1 + 1 / slowdown)) / this.#loads[this.#busiest] },
      { bottleneck: "cores", rate: (1e6 * cores) / (broker + sum(this.#loads)) },
    ];
    return limits.reduce((lowest, limit) => (limit.rate < lowest.rate ? limit : lowest));
  }

  /** For searches that arrive at random at `rate` a second. Nothing, when the queues would grow without end. */
  latency(deployment: Deployment, rate: number, seed: number): Latency | undefined {
    if (rate >= this.saturation(deployment).rate) return undefined;
    const { brokers, replicas, cores = Number.POSITIVE_INFINITY } = deployment;
    const random = new SeededRandom(seed);
    // When each will have finished what it has been given. Nodes are listed partition by partition.
    const brokersFreeAt = new Float64Array(brokers);
    const nodesFreeAt = new Float64Array(this.#loads.length * replicas);
    let coresFreeAt = 0;
    let now = 0;
    const latencies = Array.from({ length: WARM_UP + SEARCHES }, (_, search) => {
      now += 1e6 * random.wait(rate);
      const service = random.pick(this.#services);
      const broker = search % brokers;
      brokersFreeAt[broker] = Math.max(now, brokersFreeAt[broker]) + service.broker;
      const answeredAt = this.#fanOut(service, brokersFreeAt[broker], nodesFreeAt, search, deployment);
      coresFreeAt = Math.max(now, coresFreeAt) + (service.broker + service.allPartitions) / cores;
      return (Math.max(answeredAt, coresFreeAt) + service.messages - now) / 1000;
    }).slice(WARM_UP);
    return { p50Ms: quantile(latencies, 0.5), p99Ms: quantile(latencies, 0.99) };
  }

  /** Each partition's share goes to the replica with the shortest queue, and in turn among idle ones. */
  #fanOut(
    { partitions }: Service,
    sentAt: number,
    freeAt: Float64Array,
    turn: number,
    { replicas, slowdown }: Deployment,
  ): number {
    const slowNode = this.#busiest * replicas;
    let last = sentAt;
    for (let partition = 0; partition < partitions.length; partition++) {
      let node = partition * replicas + (turn % replicas);
      for (let other = partition * replicas; other < (partition + 1) * replicas; other++) {
        if (freeAt[node] > sentAt && freeAt[other] < freeAt[node]) node = other;
      }
      freeAt[node] = Math.max(sentAt, freeAt[node]) + partitions[partition] * (node === slowNode ? slowdown : 1);
      last = Math.max(last, freeAt[node]);
    }
    return last;
  }
}
