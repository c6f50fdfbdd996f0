import { randomBytes } from "node:crypto";
import { DEFAULTS } from "../core/limits.ts";
import type { Log } from "../core/log.ts";
import type { BrokerOptions, RunningBroker } from "./broker-node.ts";
import { partitionFolders } from "./partition-folders.ts";
import { checkPorts } from "./port-options.ts";
import { SupervisedBackend } from "./supervised-backend.ts";

export interface ServeOptions extends Omit<BrokerOptions, "backends" | "backendCredentials"> {
  readonly data: string;
  /** Default: as many as `data` holds, or 3 for a new folder. */
  readonly partitions?: number;
  /** For each backend. */
  readonly cacheBytes?: number;
  readonly vectorBytes?: number;
  /** The backends' entries go here too. */
  readonly log: Log;
}

export interface ServedCluster extends RunningBroker {
  readonly backends: readonly Pick<SupervisedBackend, "address" | "pid">[];
}

/** A whole cluster on this machine: the broker in this process, and a child process for each partition. */
export async function serve({
  data,
  partitions,
  cacheBytes,
  vectorBytes,
  log,
  ...listening
}: ServeOptions): Promise<ServedCluster> {
  checkPorts(listening);
  const folders = await partitionFolders(data, partitions);
  // Only this process talks to the backends, so they stay on loopback wherever the broker listens. Other users of
  // the machine can reach that too, hence the secret.
  const secret = randomBytes(32).toString("base64url");
  const shared = { partitionCount: folders.length, listen: { host: DEFAULTS.host, port: 0 }, cacheBytes, vectorBytes };
  const backends = folders.map((data, partition) => new SupervisedBackend({ data, partition, ...shared }, secret, log));

  function killBackends(): void {
    for (const backend of backends) backend.kill();
  }
  async function stopBackends(): Promise<void> {
    await Promise.all(backends.map((backend) => backend.stop()));
    process.off("exit", killBackends);
  }

  process.on("exit", killBackends);
  try {
    // The broker's code loads while the backends start.
    const [{ startBroker }] = await Promise.all([
      import("./broker-node.ts"),
      ...backends.map((backend) => backend.start()),
    ]);
    const broker = await startBroker({
      ...listening,
      backends: backends.map(({ address }) => address),
      backendCredentials: { key: secret },
      log,
    });
    function close(): Promise<void> {
      for (const backend of backends) backend.isNeededToDrain = true;
      return broker.close().finally(stopBackends);
    }
    return { ...broker, backends, close };
  } catch (error) {
    await stopBackends();
    throw error;
  }
}
