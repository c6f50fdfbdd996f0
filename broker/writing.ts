/** How any change to documents reaches its partition. */
import type { Deadline } from "../core/deadline.ts";
import { type Layout, partitionIn, type WriteReply, type WriteRequest, writeInOrder } from "../core/partition.ts";
import type { Collection } from "./collections.ts";
import { partitionFailure } from "./partition-failure.ts";

export function partitionFor(layout: Layout, { schema }: Collection, id: string): number {
  return partitionIn(layout, id, schema.partitioning);
}

export function sendWrite(
  layout: Layout,
  index: number,
  request: Omit<WriteRequest, "ticket">,
  deadline: Deadline,
): Promise<WriteReply> {
  return writeInOrder(layout.partitions[index], request, deadline).catch((error) => {
    throw partitionFailure(layout, index, error, "UNAVAILABLE");
  });
}
