import { LocalPartition } from "../backend/local-partition.ts";
import { WorkerJobs } from "../backend/segment/worker-jobs.ts";
import { DiskDirectory } from "../backend/storage/disk-directory.ts";
import { lockFolder } from "../backend/storage/folder-lock.ts";
import { DEFAULT_TUNING, type Tuning } from "../backend/tuning.ts";
import { ConcordError } from "../core/errors.ts";
import { type Log, NO_LOG } from "../core/log.ts";
import { type QueueLimits, RequestQueue } from "../core/request-queue.ts";
import { type Address, listen } from "../proto/channels.ts";
import { checkListening, type ServerSecurity } from "../proto/credentials.ts";
import { drain } from "../proto/draining.ts";
import { createPartitionServer } from "../proto/partition-server.ts";
import { collectGarbage } from "./runtime-tuning.ts";
import { startInSteps } from "./start-in-steps.ts";

export interface BackendOptions extends ServerSecurity, QueueLimits {
  readonly data: string;
  readonly partition: number;
  readonly partitionCount: number;
  readonly listen: Address;
  readonly cacheBytes?: number;
  readonly vectorBytes?: number;
  readonly tuning?: Partial<Tuning>;
  /** Callers must show one of them. With none, the backend listens only on loopback. */
  readonly secrets?: readonly string[];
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
  const { secrets = [], log = NO_LOG } = options;
  return startInSteps(async (onClose) => {
    checkListening(
      options.listen.host,
      options,
      secrets.length > 0 ? undefined : "a secret; give --secret-file, or set CONCORD_SECRET",
    );
    const directory = await DiskDirectory.create(options.data);
    onClose(await lockFolder(directory.path));
    const partition = await LocalPartition.open({
      directory,
      partition: options.partition,
      partitionCount: options.partitionCount,
      tuning: {
        cacheBytes: options.cacheBytes ?? DEFAULT_TUNING.cacheBytes,
        vectorBytes: options.vectorBytes ?? DEFAULT_TUNING.vectorBytes,
        ...options.tuning,
      },
      jobs: new WorkerJobs(collectGarbage),
      report: (error) => log.error({ partition: options.partition }, `${ConcordError.from(error).message}; will retry`),
    });
    onClose(() => partition.close());
    const queue = new RequestQueue("backend", options);
    const server = createPartitionServer(partition, queue, secrets);
    onClose(() => server.forceShutdown());
    const address = await listen(server, options.listen, options.certificate);
    onClose(() => drain(server, queue, options.drainMs ?? 0, log));
    return { address };
  });
}
