import type { RepartitionProgress } from "../../../core/api.ts";
import { invalid } from "../../../core/errors.ts";
import { connectBroker } from "../../program/connect-broker.ts";
import type { ClientFlags } from "../../program/flags.ts";
import { Progress } from "../../program/progress.ts";
import { formatCount, print, warn } from "../../program/terminal.ts";

interface RepartitionFlags extends ClientFlags {
  readonly partitions?: number;
  readonly backends?: string[];
  readonly cancel?: boolean;
}

export async function run(flags: RepartitionFlags): Promise<void> {
  const { partitions, backends, cancel } = flags;
  if (cancel) return cancelRepartition(flags);
  if (partitions === undefined) throw invalid("give --partitions, or --cancel");
  const progress = new Progress();
  const onProgress = ({ phase, copied, total }: RepartitionProgress) =>
    progress.update(`${phase}: ${formatCount(copied)} of ${formatCount(total, "document")}`, copied / (total || 1));
  const result = await connectBroker(flags)
    .repartition({ partitions, backends }, { onProgress })
    .finally(() => progress.clear());
  if (result.warning) warn(result.warning);
  if (flags.json) return print(JSON.stringify(result));
  const count = formatCount(result.partitions, "partition");
  if (!result.moved) return print(`The cluster already has ${count}.`);
  print(`The cluster now has ${count}. Writes were held for ${formatCount(result.pauseMs)} ms.`);
  if (!backends) return;
  print(
    `From now on, start brokers with --backends ${result.backends.join(",")}`,
    "The old backends only point there. Stop them once no broker needs that.",
  );
}

async function cancelRepartition(flags: RepartitionFlags): Promise<void> {
  const result = await connectBroker(flags).cancelRepartition();
  if (result.warning) warn(result.warning);
  if (flags.json) return print(JSON.stringify(result));
  print(result.cancelled ? "The repartition is cancelled." : "No repartition is under way.");
}
