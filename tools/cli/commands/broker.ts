import { startBroker } from "../../../cluster/broker-node.ts";
import { tuneRuntimeForServing } from "../../../cluster/runtime-tuning.ts";
import { invalid } from "../../../core/errors.ts";
import type { SecretFlags } from "../../program/access-flags.ts";
import { type ListenFlags, listening } from "../../program/flags.ts";
import { openLog } from "../../program/logging.ts";
import { backendCredentials } from "../../program/read-credentials.ts";
import { stopRequested } from "../../program/run-program.ts";
import { formatCount, print } from "../../program/terminal.ts";

interface BrokerFlags extends ListenFlags, SecretFlags {
  readonly backends: string[];
}

export async function run(flags: BrokerFlags): Promise<void> {
  tuneRuntimeForServing();
  if (flags.backends.length === 0) throw invalid("--backends names no backend");
  const broker = await startBroker({
    backends: flags.backends,
    ...listening(flags),
    backendCredentials: backendCredentials(flags),
    log: await openLog(flags),
  });
  const stopped = stopRequested();
  print(
    `Serving ${formatCount(flags.backends.length, "partition")}`,
    `  gRPC  ${broker.grpcAddress}`,
    `  HTTP  http://${broker.httpAddress}`,
    `  Search page  http://${broker.httpAddress}/`,
  );
  await stopped;
  await broker.close();
}
