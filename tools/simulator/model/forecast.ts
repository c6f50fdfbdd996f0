import { evenSample } from "../even-sample.ts";
import type { Run } from "../measure.ts";
import type { Costs } from "./costs.ts";
import { project, type Scaling } from "./projection.ts";
import { type Deployment, QueueingModel, type Saturation } from "./queueing.ts";

/** The model holds every query's demand on every partition, so of a long log it takes this many. */
const MODELLED_QUERIES = 1000;

export const SCENARIOS = ["healthy", "slowNode", "replicas", "replicasAndSlowNode"] as const;
export type Scenario = (typeof SCENARIOS)[number];

export interface ModelOptions extends Deployment {
  readonly documents: number;
  readonly partitions: readonly number[];
  /** Searches a second. Without it, half of what the weakest cluster of each size can bear. */
  readonly rate?: number;
  readonly costs: Costs;
}

export interface Outlook {
  readonly saturationRate: number;
  readonly bottleneck: Saturation["bottleneck"];
  /** Null when the rate is past saturation. */
  readonly p50Ms: number | null;
  readonly p99Ms: number | null;
}

export interface Forecast extends Record<Scenario, Outlook> {
  readonly by: string;
  readonly partitions: number;
  readonly rate: number;
}

/** Each layout at each modelled size, from its largest run that is no larger. */
export function forecast(runs: readonly Run[], scaling: Scaling, options: ModelOptions, seed: number): Forecast[] {
  const { documents, brokers, replicas, slowdown, cores, costs } = options;
  const deployments: Record<Scenario, Deployment> = {
    healthy: { brokers, cores, replicas: 1, slowdown: 1 },
    slowNode: { brokers, cores, replicas: 1, slowdown },
    replicas: { brokers, cores, replicas, slowdown: 1 },
    replicasAndSlowNode: { brokers, cores, replicas, slowdown },
  };
  return options.partitions.flatMap((partitions) => {
    const closest = new Map(runs.filter((run) => run.partitions <= partitions).map((run) => [run.layout.by, run]));
    const models = Array.from(closest, ([by, run]) => {
      const demands = project(run, evenSample(run.traces, MODELLED_QUERIES), { documents, partitions }, scaling);
      return { by, model: new QueueingModel(demands, costs) };
    });
    // One rate for all, so that their latencies can be compared.
    const rate =
      options.rate ?? Math.min(...models.map(({ model }) => model.saturation(deployments.slowNode).rate)) / 2;
    return models.map(({ by, model }) => {
      const outlooks = SCENARIOS.map((scenario): [Scenario, Outlook] => {
        const { rate: saturationRate, bottleneck } = model.saturation(deployments[scenario]);
        const latency = model.latency(deployments[scenario], rate, seed) ?? { p50Ms: null, p99Ms: null };
        return [scenario, { saturationRate, bottleneck, ...latency }];
      });
      return { by, partitions, rate, ...(Object.fromEntries(outlooks) as Record<Scenario, Outlook>) };
    });
  });
}
