import { accessSync, constants, readFileSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, dirname } from "node:path";
import { ConcordError, invalid } from "../../../core/errors.ts";
import { readQueryFile } from "../../evaluation/query-file.ts";
import { planSchema } from "../../ingest/schema-plan.ts";
import { measureVectors } from "../../ingest/vector-fields.ts";
import { stopWithoutCleanUp } from "../../program/run-program.ts";
import { formatCount, print } from "../../program/terminal.ts";
import { type Archive, readArchive } from "../../simulator/archive.ts";
import { titlesIn } from "../../simulator/hit-titles.ts";
import { DEFAULT_COSTS, readCosts } from "../../simulator/model/costs.ts";
import type { ModelOptions } from "../../simulator/model/forecast.ts";
import { htmlReport, isReport } from "../../simulator/report/page.ts";
import { simulate } from "../../simulator/simulate.ts";
import { syntheticNews } from "../../simulator/synthetic-news.ts";
import { textReport } from "../../simulator/text-report.ts";
import { describeJob } from "../describe-job.ts";
import { ImportReport } from "../import-report.ts";
import { SIMULATE_DEFAULTS, type SimulateFlags } from "../simulate-flags.ts";

const COLLECTION = "simulated";
const MAX_DEFAULT_THREADS = 4;

export async function run(paths: string[], flags: SimulateFlags): Promise<void> {
  const reading = new ImportReport({ collection: COLLECTION });
  const { progress } = reading;
  stopWithoutCleanUp();
  try {
    if (flags.report !== undefined) checkReportPath(flags.report);
    const model = await modelOptions(flags);
    const log = flags.queries === undefined ? undefined : await readQueryFile(flags.queries);
    const archive = paths.length > 0 ? await readFiles(paths, flags, reading) : invent(flags, reading);
    const simulation = await simulate(archive, {
      ...flags,
      log,
      model,
      threads: flags.threads ?? Math.min(availableParallelism(), MAX_DEFAULT_THREADS),
      onProgress: (step, share) => progress.update(step, share),
      onWarning: (warning) => progress.note(`warning: ${warning}`),
    });
    progress.clear();
    const titleOf = titlesIn(archive);
    for (const line of flags.json ? [JSON.stringify(simulation)] : textReport(simulation, titleOf)) print(line);
    if (flags.report === undefined) return;
    const subject = paths.map((path) => basename(path)).join(", ") || "Synthetic news";
    writeFileSync(flags.report, htmlReport(simulation, subject, titleOf));
    reading.note(`the report is in ${flags.report}`);
  } finally {
    progress.clear();
  }
}

/** Before the work, not after it. `--report stories.csv` is a slip that must not cost the stories. */
function checkReportPath(path: string): void {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    accessSync(existing ? path : dirname(path), constants.W_OK);
    if (existing?.isDirectory()) throw invalid("it is a folder");
    if (existing?.isFile() && existing.size > 0 && !isReport(readFileSync(path))) {
      throw invalid("the file exists, and is not an earlier report");
    }
  } catch (error) {
    throw invalid(`--report ${path}: ${ConcordError.from(error).message}`);
  }
}

async function modelOptions(flags: SimulateFlags): Promise<ModelOptions> {
  const { modelDocuments, modelPartitions, rate, replicas, slowdown, brokers, cores } = flags;
  const [least] = flags.partitions;
  if (modelPartitions && modelPartitions[0] < least) {
    throw invalid(`the model only splits measured partitions, so --model-partitions must be at least ${least}`);
  }
  const partitions = modelPartitions ?? SIMULATE_DEFAULTS.modelPartitions;
  const costs = flags.costs === undefined ? DEFAULT_COSTS : await readCosts(flags.costs);
  return { documents: modelDocuments, partitions, rate, replicas, slowdown, brokers, cores, costs };
}

async function readFiles(paths: string[], flags: SimulateFlags, reading: ImportReport): Promise<Archive> {
  if (flags.documents !== undefined || flags.months !== undefined) {
    throw invalid("--documents and --months are for synthetic news; --one-in takes a sample of files");
  }
  const described = await describeJob(paths, COLLECTION, flags, reading.note);
  const job = { ...described, fields: await measureVectors(described, undefined) };
  const onRead = (what: string) => (rows: number) =>
    reading.progress.update(`${what}: ${formatCount(rows, "row")}`, job.sources.shareRead);
  const { definition } = await planSchema(job, undefined, onRead("inferring the schema"));
  let rejected = 0;
  try {
    return await readArchive(job, definition, {
      oneIn: flags.oneIn ?? 1,
      seed: flags.seed,
      onRead: onRead("reading"),
      onRejected(row, message) {
        rejected++;
        reading.onRejected(row, message);
      },
    });
  } finally {
    if (rejected > 0)
      reading.progress.note(`warning: left out ${formatCount(rejected, "row")} that import would reject`);
  }
}

function invent(
  { documents = SIMULATE_DEFAULTS.documents, months = SIMULATE_DEFAULTS.months, seed, oneIn }: SimulateFlags,
  { note }: ImportReport,
): Archive {
  if (oneIn !== undefined)
    throw invalid("--one-in takes a sample of files; --documents sets the size of synthetic news");
  note(`no file was named, so this is ${formatCount(months, "month")} of synthetic news`);
  return syntheticNews({ documents, months, seed });
}
