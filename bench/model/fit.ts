import type { Costs } from "../../tools/simulator/model/costs.ts";
import type { Demand } from "../../tools/simulator/model/projection.ts";
import { type Deployment, QueueingModel } from "../../tools/simulator/model/queueing.ts";
import { mean, sum } from "../statistics.ts";
import type { Observation } from "./real-cluster.ts";

/** A real cluster, and what the simulator says is asked of it. */
export interface Trial {
  readonly name: string;
  readonly demands: readonly Demand[];
  readonly observed: Observation;
}

/** Each cost is the slope of the time that it explains, by least squares. */
export function fitCosts(trials: readonly Trial[], deployment: Deployment): Costs {
  const perSearch = (key: keyof Demand) => trials.map(({ demands }) => mean(demands.map((it) => sum([...it[key]]))));
  const spent = (key: "broker" | "backends") => trials.map(({ observed }) => observed.microseconds[key]);
  const calls = perSearch("calls");
  const [search, brokerCall] = leastSquares(
    calls.map(() => 1),
    calls,
    spent("broker"),
  );
  const [backendCall, work] = leastSquares(calls, perSearch("work"), spent("backends"));
  const busy = { search, brokerCall, backendCall, work, message: 0 };

  // Whatever processor time leaves unexplained of the median at light load is put down to messages.
  const waits = trials.map(
    ({
      demands,
      observed: {
        latencies: [light],
      },
    }) => {
      const modelled = new QueueingModel(demands, busy).latency(deployment, light.rate, 1);
      return 1000 * (light.p50Ms - (modelled?.p50Ms ?? 0));
    },
  );
  const messages = calls.map((count) => count + 1);
  return { ...busy, message: Math.max(0, dot(messages, waits) / dot(messages, messages)) };
}

/** The weights of two causes. Noise can make one negative, and it is then left out. */
function leastSquares(first: number[], second: number[], effect: number[]): [number, number] {
  const [firsts, both, seconds] = [dot(first, first), dot(first, second), dot(second, second)];
  const [ofFirst, ofSecond] = [dot(first, effect), dot(second, effect)];
  const determinant = firsts * seconds - both * both;
  const weights: [number, number] = [
    (ofFirst * seconds - ofSecond * both) / determinant,
    (ofSecond * firsts - ofFirst * both) / determinant,
  ];
  if (weights[0] < 0) return [0, ofSecond / seconds];
  return weights[1] < 0 ? [ofFirst / firsts, 0] : weights;
}

function dot(left: readonly number[], right: readonly number[]): number {
  return sum(left.map((value, at) => value * right[at]));
}
