import { drawQueries } from "../corpus/queries.ts";
import { HTTP } from "../engines/concord.ts";
import { format, table } from "../report/markdown.ts";
import { median } from "../statistics.ts";
import { atMost } from "../targets.ts";
import { plainSearch } from "../workloads/plain-searches.ts";
import { withDocuments } from "../workloads/searches.ts";
import { checkAnswer } from "../workloads/workload.ts";
import type { Part } from "./part.ts";

const RESTARTS = 5;
const MAX_SECONDS = 2;

export const restart: Part = {
  name: "restart",
  usesServers: true,
  async run(stage) {
    const concord = await stage.concord();
    await concord.useSynonyms(false);
    const untilReady: number[] = [];
    const untilAnswer: number[] = [];
    for (const query of drawQueries(stage.corpus, `${stage.options.seed} restart`, RESTARTS, ["or"])) {
      const question = withDocuments(plainSearch(query));
      await concord.restart();
      untilReady.push(concord.server.ageSeconds);
      const answer = await concord.search(question.concord);
      untilAnswer.push(concord.server.ageSeconds);
      checkAnswer(HTTP, question, answer, stage.reference);
    }
    const row = (name: string, seconds: number[]) => [
      name,
      format(median(seconds), 2),
      format(Math.max(...seconds), 2),
    ];
    const header = ["Seconds from starting `concord serve`", `Median of ${RESTARTS}`, "Slowest"];
    return {
      sections: { Restart: table(header, [row("Listening", untilReady), row("First answer", untilAnswer)]) },
      verdicts: atMost("Restart to first answer, s", median(untilAnswer), MAX_SECONDS),
    };
  },
};
