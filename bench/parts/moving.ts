/** The part that times `concord repartition`, `backup` and `restore`, on a cluster of its own. */
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { Child } from "../child-process.ts";
import { drawQueries } from "../corpus/queries.ts";
import { CONCORD, type Concord, HTTP, withNewCluster } from "../engines/concord.ts";
import { PARTITIONS } from "../engines/engine.ts";
import { emptyFolder } from "../folders.ts";
import { progress } from "../progress.ts";
import { format, table } from "../report/markdown.ts";
import { residentBytes } from "../resource-usage.ts";
import { fillIndex, type Stage, settleWith } from "../stage.ts";
import { sum } from "../statistics.ts";
import { duringUpdates, UPDATES_PER_SECOND } from "../steady-updates.ts";
import { atMost } from "../targets.ts";
import { plainSearch } from "../workloads/plain-searches.ts";
import { idsOnly } from "../workloads/searches.ts";
import { checkAnswer, searchOf } from "../workloads/workload.ts";
import type { Part } from "./part.ts";

const PARTITION_COUNTS = [5, 2];
const QUERIES = 50;
const SEARCH_PAUSE_MS = 10;
const MEMORY_SAMPLE_MS = 250;
const MAX_WRITE_MS = 2000;

/** Asks the next of some searches, and throws unless it has the answer that it had before. */
type Probe = (concord: Concord) => Promise<void>;

export const moving: Part = {
  name: "moving",
  async run(stage) {
    const { corpus } = stage;
    const backup = stage.folder("backup");
    const moves: string[][] = [];
    const copies: string[][] = [];
    let slowestWriteMs = 0;
    const timeCopy = async (command: string, concord: Concord) => {
      const { seconds } = await timeCommand(concord, command, backup);
      copies.push([`\`concord ${command}\``, format(seconds, 1), format(corpus.size / seconds, 0)]);
    };
    emptyFolder(backup);
    try {
      const probe = await withNewCluster(stage.folder(this.name), PARTITIONS, async (concord) => {
        await fillIndex(concord, corpus);
        const probe = await probeOf(concord, stage);
        for (const [place, to] of PARTITION_COUNTS.entries()) {
          const { seconds, ...figures } = await timeRepartition(concord, to, stage, probe);
          const { pauseMs, writeMs, searches, searchMs, peakBytes } = figures;
          const cells = [pauseMs, writeMs, searches, searchMs, peakBytes / 1e6].map((figure) => format(figure, 0));
          moves.push([`${PARTITION_COUNTS[place - 1] ?? PARTITIONS} to ${to}`, format(seconds, 1), ...cells]);
          slowestWriteMs = Math.max(slowestWriteMs, writeMs);
          await settleWith(concord, corpus.size);
        }
        await timeCopy("backup", concord);
        return probe;
      });
      await withNewCluster(stage.folder(this.name), PARTITIONS, async (concord) => {
        await timeCopy("restore", concord);
        await settleWith(concord, corpus.size);
        for (let count = 0; count < QUERIES; count++) await probe(concord);
      });
      const megabytes = sum(readdirSync(backup).map((name) => statSync(join(backup, name)).size)) / 1e6;
      const columns = [
        "Seconds",
        "Switch, ms",
        "Slowest write, ms",
        "Searches",
        "Slowest search, ms",
        "Peak memory, MB",
      ];
      return {
        sections: {
          [`Repartitioning during ${format(UPDATES_PER_SECOND, 0)} updates a second`]: table(
            ["Partitions", ...columns],
            moves,
          ),
          [`A backup of ${format(megabytes, 0)} MB`]: table(["Command", "Seconds", "Documents/s"], copies),
        },
        verdicts: atMost("Slowest write during a repartition, ms", slowestWriteMs, MAX_WRITE_MS),
      };
    } finally {
      rmSync(backup, { recursive: true });
    }
  },
};

async function probeOf(concord: Concord, { corpus, options, reference }: Stage): Promise<Probe> {
  const questions = drawQueries(corpus, `${options.seed} moving`, QUERIES, ["or"]).map((query) =>
    idsOnly(plainSearch(query)),
  );
  const answers = await Promise.all(questions.map((question) => concord.search(searchOf(question))));
  for (const [place, answer] of answers.entries()) checkAnswer(HTTP, questions[place], answer, reference);
  let asked = 0;
  return async (cluster) => {
    const place = asked++ % questions.length;
    const request = searchOf(questions[place]);
    if (isDeepStrictEqual(await cluster.search(request), answers[place])) return;
    throw new Error(`the answer to ${JSON.stringify(request)} changed`);
  };
}

async function timeRepartition(concord: Concord, partitions: number, { corpus }: Stage, probe: Probe) {
  progress(`Repartitioning to ${partitions}`);
  const figures = { writeMs: 0, searchMs: 0, searches: 0, peakBytes: 0 };
  async function noteSlowest(key: "writeMs" | "searchMs", call: () => Promise<void>): Promise<void> {
    const start = performance.now();
    await call();
    figures[key] = Math.max(figures[key], performance.now() - start);
  }
  let isDone = false;
  async function repeat(pauseMs: number, step: () => unknown): Promise<void> {
    for (; !isDone; await sleep(pauseMs)) await step();
  }
  const replace: Concord["replace"] = (documents) => noteSlowest("writeMs", () => concord.replace(documents));
  const { result } = await duringUpdates({ replace }, corpus, () =>
    Promise.all([
      timeCommand(concord, "repartition", "--partitions", `${partitions}`).finally(() => {
        isDone = true;
      }),
      repeat(SEARCH_PAUSE_MS, () => noteSlowest("searchMs", () => probe(concord)).then(() => figures.searches++)),
      repeat(MEMORY_SAMPLE_MS, () => {
        figures.peakBytes = Math.max(figures.peakBytes, residentBytes(concord));
      }),
    ]),
  );
  const [{ seconds, output }] = result;
  return { seconds, pauseMs: (JSON.parse(output) as { pauseMs: number }).pauseMs, ...figures };
}

async function timeCommand({ broker }: Concord, ...words: string[]): Promise<{ seconds: number; output: string }> {
  const child = new Child([...CONCORD, ...words, "--broker", broker, "--json"], { isPiped: true });
  const output = await child.readLine();
  await child.succeeded();
  return { seconds: child.ageSeconds, output };
}
