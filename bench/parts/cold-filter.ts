import { drawQueries } from "../corpus/queries.ts";
import { HTTP } from "../engines/concord.ts";
import { format, table } from "../report/markdown.ts";
import { sum } from "../statistics.ts";
import { plainSearch } from "../workloads/plain-searches.ts";
import { idsOnly } from "../workloads/searches.ts";
import { checkAnswer } from "../workloads/workload.ts";
import type { Part } from "./part.ts";

const STRATEGY = "skip-by-metadata";
const QUERIES = 3;

/** What the backends read for their very first search, with the strategy and without it. */
export const coldFilter: Part = {
  name: "cold-filter",
  usesServers: true,
  async run(stage) {
    const concord = await stage.concord();
    await concord.useSynonyms(false);
    const rows: string[][] = [];
    for (const query of drawQueries(stage.corpus, `${stage.options.seed} cold`, QUERIES, ["filtered"])) {
      const bytesRead = async (disable: string[]) => {
        const question = idsOnly(plainSearch(query), { concord: { explain: true, disable } });
        await concord.restart();
        const answer = await concord.search(question.concord);
        checkAnswer(HTTP, question, answer, stage.reference);
        if (!answer.explain) throw new Error("Concord did not explain its search");
        return sum(answer.explain.partitions.map((partition) => partition.bytesRead));
      };
      const [bytesWith, bytesWithout] = [await bytesRead([]), await bytesRead([STRATEGY])];
      const figures = [format(bytesWith, 0), format(bytesWithout, 0), format(bytesWith / bytesWithout, 2)];
      rows.push([query.text, query.month.from.slice(0, 7), ...figures]);
    }
    const header = ["Words", "Month", `With ${STRATEGY}`, "Without", "Ratio"];
    return { sections: { "Bytes read with a one-month filter, just after a restart": table(header, rows) } };
  },
};
