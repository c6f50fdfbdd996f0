import { join } from "node:path";
import type { Directory } from "../backend/storage/directory.ts";
import { DiskDirectory } from "../backend/storage/disk-directory.ts";
import { MemoryDirectory } from "../backend/storage/memory-directory.ts";
import { Broker } from "../broker/broker.ts";
import { newStoreId } from "../core/catalog.ts";
import type { LayoutDescription, LayoutHost, WantedLayout } from "../core/layouts.ts";
import { LocalLayout, type LocalLayoutOptions } from "./local-layout.ts";

export interface LocalClusterOptions extends LocalLayoutOptions {
  readonly partitions: number;
  /** A folder for the partitions' folders. Without it, `directories` or `directoryOf`, they live in memory. */
  readonly data?: string;
  /** Those of the first layout. */
  readonly directories?: readonly Directory[];
  readonly directoryOf?: (layoutId: string, partition: number) => Directory;
}

/** The real broker and backends in one process, with no sockets between them. */
export class LocalCluster implements LayoutHost {
  readonly broker: Broker;
  readonly #layouts = new Map<string, Promise<LocalLayout>>();
  #current: LocalLayout;

  private constructor(
    private readonly first: LocalLayout,
    private readonly options: LocalClusterOptions,
  ) {
    this.#layouts.set("", Promise.resolve(first));
    this.#current = first;
    this.broker = this.newBroker();
  }

  static async open(options: LocalClusterOptions): Promise<LocalCluster> {
    const directories = options.directories ?? (await directoriesOf("", options.partitions, options));
    return new LocalCluster(await LocalLayout.open("", directories, options), options);
  }

  /** Another broker over the same partitions, with caches of its own. It starts in the first layout. */
  newBroker(): Broker {
    return new Broker(this.first, this);
  }

  restart(partition: number): Promise<void> {
    return this.#current.restart(partition);
  }

  /** Waits for the flushes and merges under way. */
  async settle(): Promise<void> {
    for (const partition of this.#current.running) await partition.settle();
  }

  /** Merges each partition of each collection into one segment. */
  async compact(): Promise<void> {
    for (const partition of this.#current.running) await partition.compact();
  }

  create({ partitions }: WantedLayout): Promise<LocalLayout> {
    return this.open({ id: newStoreId(), partitions });
  }

  open({ id, partitions }: Omit<LayoutDescription, "backends">): Promise<LocalLayout> {
    const { options } = this;
    const layout =
      this.#layouts.get(id) ??
      directoriesOf(id, partitions, options).then((directories) => LocalLayout.open(id, directories, options));
    this.#layouts.set(id, layout);
    return layout;
  }

  async adopt(description: LayoutDescription): Promise<void> {
    const layout = await this.open(description);
    if (!(await layout.running[0].catalog()).departure) this.#current = layout;
  }

  /** An emptied layout costs next to nothing, and stays to tell new brokers where the cluster went. */
  async release(): Promise<void> {}

  async close(): Promise<void> {
    await Promise.all(
      [...this.#layouts.values()].map((opening) =>
        opening.then(
          (layout) => layout.close(),
          () => {},
        ),
      ),
    );
  }
}

function directoriesOf(id: string, count: number, { data, directoryOf }: LocalClusterOptions): Promise<Directory[]> {
  const directory = async (_: unknown, index: number) =>
    directoryOf?.(id, index) ??
    (data === undefined ? new MemoryDirectory() : DiskDirectory.create(join(data, id, `partition-${index}`)));
  return Promise.all(Array.from({ length: count }, directory));
}
