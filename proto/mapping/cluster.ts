import type { concord } from "#wire";
import type { ClusterStatus, CollectionInfo, ReplicaStatus } from "../../core/api.ts";
import type { CollectionDefinition } from "../../core/schema.ts";
import { mapValues, plain } from "./plain.ts";

/** Serves a definition, and a collection with its name. */
export function definitionToWire<Definition extends CollectionDefinition>(
  definition: Definition,
): Omit<Definition, "synonyms"> & { synonyms?: concord.v1.Synonyms.$Properties } {
  const { synonyms } = definition;
  return { ...definition, synonyms: synonyms && { sets: synonyms.map((members) => ({ members })) } };
}

export function definitionFromWire(
  message: concord.v1.PutCollectionRequest | concord.v1.ReindexRequest | concord.v1.Collection,
): CollectionDefinition {
  return {
    fields: mapValues(message.fields, (field) => plain(field)),
    ...plain(message, ["collection", "name", "fields", "synonyms"]),
    ...(message.synonyms && { synonyms: message.synonyms.sets.map(({ members }) => members) }),
  } as CollectionDefinition;
}

export function collectionFromWire(message: concord.v1.Collection | null): CollectionInfo {
  const collection = message as concord.v1.Collection;
  return { name: collection.name, id: collection.id, ...definitionFromWire(collection) };
}

export function statusFromWire(message: concord.v1.GetStatusResponse): ClusterStatus {
  const usage = ({ documents, segments, diskBytes, busy }: Omit<concord.v1.CollectionStatus, "name">) => ({
    documents: Number(documents),
    segments,
    diskBytes: Number(diskBytes),
    busy,
  });
  const { uptimeMs, searches, documentsWritten } = message.activity as concord.v1.Activity;
  const { repartition } = message;
  return {
    ...(repartition && { repartition: { partitions: repartition.partitions, backends: repartition.backends } }),
    activity: { uptimeMs: Number(uptimeMs), searches: Number(searches), documentsWritten: Number(documentsWritten) },
    partitions: message.partitions.map((partition) => ({
      partition: Number(partition.partition),
      address: partition.address,
      up: partition.up === true,
      ...(partition.error !== null && { error: partition.error }),
      ...(partition.replicas.length > 0 && { replicas: partition.replicas.map((it) => plain(it) as ReplicaStatus) }),
      ...usage(partition),
      collections: partition.collections.map((collection) => ({ name: collection.name, ...usage(collection) })),
    })),
  };
}
