import { startBroker } from "../../../cluster/broker-node.ts";
import { tuneRuntimeForServing } from "../../../cluster/runtime-tuning.ts";
import { invalid } from "../../../core/errors.ts";
import type { SecretFlags } from "../../program/access-flags.ts";
import type { ListenFlags } from "../../program/flags.ts";
import { backendCredentials } from "../../program/read-credentials.ts";
import { stopRequested } from "../../program/run-program.ts";
import { portOptions } from "../../program/server-options.ts";
import { formatCount, print } from "../../program/terminal.ts";

interface BrokerFlags extends ListenFlags, SecretFlags {
  readonly backends: string[];
}

export async function run(flags: BrokerFlags): Promise<void> {
  tuneRuntimeForServing();
  if (flags.backends.length === 0) throw invalid("--backends names no backend");
  const broker = await startBroker({
    backends: flags.backends,
    ...(await portOptions(flags)),
    backendCredentials: backendCredentials(flags),
  });
  const stopped = stopRequested();
  print(
    `Serving ${formatCount(flags.backends.length, "partition")}`,
    `  gRPC  ${broker.grpcAddress}`,
    `  HTTP  ${broker.httpUrl}`,
    `  Search page  ${broker.httpUrl}/`,
  );
  await stopped;
  await broker.close();
}
