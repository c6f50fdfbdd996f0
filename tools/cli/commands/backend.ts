import { parseAddress } from "../../../cluster/addresses.ts";
import { startBackend } from "../../../cluster/backend-node.ts";
import type { SecretFlags } from "../../program/access-flags.ts";
import type { EtcdFlags } from "../../program/etcd-flags.ts";
import { memoryLimits, type ServerFlags, type StorageFlags } from "../../program/flags.ts";
import { backendCredentials, backendSecrets } from "../../program/read-credentials.ts";
import { etcdOptions } from "../../program/read-etcd-options.ts";
import { stopRequested } from "../../program/run-program.ts";
import { serverOptions } from "../../program/server-options.ts";
import { print } from "../../program/terminal.ts";

interface BackendFlags extends StorageFlags, SecretFlags, ServerFlags, EtcdFlags {
  readonly partition: { partition: number; partitionCount: number };
  readonly listen: string;
  readonly advertise?: string;
  readonly leaseSeconds: number;
}

export async function run(flags: BackendFlags): Promise<void> {
  const { data, partition: place } = flags;
  const etcd = etcdOptions(flags);
  const backend = await startBackend({
    data,
    ...place,
    listen: parseAddress(flags.listen),
    ...memoryLimits(flags),
    ...(await serverOptions(flags)),
    secrets: backendSecrets(flags),
    replication: etcd && {
      etcd,
      advertise: flags.advertise,
      leaseMs: flags.leaseSeconds * 1000,
      credentials: backendCredentials(flags),
    },
  });
  const stopped = stopRequested();
  print(`Serving partition ${place.partition}/${place.partitionCount} from ${data} on ${backend.address}`);
  await stopped;
  await backend.close();
}
