/** How any change to documents reaches its partition. */
import type { Deadline } from "../core/deadline.ts";
import { hasCode } from "../core/errors.ts";
import { type Layout, partitionIn, type WriteReply, type WriteRequest } from "../core/partition.ts";
import type { Collection } from "./collections.ts";
import { partitionFailure } from "./partition-failure.ts";

export function partitionFor(layout: Layout, { schema }: Collection, id: string): number {
  return partitionIn(layout, id, schema.partitioning);
}

export async function sendWrite(
  layout: Layout,
  index: number,
  request: Omit<WriteRequest, "ticket">,
  deadline: Deadline,
): Promise<WriteReply> {
  const partition = layout.partitions[index];
  for (;;) {
    try {
      return await partition.write({ ...request, ticket: await partition.ticket(deadline) }, deadline);
    } catch (error) {
      if (!hasCode(error, "OUT_OF_RANGE")) throw partitionFailure(layout, index, error, "UNAVAILABLE");
    }
  }
}

/** A failure is reported only once the rest have ended, so that a retry does not race them. */
export async function allEnded(sends: readonly Promise<void>[]): Promise<void> {
  await Promise.allSettled(sends);
  await Promise.all(sends);
}
