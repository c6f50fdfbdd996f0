/** The parts that set Concord beside OpenSearch on documents of their own. */
import { using } from "../child-process.ts";
import { type Corpus, convertCorpus, openCorpus } from "../corpus/corpus.ts";
import { overHttp } from "../engines/engine.ts";
import type { Options } from "../options.ts";
import { format, paragraphs } from "../report/markdown.ts";
import { indexTable, workloadTable } from "../report/tables.ts";
import { SearchTrial } from "../search-trial.ts";
import { Stage } from "../stage.ts";
import { HIGHLIGHTS } from "../workloads/presenting.ts";
import { MIXED, MIXED_WITH_DOCUMENTS } from "../workloads/ranking.ts";
import type { Workload } from "../workloads/workload.ts";
import type { Part, PartReport } from "./part.ts";

const SMALL_CORPUS = 10_000;

export const smallCorpus: Part = {
  name: "small-corpus",
  async run({ options, corpus }) {
    const small = await openCorpus(options.cache, Math.min(SMALL_CORPUS, corpus.size));
    return compare(this.name, options, small, [MIXED, MIXED_WITH_DOCUMENTS]);
  },
};

export const longDocuments: Part = {
  name: "long-documents",
  objection: (options) => (options.longDocuments === undefined ? "needs --long-documents" : undefined),
  run({ options }) {
    const corpus = convertCorpus(options.cache, options.longDocuments as string);
    return compare(this.name, options, corpus, [MIXED, MIXED_WITH_DOCUMENTS, HIGHLIGHTS]);
  },
};

function compare(name: string, options: Options, corpus: Corpus, workloads: readonly Workload[]): Promise<PartReport> {
  return using([() => new Stage(options, corpus)], async ([stage]) => {
    const engines = await stage.engines();
    const trial = new SearchTrial(
      name,
      stage,
      engines.map((engine) => overHttp(engine)),
    );
    const results = await trial.run(workloads);
    const title = `${format(corpus.size, 0)} documents of ${format(corpus.meanBytes, 0)} bytes on average`;
    return {
      sections: {
        [title]: paragraphs(await trial.describe(), workloadTable(results), indexTable(engines, stage.indexes)),
      },
      verdicts: trial.judgeAgreement(),
    };
  });
}
