/** Everything that needs etcd's client, which a cluster without replicas never loads. */
import type { LocalPartition } from "../../backend/local-partition.ts";
import { Replica } from "../../backend/replication/replica.ts";
import type { Directory } from "../../backend/storage/directory.ts";
import { DEFAULTS } from "../../core/limits.ts";
import type { Log } from "../../core/log.ts";
import type { Credentials } from "../../proto/credentials.ts";
import type { OnClose } from "../start-in-steps.ts";
import { dialWith } from "./dial.ts";
import { EtcdCoordinator } from "./etcd-coordinator.ts";
import type { EtcdOptions, ReplicationOptions } from "./etcd-options.ts";
import { ReplicatedHost } from "./replicated-host.ts";

function openCoordinator(etcd: EtcdOptions, onClose: OnClose): EtcdCoordinator {
  const coordinator = new EtcdCoordinator(etcd);
  onClose(() => coordinator.close());
  return coordinator;
}

export function openReplica(
  local: LocalPartition,
  directory: Directory,
  { etcd, credentials, leaseMs = DEFAULTS.leaseMs }: ReplicationOptions,
  log: Log,
  onClose: OnClose,
): Promise<Replica> {
  const coordinator = openCoordinator(etcd, onClose);
  return Replica.open(local, { directory, coordinator, dial: dialWith(credentials), leaseMs, log });
}

export function openHost(
  etcd: EtcdOptions,
  credentials: Credentials | undefined,
  log: Log,
  onClose: OnClose,
): ReplicatedHost {
  return new ReplicatedHost(openCoordinator(etcd, onClose), dialWith(credentials), log);
}
