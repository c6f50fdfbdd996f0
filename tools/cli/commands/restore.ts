import { restore, verifiedCollections } from "../../backup/restore.ts";
import { connectBroker } from "../../program/connect-broker.ts";
import type { ClientFlags } from "../../program/flags.ts";
import { reportLoad } from "../../program/load-report.ts";
import { Progress } from "../../program/progress.ts";
import { printBackedUp } from "../print-backed-up.ts";

interface RestoreFlags extends ClientFlags {
  readonly only?: string[];
  readonly as?: string;
  readonly dryRun?: boolean;
}

export async function run(folder: string, flags: RestoreFlags): Promise<void> {
  const collections = await verifiedCollections(folder, { collections: flags.only, as: flags.as });
  if (flags.dryRun) return printBackedUp(`Intact in ${folder}`, collections, flags);
  const total = collections.reduce((sum, { documents }) => sum + documents, 0);
  const progress = new Progress();
  const report = reportLoad(progress, ({ written }) => written / total, "restored");
  await restore(connectBroker(flags), folder, collections, report).finally(() => progress.clear());
  printBackedUp(`Restored from ${folder}`, collections, flags);
}
