/** The parts that put one search at a time to a search library. */
import { using } from "../child-process.ts";
import { termsFile } from "../corpus/terms-file.ts";
import { GRPC } from "../engines/concord.ts";
import type { Contender } from "../engines/engine.ts";
import { openInProcess } from "../engines/in-process.ts";
import { openLucene } from "../engines/lucene.ts";
import { nodeProgram, SearchProgram } from "../engines/search-program.ts";
import { withXapian } from "../engines/xapian.ts";
import { paragraphs } from "../report/markdown.ts";
import { figureTable } from "../report/tables.ts";
import { SearchTrial } from "../search-trial.ts";
import type { Stage } from "../stage.ts";
import { geometricMean } from "../statistics.ts";
import { atLeast, atMost, type Verdict } from "../targets.ts";
import type { WorkloadResult } from "../workload-result.ts";
import { EACH_KIND, MIXED, webIfGiven } from "../workloads/ranking.ts";
import type { Workload } from "../workloads/workload.ts";
import { needsPeer, type Part, type PartReport } from "./part.ts";

const MIN_LUCENE_SPEED_RATIO = 1.5;
const MAX_XAPIAN_LATENCY_RATIO = 0.25;
/** Its `Index` has no positions and no filters. */
const FLEXSEARCH_KINDS = ["term", "or", "and", "long"];
const FLEXSEARCH_HEAP_MB = 8192;
/** It is so slow on common words that it gets a share of the others' queries, which still warms its few loops. */
const FLEXSEARCH_SHARES = { warmUp: 0.01, perKind: 0.1 };

export const lucene: Part = {
  name: "lucene",
  objection: needsPeer,
  run: (stage) =>
    using([() => openInProcess(stage), () => openLucene(stage)], (contenders) =>
      compare("Lucene, one thread", stage, contenders, [...EACH_KIND, ...webIfGiven(stage.options)], judgeByLucene),
    ),
};

export const xapian: Part = {
  name: "xapian",
  usesServers: true,
  objection: needsPeer,
  async run(stage) {
    const concord = await stage.concord();
    const workloads = [MIXED, ...EACH_KIND, ...webIfGiven(stage.options)];
    return withXapian(stage, (peer) =>
      compare("Xapian, three remote backends", stage, [concord, peer], workloads, judgeByXapian),
    );
  },
};

export const flexSearch: Part = {
  name: "flexsearch",
  objection: needsPeer,
  async run(stage) {
    const command = [
      ...nodeProgram("flexsearch", `--max-old-space-size=${FLEXSEARCH_HEAP_MB}`),
      (await termsFile(stage)).path,
    ];
    const traits = { ranksOtherwise: true, warmUpShare: FLEXSEARCH_SHARES.warmUp };
    const workloads = EACH_KIND.filter(({ name }) => FLEXSEARCH_KINDS.includes(name));
    const perKind = Math.ceil(stage.options.perKind * FLEXSEARCH_SHARES.perKind);
    return using([() => openInProcess(stage), () => SearchProgram.start("FlexSearch", command, traits)], (contenders) =>
      compare("FlexSearch, one thread", stage, contenders, workloads, () => [], perKind),
    );
  },
};

async function compare(
  title: string,
  stage: Stage,
  contenders: readonly Contender[],
  workloads: readonly Workload[],
  judge: (results: readonly WorkloadResult[]) => Verdict[],
  perKind?: number,
): Promise<PartReport> {
  const trial = new SearchTrial(contenders[1].name, stage, contenders, [1]);
  const results = await trial.run(workloads, perKind);
  return {
    sections: { [`${title}: mean ms`]: paragraphs(await trial.describe(), figureTable(results, "meanMs")) },
    verdicts: [...judge(results), ...trial.judgeAgreement()],
  };
}

function judgeByLucene(results: readonly WorkloadResult[]): Verdict[] {
  const timeRatios = results.flatMap((result) => result.ratio("meanMs") ?? []);
  return [
    ...results.flatMap((result) => atMost(`Time ratio to Lucene, ${result.workload.name}`, result.ratio("meanMs"), 1)),
    ...atLeast("Times as fast as Lucene, geometric mean", 1 / geometricMean(timeRatios), MIN_LUCENE_SPEED_RATIO),
  ];
}

/** Each side through its own client. */
function judgeByXapian(results: readonly WorkloadResult[]): Verdict[] {
  return results
    .filter(({ workload }) => workload.hasTargets)
    .flatMap((result) =>
      atMost(
        `Mean latency ratio to Xapian, ${result.workload.name}`,
        result.ratio("meanMs", GRPC),
        MAX_XAPIAN_LATENCY_RATIO,
      ),
    );
}
