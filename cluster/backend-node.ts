import { LocalPartition } from "../backend/local-partition.ts";
import { WorkerJobs } from "../backend/segment/worker-jobs.ts";
import { DiskDirectory } from "../backend/storage/disk-directory.ts";
import { lockFolder } from "../backend/storage/folder-lock.ts";
import { DEFAULT_TUNING, type Tuning } from "../backend/tuning.ts";
import { ConcordError } from "../core/errors.ts";
import { type Address, listen } from "../proto/channels.ts";
import { createPartitionServer } from "../proto/partition-server.ts";
import { collectGarbage } from "./runtime-tuning.ts";
import { startInSteps } from "./start-in-steps.ts";

export interface BackendOptions {
  readonly data: string;
  readonly partition: number;
  readonly partitionCount: number;
  readonly listen: Address;
  readonly cacheBytes?: number;
  readonly vectorBytes?: number;
  readonly tuning?: Partial<Tuning>;
}

export interface RunningBackend {
  readonly address: string;
  close(): Promise<void>;
}

/** Serves one partition from a folder. */
export function startBackend(options: BackendOptions): Promise<RunningBackend> {
  return startInSteps(async (onClose) => {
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
      report: (error) =>
        console.error(`partition ${options.partition}: ${ConcordError.from(error).message}; will retry`),
    });
    onClose(() => partition.close());
    const server = createPartitionServer(partition);
    onClose(() => server.forceShutdown());
    return { address: await listen(server, options.listen) };
  });
}
