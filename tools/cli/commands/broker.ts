import { startBroker } from "../../../cluster/broker-node.ts";
import { invalid } from "../../../core/errors.ts";
import type { SecretFlags } from "../../program/access-flags.ts";
import type { EtcdFlags } from "../../program/etcd-flags.ts";
import type { ListenFlags } from "../../program/flags.ts";
import { backendCredentials } from "../../program/read-credentials.ts";
import { etcdOptions } from "../../program/read-etcd-options.ts";
import { stopRequested } from "../../program/run-program.ts";
import { portOptions } from "../../program/server-options.ts";
import { formatCount, print } from "../../program/terminal.ts";

interface BrokerFlags extends ListenFlags, SecretFlags, EtcdFlags {
  readonly backends?: string[];
}

export async function run(flags: BrokerFlags): Promise<void> {
  const { backends = [] } = flags;
  const etcd = etcdOptions(flags);
  if (!etcd === !flags.backends) throw invalid("give either --backends or --etcd");
  if (!etcd && backends.length === 0) throw invalid("--backends names no backend");
  const broker = await startBroker({
    backends,
    etcd,
    ...(await portOptions(flags)),
    backendCredentials: backendCredentials(flags),
  });
  const stopped = stopRequested();
  print(
    etcd ? `Serving the cluster ${etcd.cluster}, from etcd` : `Serving ${formatCount(backends.length, "partition")}`,
    `  gRPC  ${broker.grpcAddress}`,
    `  HTTP  ${broker.httpUrl}`,
    `  Search page  ${broker.httpUrl}/`,
  );
  await stopped;
  await broker.close();
}
