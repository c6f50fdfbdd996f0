import { resolve } from "node:path";
import type { SearchRequest } from "../../../core/api.ts";
import { invalid } from "../../../core/errors.ts";
import { type Evaluation, evaluate } from "../../evaluation/evaluate.ts";
import { readJudgements } from "../../evaluation/judgements-file.ts";
import { RunFile } from "../../evaluation/run-file.ts";
import { readTopics } from "../../evaluation/topics-file.ts";
import { connectBroker } from "../../program/connect-broker.ts";
import type { CollectionFlags } from "../../program/flags.ts";
import { Progress } from "../../program/progress.ts";
import { formatCount, print, table, warn } from "../../program/terminal.ts";

interface EvalFlags extends CollectionFlags {
  readonly queries: string;
  readonly judgements: string;
  readonly run?: string;
  readonly limit: number;
}

export async function run(request: SearchRequest, flags: EvalFlags): Promise<void> {
  const { collection, limit, run: runPath } = flags;
  if (runPath && [flags.queries, flags.judgements].some((input) => resolve(input) === resolve(runPath))) {
    throw invalid(`--run names the file to write, and would replace ${runPath}`);
  }
  const topics = await readTopics(flags.queries);
  const judgements = await readJudgements(flags.judgements);
  const broker = connectBroker(flags);
  const runFile = runPath === undefined ? undefined : new RunFile(runPath);
  const progress = new Progress();
  let searched = 0;
  const result = await evaluate(topics, judgements, {
    request: { ...request, limit },
    search: (request) => broker.search(collection, request),
    onRanked: async (id, hits) => {
      progress.update(`searching: query ${formatCount(++searched)}`);
      await runFile?.add(id, hits);
    },
  }).finally(() => {
    progress.clear();
    return runFile?.close();
  });

  warn(...warningsAbout(result, flags));
  if (flags.json) return print(JSON.stringify({ collection, ...result }));
  const means = Object.entries(result.metrics).map(([name, value]) => [name, value.toFixed(4)]);
  print(...table([["queries", formatCount(result.queries)], ...means]));
}

function warningsAbout({ unjudgedQueries, missingQueries, judgedHits }: Evaluation, flags: EvalFlags): string[] {
  return [
    unjudgedQueries > 0 && `queries left out for having no judgements: ${formatCount(unjudgedQueries)}`,
    missingQueries > 0 && `judged queries left out for not being in ${flags.queries}: ${formatCount(missingQueries)}`,
    judgedHits === 0 && `no hit is judged; check that the ids in ${flags.judgements} are the documents' ids`,
  ].flatMap((warning) => (warning ? `warning: ${warning}` : []));
}
