import { GRPC, HTTP } from "../engines/concord.ts";
import { FIGURE_NAMES, FIGURES, figureTable } from "../report/tables.ts";
import { SearchTrial } from "../search-trial.ts";
import { atLeast, atMost, below, type Verdict } from "../targets.ts";
import type { WorkloadResult } from "../workload-result.ts";
import { MIXED } from "../workloads/ranking.ts";
import type { Part } from "./part.ts";

const MIN_THROUGHPUT_RATIOS = { [HTTP]: 3, [GRPC]: 4 };
const MAX_LATENCY_RATIO = 0.5;
/** The first step towards those, for `mixed` over HTTP. */
const BASELINE = { throughputRatio: 2, latencyRatio: 1 };

export const ranking: Part = {
  name: "ranking",
  usesServers: true,
  async run(stage) {
    const trial = new SearchTrial(this.name, stage, await stage.engines());
    const results = await trial.run(stage.options.ranking);
    const tables = FIGURE_NAMES.map((figure) => [FIGURES[figure].title, figureTable(results, figure)]);
    return {
      sections: { Ranking: await trial.describe(), ...Object.fromEntries(tables) },
      verdicts: [
        ...results.filter(({ workload }) => workload === MIXED).flatMap(judgeBaseline),
        ...results.filter(({ workload }) => workload.hasTargets).flatMap(judge),
        ...trial.judgeAgreement(),
      ],
    };
  },
};

function judgeBaseline(result: WorkloadResult): Verdict[] {
  const line = `${result.workload.name}, ${HTTP}`;
  return [
    ...atLeast(`Baseline: requests/s ratio, ${line}`, result.ratio("requestsPerSecond"), BASELINE.throughputRatio),
    ...below(`Baseline: mean latency ratio, ${line}`, result.ratio("meanMs"), BASELINE.latencyRatio),
  ];
}

function judge(result: WorkloadResult): Verdict[] {
  return Object.entries(MIN_THROUGHPUT_RATIOS).flatMap(([route, minThroughputRatio]) => {
    const line = `${result.workload.name}, ${route}`;
    return [
      ...atLeast(`Requests/s ratio, ${line}`, result.ratio("requestsPerSecond", route), minThroughputRatio),
      ...atMost(`Mean latency ratio, ${line}`, result.ratio("meanMs", route), MAX_LATENCY_RATIO),
      ...atMost(`p99 latency ratio, ${line}`, result.ratio("p99Ms", route), MAX_LATENCY_RATIO),
    ];
  });
}
