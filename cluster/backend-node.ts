import { totalmem } from "node:os";
import { LocalPartition } from "../backend/local-partition.ts";
import { SetBinding } from "../backend/replication/set-binding.ts";
import { WorkerJobs } from "../backend/segment/worker-jobs.ts";
import { DiskDirectory } from "../backend/storage/disk-directory.ts";
import { lockFolder } from "../backend/storage/folder-lock.ts";
import { DEFAULT_TUNING, type Tuning } from "../backend/tuning.ts";
import { ConcordError, invalid } from "../core/errors.ts";
import { type Log, NO_LOG } from "../core/log.ts";
import { type QueueLimits, RequestQueue } from "../core/request-queue.ts";
import { type Address, listen, parseAddress } from "../proto/channels.ts";
import { checkListening, type ServerSecurity } from "../proto/credentials.ts";
import { drain } from "../proto/draining.ts";
import { createPartitionServer } from "../proto/partition-server.ts";
import type { ReplicationOptions } from "./replicas/etcd-options.ts";
import { collectGarbage } from "./runtime-tuning.ts";
import { startInSteps } from "./start-in-steps.ts";

/** Small enough for several backends that know nothing of each other to share a machine. */
const CACHE_SHARE = 1 / 8;

export interface BackendOptions extends ServerSecurity, QueueLimits {
  readonly data: string;
  readonly partition: number;
  readonly partitionCount: number;
  readonly listen: Address;
  /** Without it, the cache grows with the index. */
  readonly cacheBytes?: number;
  /** The share of the machine's memory that it may then grow to. */
  readonly cacheShare?: number;
  readonly vectorBytes?: number;
  readonly tuning?: Partial<Tuning>;
  /** Callers must show one of them. With none, the backend listens only on loopback. */
  readonly secrets?: readonly string[];
  readonly replication?: ReplicationOptions;
  readonly log?: Log;
  /** How long closing waits for calls in flight. Default 0. */
  readonly drainMs?: number;
}

export interface RunningBackend {
  readonly address: string;
  close(): Promise<void>;
}

/** Serves one partition from a folder. */
export function startBackend(options: BackendOptions): Promise<RunningBackend> {
  const { secrets = [], replication, log = NO_LOG } = options;
  return startInSteps(async (onClose) => {
    checkListening(
      options.listen.host,
      options,
      secrets.length > 0 ? undefined : "a secret; give --secret-file, or set CONCORD_SECRET",
    );
    if (replication) checkAdvertised(replication.advertise ? parseAddress(replication.advertise) : options.listen);
    const directory = await DiskDirectory.create(options.data);
    onClose(await lockFolder(directory.path));
    if (!replication && (await SetBinding.open(directory)).state.setId) {
      throw new ConcordError(
        "FAILED_PRECONDITION",
        "the folder is a replica's, and may lack writes; start it with --etcd",
      );
    }
    const partition = await LocalPartition.open({
      directory,
      partition: options.partition,
      partitionCount: options.partitionCount,
      tuning: {
        cacheBytes: options.cacheBytes ?? DEFAULT_TUNING.cacheBytes,
        maxCacheBytes: options.cacheBytes ?? Math.floor(machineBytes() * (options.cacheShare ?? CACHE_SHARE)),
        vectorBytes: options.vectorBytes ?? DEFAULT_TUNING.vectorBytes,
        ...options.tuning,
      },
      jobs: new WorkerJobs(collectGarbage),
      report: (error) => log.error({ partition: options.partition }, `${ConcordError.from(error).message}; will retry`),
    });
    onClose(() => partition.close());
    const replica =
      replication &&
      (await (await import("./replicas/on-etcd.ts")).openReplica(partition, directory, replication, log, onClose));
    const queue = new RequestQueue("backend", options);
    const server = createPartitionServer(replica ?? partition, queue, secrets);
    onClose(() => server.forceShutdown());
    const address = await listen(server, options.listen, options.certificate);
    replica?.announce(replication?.advertise ?? address);
    onClose(() => replica?.close());
    onClose(() => drain(server, queue, options.drainMs ?? 0, log));
    return { address };
  });
}

function checkAdvertised({ host }: Address): void {
  if (/^(0\.0\.0\.0|[0:]+)$/.test(host))
    throw invalid(`others cannot reach a replica at ${host}; give --advertise HOST:PORT`);
}

/** The machine's memory, or the container's. */
function machineBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || totalmem());
}
