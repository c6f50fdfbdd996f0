import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { definitionKeys } from "../schema.ts";
import { textOrTree } from "./query-tree.ts";
import { count, queryText } from "./values.ts";

export const document = z.looseObject({}).describe("A JSON object, with the values that it was given.");

export const writeResponse = z.object({
  written: count,
  replaced: count.describe("How many of the written rows had the id of an existing document."),
  rejected: z.array(z.object({ line: count, message: z.string() })),
});

const id = z.union([z.string(), z.int()], "expected a string, or an integer below 2^53");

export const deleteRequest = z
  .strictObject({
    ids: z.array(id).describe("An id that has no document is passed over."),
    filter: textOrTree.describe("As a search's, in place of `ids`. It may not be blank: `*` is everything."),
    timeZone: queryText.describe("The IANA zone of the filter's days, months and years. Default UTC."),
    dryRun: z.boolean().describe("Only counts."),
  })
  .partial();

export const deleteResponse = z.object({ deleted: count });

export const reindexProgress = z.object({ copied: count, total: count });

export const repartitionRequest = z.strictObject({
  partitions: z.int().min(1).max(LIMITS.partitions),
  backends: z
    .array(z.string())
    .optional()
    .describe("HOST:PORT of each new backend, unless the cluster starts its own."),
});

const warning = z.string().optional().describe("Why some backends that are no longer needed could not be emptied.");

export const repartitionResponse = z.object({
  moved: z.boolean().describe("False if the cluster was already as asked."),
  partitions: count,
  backends: z.array(z.string()),
  pauseMs: count.describe("How long writes waited for the switch."),
  warning,
});

export const cancelRepartitionResponse = z.object({
  cancelled: z.boolean().describe("False if no repartition was under way."),
  warning,
});

export const renameRequest = z.strictObject({
  renames: z
    .array(z.strictObject({ from: z.string(), to: z.string() }))
    .min(1)
    .max(LIMITS.collections),
});

export const collectionInfo = z.object({
  name: z.string(),
  id: z.string().describe("Outlasts a reindex, and is new each time the name is created."),
  ...definitionKeys.shape,
  reindexing: z.boolean().optional().describe("Present while a reindex is pending."),
});

export const collectionList = z.object({ collections: z.array(collectionInfo) });

const usage = {
  documents: count,
  segments: count,
  diskBytes: count,
  busy: z.boolean().describe("Whether segments are being written or merged."),
};

const activity = z.object({
  uptimeMs: count,
  searches: count.describe("Those that were answered."),
  documentsWritten: count.describe("In batches that were acknowledged."),
});

export const replicaStatus = z.object({
  address: z.string(),
  role: z.enum(["primary", "follower", "joining"]).describe("All but `joining` have every acknowledged write."),
  up: z.boolean().describe("Whether it answers searches."),
  error: z.string().optional().describe("Why it does not."),
});

export const health = z.object({
  status: z.literal("ok"),
  replicas: z
    .array(z.object({ partition: count, up: count.describe("Those that answer searches."), total: count }))
    .optional()
    .describe("Only in a cluster on etcd."),
});

export const clusterStatus = z.object({
  activity: activity.describe("What the broker that answers has done since it started."),
  repartition: z
    .object({ partitions: count, backends: z.array(z.string()) })
    .optional()
    .describe("The new layout of a repartition that is under way or was interrupted."),
  partitions: z.array(
    z.object({
      partition: count,
      address: z.string(),
      up: z.boolean(),
      error: z.string().optional().describe("Why the partition is down."),
      replicas: z.array(replicaStatus).optional().describe("Only in a cluster on etcd."),
      ...usage,
      collections: z.array(z.object({ name: z.string(), ...usage })),
    }),
  ),
});

export type WriteResponse = z.output<typeof writeResponse>;
export type DeleteRequest = z.output<typeof deleteRequest>;
export type DeleteResponse = z.output<typeof deleteResponse>;
export type ReindexProgress = z.output<typeof reindexProgress>;
export type RepartitionRequest = z.output<typeof repartitionRequest>;
export type RepartitionResponse = z.output<typeof repartitionResponse>;
export type CancelRepartitionResponse = z.output<typeof cancelRepartitionResponse>;
export type RenameRequest = z.output<typeof renameRequest>;
export type CollectionInfo = z.output<typeof collectionInfo>;
export type Activity = z.output<typeof activity>;
export type HealthReport = z.output<typeof health>;
export type ReplicaStatus = z.output<typeof replicaStatus>;
export type ClusterStatus = z.output<typeof clusterStatus>;
export type PartitionStatus = ClusterStatus["partitions"][number];

export interface RepartitionProgress {
  readonly phase: "copying" | "checking" | "switching";
  /** In documents, over all collections. */
  readonly copied: number;
  readonly total: number;
}
