import { using } from "../child-process.ts";
import { openInProcess } from "../engines/in-process.ts";
import { openLucene } from "../engines/lucene.ts";
import { paragraphs } from "../report/markdown.ts";
import { figureTable } from "../report/tables.ts";
import { SearchTrial } from "../search-trial.ts";
import { geometricMean } from "../statistics.ts";
import { atLeast, atMost } from "../targets.ts";
import { EACH_KIND, webIfGiven } from "../workloads/ranking.ts";
import { needsPeer, type Part } from "./part.ts";

const MIN_SPEED_RATIO = 1.5;

export const lucene: Part = {
  name: "lucene",
  objection: needsPeer,
  run: (stage) =>
    using([() => openInProcess(stage), () => openLucene(stage)], async (contenders) => {
      const trial = new SearchTrial("lucene", stage, contenders, [1]);
      const results = await trial.run([...EACH_KIND, ...webIfGiven(stage.options)]);
      const timeRatios = results.flatMap((result) => result.ratio("meanMs") ?? []);
      return {
        sections: {
          "Lucene: mean ms, one thread": paragraphs(await trial.describe(), figureTable(results, "meanMs")),
        },
        verdicts: [
          ...results.flatMap((result) =>
            atMost(`Time ratio to Lucene, ${result.workload.name}`, result.ratio("meanMs"), 1),
          ),
          ...atLeast("Times as fast as Lucene, geometric mean", 1 / geometricMean(timeRatios), MIN_SPEED_RATIO),
          ...trial.judgeAgreement(),
        ],
      };
    }),
};
