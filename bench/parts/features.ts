import { type Contender, overHttp } from "../engines/engine.ts";
import { CLIENTS } from "../load.ts";
import { progress } from "../progress.ts";
import { format, list, paragraphs, table } from "../report/markdown.ts";
import { figureCells } from "../report/tables.ts";
import { SearchTrial } from "../search-trial.ts";
import type { Stage } from "../stage.ts";
import { atLeast, atMost, type Verdict } from "../targets.ts";
import { warmUpFeature } from "../warm-up.ts";
import type { WorkloadResult } from "../workload-result.ts";
import { MIXED } from "../workloads/ranking.ts";
import type { Workload } from "../workloads/workload.ts";
import type { Part } from "./part.ts";

/** A feature gets as many queries as the slower engine answers in this time, within bounds. */
const FEATURE_SECONDS = 0.35;
const MIN_FEATURE_QUERIES = 2 * CLIENTS;
/** The lines on which Concord may not be the slower. */
const WITH_TARGETS = [
  "count",
  "keyword-facet",
  "range-facet",
  "date-histogram",
  "prefix",
  "fuzzy",
  "sort-by-date",
  "collapse",
  "top-1000",
  "deep-cursor",
  "highlights",
];

export const features: Part = {
  name: "features",
  usesServers: true,
  async run(stage) {
    const engines = (await stage.engines()).map((engine) => overHttp(engine));
    const trial = new SearchTrial(this.name, stage, engines);
    // The features' own warm-ups are too short for the code that all searches share.
    await trial.warmUp([MIXED]);
    const lines = [];
    for (const workload of stage.options.features) {
      lines.push({ workload, perKind: await warmUpAndSize(workload, engines, trial, stage) });
    }
    const results = await trial.time(lines);
    return {
      sections: { "Features, over HTTP": paragraphs(await trial.describe(), describe(results)) },
      verdicts: [...results.flatMap(judge), ...trial.judgeAgreement()],
    };
  },
};

/** Gives the number of queries for a pass. */
async function warmUpAndSize(
  workload: Workload,
  engines: readonly Contender[],
  { draw }: SearchTrial,
  { options }: Stage,
): Promise<number> {
  progress(`Warming up ${workload.name}`);
  const rates: number[] = [];
  for (const engine of engines) {
    await engine.useSynonyms?.(workload.needsSynonyms ?? false);
    rates.push(await warmUpFeature(engine.routes[0], workload, options.warmUp, draw));
  }
  return Math.min(options.perKind, Math.max(MIN_FEATURE_QUERIES, Math.round(Math.min(...rates) * FEATURE_SECONDS)));
}

function describe(results: readonly WorkloadResult[]): string {
  const rows = results.map((result) => [
    result.workload.name,
    format(result.perKind, 0),
    ...figureCells(result, "requestsPerSecond"),
    ...figureCells(result, "meanMs"),
    format(result.agreement, 2),
  ]);
  const [{ peer }] = results;
  const columns = (unit: string) => (peer ? [`${peer}${unit}`, `Concord${unit}`, "Ratio"] : [`Concord${unit}`]);
  const notes = results.flatMap(({ workload: { name, peerDiffers } }) =>
    peer && peerDiffers ? `${name}: ${peerDiffers}` : [],
  );
  return paragraphs(
    `Requests/s with ${CLIENTS} clients, and mean latency with one. Slower lines get fewer queries in a pass.`,
    table(["Feature", "Queries", ...columns("/s"), ...columns(" ms"), "Agreement"], rows),
    ...(notes.length > 0 ? ["Agreement has no target where the engines mean different things:", list(notes)] : []),
  );
}

function judge(result: WorkloadResult): Verdict[] {
  const { name } = result.workload;
  if (!WITH_TARGETS.includes(name)) return [];
  return [
    ...atLeast(`Requests/s ratio, ${name}`, result.ratio("requestsPerSecond"), 1),
    ...atMost(`Mean latency ratio, ${name}`, result.ratio("meanMs"), 1),
  ];
}
