import type { CollectionRef } from "../core/catalog.ts";
import type { Deadline } from "../core/deadline.ts";
import { hasCode } from "../core/errors.ts";
import type { Layout, Partition } from "../core/partition.ts";
import { partitionFailure } from "./partition-failure.ts";
import { keepSnapshots, type PinOptions } from "./pinned-partitions.ts";

/**
 * Keeps snapshots that no failover can take back, for a change that is decided by what they hold. A replica may show
 * writes that not every other has yet. A write of nothing waits for those, and its ticket ties it to one primary.
 */
export async function keepSettledSnapshots(
  layout: Layout,
  collection: CollectionRef,
  deadline: Deadline,
): Promise<PinOptions> {
  if (!layout.replicas) return keepSnapshots(layout, collection, deadline);
  const nothing = { collection, action: "delete", ids: [], jsonLines: new Uint8Array() } as const;
  for (;;) {
    const tickets = await askAll(layout, (partition) => partition.ticket(deadline));
    const settle = () =>
      askAll(layout, (partition, index) => partition.write({ ...nothing, ticket: tickets[index] }, deadline));
    try {
      // Until a new primary has acknowledged something, a follower may still show the writes of the last.
      await settle();
      const kept = await keepSnapshots(layout, collection, deadline);
      await settle();
      return kept;
    } catch (error) {
      if (!hasCode(error, "OUT_OF_RANGE")) throw error;
    }
  }
}

function askAll<Result>(
  layout: Layout,
  call: (partition: Partition, index: number) => Promise<Result>,
): Promise<Result[]> {
  const asking = layout.partitions.map((partition, index) =>
    call(partition, index).catch((error) => {
      throw hasCode(error, "OUT_OF_RANGE") ? error : partitionFailure(layout, index, error, "UNAVAILABLE");
    }),
  );
  return Promise.all(asking);
}
