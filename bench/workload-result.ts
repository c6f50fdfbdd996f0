import type { Timing } from "./load.ts";
import { mean, median, quantile, ratio } from "./statistics.ts";
import type { Workload } from "./workloads/workload.ts";

export type Figure = "requestsPerSecond" | "meanMs" | "p99Ms";

/** What the passes have measured of one line. */
export class WorkloadResult {
  /** One entry for each of the peer's answers that was judged. */
  readonly agreements: number[] = [];
  readonly #passes: { route: string; figure: Figure; value: number }[] = [];

  constructor(
    readonly workload: Workload,
    readonly perKind: number,
    /** The names of Concord's routes. */
    readonly routes: readonly string[],
    /** The name of the peer's route. */
    readonly peer: string | undefined,
  ) {}

  /** Undefined without a peer. */
  get agreement(): number | undefined {
    return this.agreements.length > 0 ? mean(this.agreements) : undefined;
  }

  /** One client measures latency, and more measure throughput. */
  addPass(route: string, clients: number, { seconds, latenciesMs }: Timing): void {
    const add = (figure: Figure, value: number) => this.#passes.push({ route, figure, value });
    if (clients > 1) add("requestsPerSecond", latenciesMs.length / seconds);
    else {
      add("meanMs", mean(latenciesMs));
      add("p99Ms", quantile(latenciesMs, 0.99));
    }
  }

  /** Undefined where it was not measured. */
  median(route: string | undefined, figure: Figure): number | undefined {
    const values = this.#passes.filter((pass) => pass.route === route && pass.figure === figure);
    return values.length > 0 ? median(values.map(({ value }) => value)) : undefined;
  }

  /** Concord's figure divided by the peer's. */
  ratio(figure: Figure, route = this.routes[0]): number | undefined {
    return ratio(this.median(route, figure), this.median(this.peer, figure));
  }
}
