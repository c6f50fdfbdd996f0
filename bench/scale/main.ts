import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { openCorpus } from "../corpus/corpus.ts";
import { type Concord, withNewCluster } from "../engines/concord.ts";
import { overHttp, PARTITIONS } from "../engines/engine.ts";
import { addQueryOptions, type QueryOptions } from "../options.ts";
import { Reference } from "../reference/reference.ts";
import { format, list, paragraphs, printSection, table } from "../report/markdown.ts";
import { FIGURE_UNITS, soleRouteCells } from "../report/tables.ts";
import { diskBytes, residentBytes } from "../resource-usage.ts";
import { SearchTrial } from "../search-trial.ts";
import { settleWith } from "../stage.ts";
import { quantile } from "../statistics.ts";
import { EACH_KIND, MIXED, webIfGiven } from "../workloads/ranking.ts";
import { chartOf } from "./chart.ts";
import { importCopies, type Sample, type Timeline } from "./long-import.ts";

const COPIES = 10;
const MIN_RATE_KEPT = 0.8;
/** For the broker and its three backends together. */
const MEMORY_BUDGET_BYTES = 3e9;

const valuesOf = (samples: readonly Sample[]) => samples.map(([, value]) => value);
const scaled = (samples: readonly Sample[], unit: number) =>
  samples.map(([second, value]): Sample => [second, value / unit]);

function tenthsOf(timeline: Timeline, size: number): { rate: number; row: string[] }[] {
  const reached = (copy: number) => timeline.documents.find(([, count]) => count >= copy * size) as Sample;
  return Array.from({ length: COPIES }, (_, copy) => {
    const [[from, before], [to, after]] = [reached(copy), reached(copy + 1)];
    const during = (samples: Sample[], share: number) =>
      quantile(valuesOf(samples.filter(([second]) => second > from && second <= to)), share);
    const rate = (after - before) / (to - from);
    const { batchMs, searchMs } = timeline;
    const figures = [rate, during(batchMs, 0.5), during(batchMs, 0.99), during(searchMs, 0.5), during(searchMs, 1)];
    return { rate, row: [copy + 1, ...figures, during(timeline.residentBytes, 1) / 1e6].map((it) => format(it, 0)) };
  });
}

/** The warm-up is shorter, because each search takes several times as long. */
async function timeSearches(concord: Concord): Promise<string> {
  const reference = new Reference(corpus, { copies: COPIES });
  const trial = new SearchTrial("scale", { corpus, reference, options }, [
    overHttp(concord, { warmUpShare: 1 / COPIES }),
  ]);
  const results = await trial.run([MIXED, ...EACH_KIND, ...webIfGiven(options)]);
  const rows = results.map((result) => [result.workload.name, ...soleRouteCells(result)]);
  return paragraphs(await trial.describe(), table(["Workload", ...FIGURE_UNITS], rows));
}

const options = addQueryOptions(new Command("npm run bench:scale --"))
  .description(
    "Imports the corpus ten times over while searching, then times searches at rest. Fails if the rate sags or memory swells.",
  )
  .option("--chart <file>", "where to write the SVG chart")
  .parse()
  .opts<QueryOptions & { chart?: string }>();
const corpus = await openCorpus(options.cache, options.documents);
await withNewCluster(join(options.cache, "scale"), PARTITIONS, async (concord) => {
  const timeline = await importCopies(concord, corpus, COPIES);
  const documents = COPIES * corpus.size;
  const segments = await settleWith(concord, documents);
  const tenths = tenthsOf(timeline, corpus.size);
  const rateKept = tenths[COPIES - 1].rate / tenths[0].rate;
  const peakBytes = Math.max(...valuesOf(timeline.residentBytes));
  const [seconds] = timeline.documents[timeline.documents.length - 1];
  const header = ["Tenth", "Documents/s", "Batch ms, median", "p99", "Search ms, median", "Slowest", "Memory, MB"];
  console.log(
    `${table(
      header,
      tenths.map(({ row }) => row),
    )}\n`,
  );
  console.log(
    list([
      `${format(documents, 0)} documents in ${format(seconds, 0)} s; all ${timeline.searchMs.length} searches answered`,
      `The last tenth ran at ${format(rateKept * 100, 0)}% of the first's rate; the target is ${MIN_RATE_KEPT * 100}%`,
      `Memory peaked at ${format(peakBytes / 1e6, 0)} MB; the budget is ${format(MEMORY_BUDGET_BYTES / 1e6, 0)} MB`,
      `At rest: ${segments} segments, ${format(diskBytes(concord) / 1e6, 0)} MB on disk, ${format(residentBytes(concord) / 1e6, 0)} MB in memory`,
    ]),
  );
  const chart = chartOf([
    { title: "Documents, millions", samples: scaled(timeline.documents, 1e6), mark: "line" },
    { title: "Batch latency, ms", samples: timeline.batchMs, mark: "dots" },
    { title: "Search latency, ms", samples: timeline.searchMs, mark: "dots" },
    { title: "Memory of the broker and backends, MB", samples: scaled(timeline.residentBytes, 1e6), mark: "line" },
  ]);
  if (options.chart) writeFileSync(options.chart, chart);
  if (rateKept < MIN_RATE_KEPT || peakBytes > MEMORY_BUDGET_BYTES) process.exitCode = 1;
  console.log();
  printSection("Searches at rest, over HTTP", await timeSearches(concord));
});
