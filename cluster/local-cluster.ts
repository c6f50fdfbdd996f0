import { join } from "node:path";
import { LocalPartition } from "../backend/local-partition.ts";
import type { Directory } from "../backend/storage/directory.ts";
import { DiskDirectory } from "../backend/storage/disk-directory.ts";
import { MemoryDirectory } from "../backend/storage/memory-directory.ts";
import type { Tuning } from "../backend/tuning.ts";
import { Broker } from "../broker/broker.ts";
import type { Layout, Partition } from "../core/partition.ts";

export interface LocalClusterOptions {
  readonly partitions: number;
  /** A folder for the partitions' folders. Without it or `directories`, they live in memory. */
  readonly data?: string;
  readonly directories?: readonly Directory[];
  readonly tuning?: Partial<Tuning>;
  /** Stands between brokers and each partition. */
  readonly wrap?: (partition: Partition, index: number) => Partition;
  readonly placement?: Layout["placement"];
}

/** The real broker and backends in one process, with no sockets between them. */
export class LocalCluster {
  readonly broker: Broker;
  readonly #layout: Layout;
  readonly #partitions: LocalPartition[] = [];

  private constructor(
    private readonly directories: readonly Directory[],
    private readonly options: LocalClusterOptions,
  ) {
    const { wrap = (partition) => partition } = options;
    this.#layout = {
      partitions: directories.map((_, index) =>
        wrap(
          forwardingTo(() => this.#partitions[index]),
          index,
        ),
      ),
      description: { id: "", partitions: directories.length, backends: [] },
      address: () => "in process",
      placement: options.placement,
    };
    this.broker = this.newBroker();
  }

  static async open(options: LocalClusterOptions): Promise<LocalCluster> {
    const { partitions, data } = options;
    const newDirectory = async (_: unknown, index: number): Promise<Directory> =>
      data === undefined ? new MemoryDirectory() : DiskDirectory.create(join(data, `partition-${index}`));
    const directories = options.directories ?? (await Promise.all(Array.from({ length: partitions }, newDirectory)));
    const cluster = new LocalCluster(directories, options);
    try {
      for (const index of directories.keys()) await cluster.#open(index);
    } catch (error) {
      await cluster.close();
      throw error;
    }
    return cluster;
  }

  /** Another broker over the same partitions, with caches of its own. */
  newBroker(): Broker {
    return new Broker(this.#layout);
  }

  async restart(partition: number): Promise<void> {
    await this.#partitions[partition].close();
    await this.#open(partition);
  }

  /** Waits for the flushes and merges under way. */
  async settle(): Promise<void> {
    for (const partition of this.#partitions) await partition.settle();
  }

  /** Merges each partition of each collection into one segment. */
  async compact(): Promise<void> {
    for (const partition of this.#partitions) await partition.compact();
  }

  async close(): Promise<void> {
    await Promise.all(this.#partitions.map((partition) => partition.close()));
  }

  async #open(partition: number): Promise<void> {
    const { directories, options } = this;
    this.#partitions[partition] = await LocalPartition.open({
      directory: directories[partition],
      partition,
      partitionCount: directories.length,
      tuning: options.tuning,
    });
  }
}

/** A partition that outlasts restarts of the one behind it. */
function forwardingTo(current: () => Partition): Partition {
  return {
    pin: (request) => current().pin(request),
    ticket: (deadline) => current().ticket(deadline),
    write: (request, deadline) => current().write(request, deadline),
    rebuild: (request, deadline) => current().rebuild(request, deadline),
    changes: (request, deadline) => current().changes(request, deadline),
    status: (deadline) => current().status(deadline),
    catalog: (deadline) => current().catalog(deadline),
    putCatalog: (catalog, commit, deadline) => current().putCatalog(catalog, commit, deadline),
  };
}
