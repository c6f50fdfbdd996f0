import { randomBytes } from "node:crypto";
import { statfs } from "node:fs/promises";
import { freemem } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { hasLeft } from "../core/catalog.ts";
import { stepDeadline } from "../core/deadline.ts";
import { ConcordError, invalid } from "../core/errors.ts";
import type { LayoutDescription, LayoutHost, WantedLayout } from "../core/layouts.ts";
import { DEFAULTS, formatBytes } from "../core/limits.ts";
import type { Log } from "../core/log.ts";
import type { Layout, PartitionReport } from "../core/partition.ts";
import { allEnded } from "../core/task-queue.ts";
import { ClusterFolder } from "./cluster-folder.ts";
import type { FixedLayout } from "./fixed-layout.ts";
import { SupervisedBackend } from "./supervised-backend.ts";

/** How often the processes of a layout that was left are asked whether a cursor or an export still needs them. */
const LINGER_MS = 2000;
/** A copy needs room for the documents, and for its merges. */
const ROOM_FACTOR = 1.5;
/** About the least that a backend's process takes once it has indexed something. */
const PROCESS_BYTES = 100 * 1024 * 1024;

/** Of the machine's memory. During a repartition, each layout has this much. */
const ALL_CACHES_SHARE = 1 / 4;

export interface SupervisionOptions {
  readonly data: string;
  /** For a new folder. Default 3. */
  readonly partitions?: number;
  /** For each backend. */
  readonly cacheBytes?: number;
  readonly vectorBytes?: number;
  /** The backends' entries go here too. */
  readonly log: Log;
}

/** Ports change with every start, so a layout is found again by its folder. */
interface SupervisedDescription extends LayoutDescription {
  readonly folder: number;
}

interface Running {
  readonly backends: SupervisedBackend[];
  readonly layout: Promise<FixedLayout>;
}

/** Layouts in one folder, with a child process for each partition. */
export class SupervisedHost implements LayoutHost {
  readonly #folder: ClusterFolder;
  /** Other users of the machine can reach the backends' ports too. */
  readonly #secret = randomBytes(32).toString("base64url");
  /** These two are by the number of the layout's folder. */
  readonly #running = new Map<number, Running>();
  readonly #released = new Set<number>();
  readonly #closing = new AbortController();
  #inUse = 0;
  #highest = 0;

  constructor(private readonly options: SupervisionOptions) {
    this.#folder = new ClusterFolder(options.data);
    process.on("exit", this.#killAll);
  }

  get backends(): readonly SupervisedBackend[] {
    return this.#running.get(this.#inUse)?.backends ?? [];
  }

  /** Starts the layout in use, and removes what an interrupted repartition has no more use for. */
  async start(): Promise<Layout> {
    const { data, partitions: requested, log } = this.options;
    const inUse = await this.#folder.layoutInUse();
    if (inUse === undefined) await this.#folder.create(0, requested ?? DEFAULTS.partitions);
    this.#inUse = inUse ?? 0;
    const layouts = await this.#folder.layouts();
    this.#highest = Math.max(...layouts);
    const { length } = await this.#folder.partitionFolders(this.#inUse);
    if (requested !== undefined && requested !== length) {
      const problem = `${data} holds ${length} partitions, not ${requested}`;
      // The command line that started a cluster must go on starting it after a repartition.
      if (this.#highest > 0) log.warn({}, `${problem}; --partitions only applies to a new folder`);
      else
        throw new ConcordError(
          "FAILED_PRECONDITION",
          `${problem}; leave out --partitions, and then use concord repartition`,
        );
    }
    const layout = await this.#launch(this.#inUse);
    if (layouts.length === 1) return layout;
    const catalog = await layout.partitions[0].catalog(stepDeadline());
    if (this.#inUse > 0 && !catalog.arrival?.isComplete) {
      throw new ConcordError("DATA_LOSS", `${this.#folder.pathOf(this.#inUse)} is marked as in use, but is incomplete`);
    }
    // Once the cluster has left, it may have gone on to any later layout.
    const isNeeded = (other: number) =>
      other === this.#inUse ||
      (other > this.#inUse && hasLeft(catalog)) ||
      (catalog.departure && other === folderOf(catalog.departure.to));
    for (const other of layouts) if (!isNeeded(other)) await this.#folder.remove(other);
    return layout;
  }

  async create({ partitions, backends }: WantedLayout): Promise<Layout> {
    if (backends.length > 0)
      throw invalid("this cluster runs under serve, which starts its own backends: give no addresses");
    await this.#checkRoom(partitions);
    const folder = ++this.#highest;
    try {
      await this.#folder.create(folder, partitions);
      return await this.#launch(folder);
    } catch (error) {
      await this.#folder.remove(folder);
      throw error;
    }
  }

  async open(description: LayoutDescription): Promise<Layout> {
    const folder = folderOf(description);
    const path = this.#folder.pathOf(folder);
    if (!this.#running.has(folder)) {
      const isGone = (await this.#folder.partitionFolders(folder)).length === 0 || this.#released.has(folder);
      if (isGone) throw new ConcordError("NOT_FOUND", `the partitions in ${path} are gone`);
    }
    const layout = await this.#launch(folder);
    if (layout.description.id === description.id) return layout;
    throw new ConcordError("DATA_LOSS", `the partitions in ${path} have been emptied or replaced`);
  }

  async adopt(description: LayoutDescription): Promise<void> {
    const folder = folderOf(description);
    await this.#folder.markInUse(folder);
    if (folder <= this.#inUse) return;
    this.#inUse = folder;
    const pids = this.backends.map(({ pid }) => pid);
    this.options.log.info({ pids }, `repartitioned; now serving from ${this.#folder.pathOf(folder)}`);
  }

  /** Processes that cursors or exports still read from are stopped later. */
  async release(description: LayoutDescription): Promise<void> {
    const folder = folderOf(description);
    if (folder === this.#inUse || this.#released.has(folder)) return;
    this.#released.add(folder);
    if (!(await this.#isRead(folder))) return this.#remove(folder);
    this.#linger(folder).catch((error) => {
      if (!this.#closing.signal.aborted) this.options.log.warn({}, ConcordError.from(error).message);
    });
  }

  keepForDraining(): void {
    for (const backend of this.#allBackends) backend.isNeededToDrain = true;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#running.keys()].map((folder) => this.#stop(folder)));
    process.off("exit", this.#killAll);
  }

  #launch(folder: number): Promise<FixedLayout> {
    let running = this.#running.get(folder);
    if (!running) {
      const backends: SupervisedBackend[] = [];
      const layout = this.#startBackends(folder, backends).catch(async (error) => {
        await Promise.all(backends.map((backend) => backend.stop()));
        this.#running.delete(folder);
        throw error;
      });
      running = { backends, layout };
      this.#running.set(folder, running);
    }
    return running.layout;
  }

  async #startBackends(folder: number, backends: SupervisedBackend[]): Promise<FixedLayout> {
    const { cacheBytes, vectorBytes, log } = this.options;
    const folders = await this.#folder.partitionFolders(folder);
    if (this.#closing.signal.aborted) throw new ConcordError("UNAVAILABLE", "the cluster is shutting down");
    // Only this process talks to the backends, so they stay on loopback wherever the broker listens.
    const shared = {
      partitionCount: folders.length,
      listen: { host: DEFAULTS.host, port: 0 },
      cacheBytes,
      cacheShare: ALL_CACHES_SHARE / folders.length,
      vectorBytes,
    };
    backends.push(
      ...folders.map((data, partition) => new SupervisedBackend({ data, partition, ...shared }, this.#secret, log)),
    );
    // The connection's code loads while the backends start.
    const loading = import("./fixed-layout.ts");
    await allEnded(backends.map((backend) => backend.start()));
    const addresses = backends.map(({ address }) => address);
    return (await loading).FixedLayout.connect(addresses, {
      credentials: { key: this.#secret },
      log,
      notes: { folder },
    });
  }

  /** The new backends share the machine with the live cluster, which must not run out of disk or memory. */
  async #checkRoom(partitions: number): Promise<void> {
    const collections = (await this.#reports(this.#inUse)).flatMap((report) => report.collections);
    const stored = collections.reduce((sum, { diskBytes }) => sum + diskBytes, 0);
    const { bavail, bsize } = await statfs(this.#folder.path);
    checkFree(`disk space in ${this.#folder.path}`, ROOM_FACTOR * stored, bavail * bsize);
    checkFree(`memory for ${partitions} more processes`, partitions * PROCESS_BYTES, freemem());
  }

  async #reports(folder: number): Promise<PartitionReport[]> {
    const partitions = (await this.#running.get(folder)?.layout)?.partitions ?? [];
    return Promise.all(partitions.map((partition) => partition.status(stepDeadline())));
  }

  /** A backend that has died has lost its snapshots, and with them every cursor and export. */
  async #isRead(folder: number): Promise<boolean> {
    return (await this.#reports(folder).catch(() => [])).some(({ keptSnapshots }) => keptSnapshots > 0);
  }

  async #linger(folder: number): Promise<void> {
    do await sleep(LINGER_MS, undefined, { signal: this.#closing.signal });
    while (await this.#isRead(folder));
    await this.#remove(folder);
  }

  async #remove(folder: number): Promise<void> {
    await this.#stop(folder);
    await this.#folder.remove(folder);
  }

  async #stop(folder: number): Promise<void> {
    const { backends = [], layout } = this.#running.get(folder) ?? {};
    void layout?.then(
      (it) => it.close(),
      () => {},
    );
    await Promise.all(backends.map((backend) => backend.stop()));
    this.#running.delete(folder);
  }

  readonly #killAll = (): void => {
    for (const backend of this.#allBackends) backend.kill();
  };

  get #allBackends(): SupervisedBackend[] {
    return [...this.#running.values()].flatMap(({ backends }) => backends);
  }
}

function checkFree(what: string, needed: number, free: number): void {
  if (needed <= free) return;
  const problem = `the repartition needs ${formatBytes(needed)} of ${what}, and ${formatBytes(free)} is free`;
  throw new ConcordError("FAILED_PRECONDITION", problem);
}

function folderOf(description: LayoutDescription): number {
  return (description as SupervisedDescription).folder;
}
