import type { CollectionRef } from "../core/catalog.ts";
import type { Deadline } from "../core/deadline.ts";
import { ConcordError } from "../core/errors.ts";
import type { Partitioning } from "../core/ids.ts";
import { DEFAULTS } from "../core/limits.ts";
import { type Layout, type Lease, type PinRequest, partitionIn, ReplicaLost } from "../core/partition.ts";
import type { ReadName, ReadRequest, ReadResult, StatisticsRequest, Work } from "../core/reads.ts";
import { isPartitionFault, partitionFailure } from "./partition-failure.ts";

const NOTHING: StatisticsRequest = { terms: [], fields: [] };

export interface PinOptions extends Omit<PinRequest, "version"> {
  /** The version that each partition must have, by number. */
  readonly versions?: readonly string[];
  /** Partitions to leave out. */
  readonly without?: ReadonlySet<number>;
}

/** One snapshot of each partition, held for the rounds of one request. */
export class PinnedPartitions {
  /** By partition number, once each has answered. */
  readonly versions: string[];
  /** The partitions that are pinned. */
  readonly numbers: readonly number[];
  /** The partitions that failed through a fault of their own. */
  readonly failed = new Set<number>();
  hasLostReplica = false;
  /** Hears what each read cost. */
  onWork: ((partition: number, work: Work) => void) | undefined;
  readonly #leases: (Lease | undefined)[] = [];
  #round: Promise<unknown>[] = [];

  constructor(
    readonly layout: Layout,
    private readonly options: PinOptions,
    readonly deadline: Deadline,
  ) {
    this.versions = layout.partitions.map((_, partition) => options.versions?.[partition] ?? "");
    this.numbers = [...layout.partitions.keys()].filter((partition) => !options.without?.has(partition));
  }

  /** Asks every pinned partition the same. The results are in the order of `numbers`. */
  readAll<Name extends ReadName>(name: Name, request: ReadRequest<Name>): Promise<ReadResult<Name>[]> {
    return this.round(this.numbers.map((partition) => this.read(partition, name, request)));
  }

  /** Makes sure that a partition is pinned, and at the version that was assumed, without asking it anything. */
  async confirm(partition: number): Promise<void> {
    if (!this.#leases[partition]) await this.read(partition, "statistics", NOTHING);
  }

  async confirmAll(): Promise<void> {
    await this.round(this.numbers.map((partition) => this.confirm(partition)));
  }

  /** Asks each id's partition about its ids, and returns the answers in the order of `ids`. */
  async readByIds<Answer>(
    ids: readonly string[],
    partitioning: Partitioning,
    ask: (partition: number, ids: string[]) => Promise<readonly Answer[]>,
  ): Promise<Answer[]> {
    const placesByPartition = new Map<number, number[]>();
    ids.forEach((id, place) => {
      const partition = partitionIn(this.layout, id, partitioning);
      if (!placesByPartition.get(partition)?.push(place)) placesByPartition.set(partition, [place]);
    });
    const answers = new Array<Answer>(ids.length);
    await this.round(
      Array.from(placesByPartition, async ([partition, places]) => {
        const own = await ask(
          partition,
          places.map((place) => ids[place]),
        );
        for (const [at, place] of places.entries()) answers[place] = own[at];
      }),
    );
    return answers;
  }

  /** Waits for reads that run side by side, or for the first of them to fail. */
  round<Result>(reads: Promise<Result>[]): Promise<Result[]> {
    this.#round = reads;
    return Promise.all(reads);
  }

  /** After a failure, waits for the rest of its round, so that `failed` is complete. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.#round);
  }

  async read<Name extends ReadName>(
    partition: number,
    name: Name,
    request: ReadRequest<Name>,
  ): Promise<ReadResult<Name>> {
    try {
      const { collection, keepMs, isBrief } = this.options;
      const version = this.versions[partition];
      this.#leases[partition] ??= this.layout.partitions[partition].pin({ collection, version, keepMs, isBrief });
      const reply = await this.#leases[partition].read(name, request, this.deadline);
      if (version !== "" && reply.version !== version) throw new ConcordError("ABORTED", "the snapshot was lost");
      this.versions[partition] = reply.version;
      this.onWork?.(partition, reply.work);
      return reply.result;
    } catch (cause) {
      if (cause instanceof ReplicaLost) this.hasLostReplica = true;
      const error = partitionFailure(this.layout, partition, cause);
      if (isPartitionFault(error)) this.failed.add(partition);
      throw error;
    }
  }

  release(): void {
    for (const lease of this.#leases) lease?.release();
  }
}

/** Runs `work` on pinned snapshots, and lets go of them however it ends. It starts again if a replica is lost. */
export async function withPinned<Result>(
  layout: Layout,
  options: PinOptions,
  deadline: Deadline,
  work: (pinned: PinnedPartitions) => Promise<Result>,
): Promise<Result> {
  const pinned = new PinnedPartitions(layout, options, deadline.share(1));
  try {
    return await work(pinned);
  } catch (error) {
    // The other partitions may still be working on an answer that nobody will read.
    pinned.deadline.cancel();
    if (!pinned.hasLostReplica) throw error;
  } finally {
    pinned.release();
  }
  return withPinned(layout, options, deadline, work);
}

/** Has every partition keep its present snapshot, and returns the options that pin those again. */
export function keepSnapshots(layout: Layout, collection: CollectionRef, deadline: Deadline): Promise<PinOptions> {
  const options = { collection, keepMs: DEFAULTS.snapshotIdleMs };
  return withPinned(layout, options, deadline, async (pinned) => {
    await pinned.confirmAll();
    return { ...options, versions: pinned.versions };
  });
}
