/** The parts that time a whole command, from its start to its exit. */
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Child } from "../child-process.ts";
import { Corpus, openCorpus } from "../corpus/corpus.ts";
import { drawQueries } from "../corpus/queries.ts";
import { CONCORD, SCHEMA } from "../engines/concord.ts";
import { COLLECTION, PARTITIONS } from "../engines/engine.ts";
import { emptyFolder } from "../folders.ts";
import { format, list, table } from "../report/markdown.ts";
import type { Stage } from "../stage.ts";
import { median } from "../statistics.ts";
import { plainSearch } from "../workloads/plain-searches.ts";
import { withDocuments } from "../workloads/searches.ts";
import { checkAnswer } from "../workloads/workload.ts";
import type { Part, PartReport } from "./part.ts";

const RUNS = 11;
/** Two sizes show how its time grows. */
const SIMULATED_DOCUMENTS = [25_000, 100_000];

export const commandLine: Part = {
  name: "cli",
  usesServers: true,
  run: (stage) =>
    withOutputFile(stage, async (output) => {
      const concord = await stage.concord();
      await concord.useSynonyms(false);
      const flags = ["--collection", COLLECTION, "--broker", concord.broker];
      return {
        "The command line, start-up included": await timeStarts(stage, flags, output),
        Export: await timeExport(stage.corpus, flags, output),
      };
    }),
};

export const simulator: Part = {
  name: "simulator",
  run: (stage) =>
    withOutputFile(stage, async (output) => {
      const schema = `${output}.schema.json`;
      writeFileSync(schema, JSON.stringify(SCHEMA));
      const rows: string[][] = [];
      for (const size of new Set(SIMULATED_DOCUMENTS.map((most) => Math.min(most, stage.corpus.size)))) {
        const { path } = await openCorpus(stage.options.cache, size);
        const flags = ["--schema", schema, "--partitions", `${PARTITIONS}`, "--json"];
        const seconds = await timeCommand([...CONCORD, "simulate", path, ...flags], output);
        const { layouts } = JSON.parse(readFileSync(output, "utf8")) as {
          layouts: { identical: { global: number } }[];
        };
        if (layouts.length === 0 || layouts.some(({ identical }) => identical.global !== 1)) {
          throw new Error(`the simulator did not find every layout's answers identical: ${JSON.stringify(layouts)}`);
        }
        rows.push([format(size, 0), `${layouts.length}`, format(seconds, 1)]);
      }
      return { "`concord simulate`": table(["Documents", "Layouts", "Seconds"], rows) };
    }),
};

async function timeStarts({ corpus, options, reference }: Stage, flags: string[], output: string): Promise<string> {
  const runs: number[][] = [];
  for (const query of drawQueries(corpus, `${options.seed} cli`, RUNS, ["or"])) {
    const search = ["search", "--text", query.text, "--fields", "body", "--no-cache", "--json", ...flags];
    runs.push([
      await timeCommand([process.execPath, "--eval", "0"], output),
      await timeCommand([...CONCORD, "--version"], output),
      await timeCommand([...CONCORD, ...search], output),
    ]);
    const answer = JSON.parse(readFileSync(output, "utf8"));
    checkAnswer("`concord search`", withDocuments(plainSearch(query)), answer, reference);
  }
  const commands = ["Node, with nothing to do", "`concord --version`", "`concord search`"];
  const rows = commands.map((command, place) => [command, format(1000 * median(runs.map((run) => run[place])), 0)]);
  return table(["Command", `Median ms of ${RUNS}`], rows);
}

async function timeExport(corpus: Corpus, flags: string[], output: string): Promise<string> {
  const seconds = await timeCommand([...CONCORD, "export", ...flags], output);
  const exported = new Corpus(output);
  const ids = new Set<number>();
  for (let line = 1; line <= exported.size; line++) {
    const { id } = exported.document(line);
    if (!exported.line(line).equals(corpus.line(id))) throw new Error(`the export changed document ${id}`);
    ids.add(id);
  }
  if (ids.size !== corpus.size || exported.size !== corpus.size) {
    throw new Error(`the export has ${ids.size} documents in ${exported.size} lines, not ${corpus.size}`);
  }
  const rates = `${format(corpus.size / seconds, 0)} documents/s, ${format(statSync(output).size / 1e6 / seconds, 0)} MB/s`;
  return list([
    `\`concord export\` to a file took ${format(seconds, 2)} s: ${rates}`,
    "Every line equals the corpus's",
  ]);
}

/** Gives the seconds. The output goes straight to a file, so that reading it takes no core from the command. */
async function timeCommand(command: readonly string[], output: string): Promise<number> {
  const child = new Child(["sh", "-c", 'exec "$@" > "$0"', output, ...command]);
  await child.succeeded();
  return child.ageSeconds;
}

async function withOutputFile(
  stage: Stage,
  use: (path: string) => Promise<PartReport["sections"]>,
): Promise<PartReport> {
  const folder = stage.folder("command");
  emptyFolder(folder);
  try {
    return { sections: await use(join(folder, "output")) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
