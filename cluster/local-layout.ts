import { LocalPartition } from "../backend/local-partition.ts";
import type { Directory } from "../backend/storage/directory.ts";
import type { Tuning } from "../backend/tuning.ts";
import type { LayoutDescription } from "../core/layouts.ts";
import type { Layout, Partition } from "../core/partition.ts";

export interface LocalLayoutOptions {
  readonly tuning?: Partial<Tuning>;
  /** Stands between brokers and each partition. The first layout's id is "". */
  readonly wrap?: (partition: Partition, index: number, layoutId: string) => Partition;
  readonly placement?: Layout["placement"];
}

/** Partitions in this process. */
export class LocalLayout implements Layout {
  readonly partitions: readonly Partition[];
  readonly description: LayoutDescription;
  readonly placement: Layout["placement"];
  /** What stands behind `partitions` now. */
  readonly running: LocalPartition[] = [];

  private constructor(
    id: string,
    private readonly directories: readonly Directory[],
    private readonly options: LocalLayoutOptions,
  ) {
    const { wrap = (partition) => partition } = options;
    this.partitions = directories.map((_, index) =>
      wrap(
        forwardingTo(() => this.running[index]),
        index,
        id,
      ),
    );
    this.description = { id, partitions: directories.length, backends: [] };
    this.placement = options.placement;
  }

  static async open(id: string, directories: readonly Directory[], options: LocalLayoutOptions): Promise<LocalLayout> {
    const layout = new LocalLayout(id, directories, options);
    try {
      for (const index of directories.keys()) await layout.#open(index);
    } catch (error) {
      await layout.close();
      throw error;
    }
    return layout;
  }

  address(): string {
    return "in process";
  }

  async restart(partition: number): Promise<void> {
    await this.running[partition].close();
    await this.#open(partition);
  }

  async close(): Promise<void> {
    await Promise.all(this.running.map((partition) => partition.close()));
  }

  async #open(partition: number): Promise<void> {
    const { directories, options } = this;
    this.running[partition] = await LocalPartition.open({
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
