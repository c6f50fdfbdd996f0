import { backUp } from "../../backup/backup.ts";
import { connectBroker } from "../../program/connect-broker.ts";
import type { ClientFlags } from "../../program/flags.ts";
import { reportLoad } from "../../program/load-report.ts";
import { Progress } from "../../program/progress.ts";
import { printBackedUp } from "../print-backed-up.ts";

interface BackupFlags extends ClientFlags {
  readonly only?: string[];
}

export async function run(folder: string, flags: BackupFlags): Promise<void> {
  const broker = connectBroker(flags);
  const total = (await broker.status()).partitions
    .flatMap(({ collections }) => collections)
    .reduce((sum, { name, documents }) => sum + ((flags.only?.includes(name) ?? true) ? documents : 0), 0);
  const progress = new Progress();
  const { onProgress, onRetry } = reportLoad(progress, ({ written }) => Math.min(1, written / (total || 1)), "saved");
  const { collections } = await backUp(broker, folder, {
    collections: flags.only,
    onProgress: (written) => onProgress({ written, replaced: 0, rejected: 0 }),
    onRetry,
  }).finally(() => progress.clear());
  printBackedUp(`Backed up to ${folder}`, collections, flags);
}
