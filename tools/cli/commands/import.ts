import type { RemoteBroker } from "../../../client/remote-broker.ts";
import { retrying } from "../../../client/retrying.ts";
import { ConcordError, hasCode, quote } from "../../../core/errors.ts";
import { Schema } from "../../../core/schema.ts";
import { Checkpoint } from "../../ingest/checkpoint.ts";
import { checkRows } from "../../ingest/dry-run.ts";
import { findDefinition, loadRows } from "../../ingest/import.ts";
import type { ImportJob } from "../../ingest/import-job.ts";
import { planSchema, type SchemaPlan } from "../../ingest/schema-plan.ts";
import { measureVectors } from "../../ingest/vector-fields.ts";
import { connectBroker } from "../../program/connect-broker.ts";
import type { CollectionFlags } from "../../program/flags.ts";
import { reportLoad, reportReindex } from "../../program/load-report.ts";
import { formatCount } from "../../program/terminal.ts";
import { describeJob, type JobFlags } from "../describe-job.ts";
import { ImportReport } from "../import-report.ts";

interface ImportFlags extends CollectionFlags, JobFlags {
  readonly dryRun?: boolean;
  readonly rejects?: string;
  readonly restart?: boolean;
}

export async function run(paths: string[], flags: ImportFlags): Promise<void> {
  const report = new ImportReport(flags);
  // Also on Ctrl-C, so that the shell's prompt does not follow a bar.
  process.once("exit", () => report.progress.clear());
  try {
    const described = await describeJob(paths, flags.collection, flags, report.note);
    const broker = connectBroker(flags);
    const existing = await findDefinition(broker, described.collection).catch((error) => {
      if (!flags.dryRun || !hasCode(error, "UNAVAILABLE")) throw error;
      report.note(`${error.message}; the dry run takes the collection to be new`);
      return undefined;
    });
    const job = { ...described, fields: await measureVectors(described, existing) };
    const plan = await planSchema(job, existing, (rows) =>
      report.progress.update(`inferring the schema: ${formatCount(rows, "row")} read`, job.sources.shareRead),
    );
    await (flags.dryRun ? rehearse(job, plan, report) : load(broker, job, plan, report, paths, flags));
  } finally {
    report.progress.clear();
  }
}

async function rehearse(job: ImportJob, plan: SchemaPlan, report: ImportReport): Promise<void> {
  report.schema(plan);
  const { onProgress } = reportLoad(report.progress, () => job.sources.shareRead, "checked");
  report.result(plan, await checkRows(job, plan.definition, { onProgress, onRejected: report.onRejected }));
}

async function load(
  broker: RemoteBroker,
  job: ImportJob,
  plan: SchemaPlan,
  report: ImportReport,
  paths: string[],
  flags: ImportFlags,
): Promise<void> {
  const { progress, onRejected } = report;
  const listeners = reportLoad(progress, () => job.sources.shareRead);
  // Synonyms are left as they now are, unless --schema has some.
  const definition = { ...plan.definition, synonyms: job.schema?.synonyms };
  if (plan.added.length > 0) {
    report.note(`reindexing ${quote(job.collection)} to add ${plan.added.map(quote).join(", ")}`);
    await broker.reindex(job.collection, definition, reportReindex(progress));
  }
  const { id } = await retrying(() => broker.putCollection(job.collection, definition), listeners);
  report.schema(plan);

  const { broker: _address, json: _json, restart, ...settings } = flags;
  const schema = new Schema(plan.definition).fields;
  const files = job.sources.all.map(({ name }) => name);
  const subject = { collectionId: id, paths, files, settings: [Object.entries(settings).sort(), schema] };
  const checkpoint = job.sources.areFiles ? new Checkpoint(subject, job.note) : undefined;
  if (restart) checkpoint?.remove();
  const result = await loadRows(broker, job, plan.definition, {
    ...listeners,
    onRejected,
    onSkipped: (rows, of) => progress.update(`skipping ${formatCount(of, "row")} already imported`, rows / of),
    checkpoint,
    rejectsPath: flags.rejects,
  }).catch((error) => {
    const { code, message } = ConcordError.from(error);
    const advice =
      checkpoint && code !== "INVALID_ARGUMENT" ? "the same command resumes it" : "running it again is safe";
    throw new ConcordError(code, `${message}; the import is incomplete, and ${advice}`);
  });
  report.result(plan, result);
}
