import { EtcdCoordinator } from "../../../cluster/replicas/etcd-coordinator.ts";
import { promote } from "../../../cluster/replicas/promote.ts";
import { invalid } from "../../../core/errors.ts";
import { type Place, placeName } from "../../../core/replication/set-record.ts";
import type { EtcdFlags } from "../../program/etcd-flags.ts";
import { etcdOptions } from "../../program/read-etcd-options.ts";
import { print } from "../../program/terminal.ts";

export async function run(address: string, flags: EtcdFlags & { readonly partition: Place }): Promise<void> {
  const options = etcdOptions(flags);
  if (!options) throw invalid("give --etcd");
  const coordinator = new EtcdCoordinator(options);
  await promote(coordinator, flags.partition, address).finally(() => coordinator.close());
  print(`${address} now holds partition ${placeName(flags.partition)}. Any write that it lacked is lost.`);
}
