import type { ReplicaStatus } from "./api.ts";
import type { Catalog, CollectionRef } from "./catalog.ts";
import type { Deadline } from "./deadline.ts";
import { ConcordError, hasCode } from "./errors.ts";
import { type Partitioning, partitionOf } from "./ids.ts";
import type { LayoutDescription } from "./layouts.ts";
import type { ReadName, ReadReply, ReadRequest, ReadResult } from "./reads.ts";

/**
 * One partition as the broker sees it, remote or in process. ABORTED from any call means that what the
 * caller assumed (a collection's revision, a snapshot's version) is out of date and that nothing was done.
 */
export interface Partition {
  /** Costs nothing by itself: the lease's first read pins the snapshot. */
  pin(request: PinRequest): Lease;
  /** A ticket orders a write after every write whose ticket was issued earlier. */
  ticket(deadline: Deadline): Promise<string>;
  /** Resolves once the changes are on disk and every later pin sees them. OUT_OF_RANGE asks for a new ticket. */
  write(request: WriteRequest, deadline: Deadline): Promise<WriteReply>;
  /** Reports on the collection's pending reindex. INVALID_ARGUMENT names a document that does not fit it. */
  rebuild(request: RebuildRequest, deadline: Deadline): Promise<RebuildReport>;
  /** A page of a feed of documents, for a `Mirror`. FAILED_PRECONDITION means that the feed is lost. */
  changes(request: ChangesRequest, deadline: Deadline): Promise<ChangesPage>;
  status(deadline: Deadline): Promise<PartitionReport>;
  catalog(deadline: Deadline): Promise<Catalog>;
  /** With `commit`, ABORTED unless the catalog is the next revision. Without, any newer one is taken. */
  putCatalog(catalog: Catalog, commit: boolean, deadline: Deadline): Promise<void>;
}

/** The partitions of a cluster, by number. */
export interface Layout {
  readonly partitions: readonly Partition[];
  readonly description: LayoutDescription;
  /** Where a partition runs, for errors and status. */
  address(partition: number): string;
  /** Only where partitions have replicas. */
  replicas?(partition: number): ReplicaStatus[];
  /** Changes whenever an operator promotes a replica, which may take the partition back in time. */
  promotedAt?(partition: number): number | undefined;
  /** Puts documents elsewhere than their collection's partitioning would. Only a simulated cluster has it. */
  readonly placement?: (id: string) => number;
}

export function partitionIn(layout: Layout, id: string, partitioning: Partitioning): number {
  return layout.placement?.(id) ?? partitionOf(id, layout.partitions.length, partitioning);
}

export interface PinRequest {
  readonly collection: CollectionRef;
  /** When not empty, the snapshot must have this version. */
  readonly version: string;
  /**
   * When above 0, the snapshot stays available for this long after each use, and `version` may name an
   * older snapshot that is being kept so.
   */
  readonly keepMs: number;
  /** With a `version`: nothing need be held between reads, so a later one may be ABORTED like the first. */
  readonly isBrief?: boolean;
  /** From a primary, to compare a replica that may not answer yet: the feed that it is sending there. */
  readonly feed?: string;
}

/** The replica that held a lease has stopped answering. A new lease will find another, perhaps at another version. */
export class ReplicaLost extends ConcordError {
  constructor(cause: unknown) {
    super("ABORTED", `a replica was lost (${ConcordError.from(cause).message})`, { cause });
  }
}

/** A hold on one snapshot, which all of its reads see. */
export interface Lease {
  read<Name extends ReadName>(name: Name, request: ReadRequest<Name>, deadline: Deadline): Promise<ReadReply<Name>>;
  /** Reads that are under way still finish. */
  release(): void;
}

/** Runs `work` on the latest snapshot, and lets go of it however that ends. */
export async function withLease<Result>(
  partition: Pick<Partition, "pin">,
  collection: CollectionRef,
  work: (lease: Lease) => Promise<Result>,
): Promise<Result> {
  const lease = partition.pin({ collection, version: "", keepMs: 0 });
  return work(lease).finally(() => lease.release());
}

export function readOnce<Name extends ReadName>(
  partition: Pick<Partition, "pin">,
  collection: CollectionRef,
  name: Name,
  request: ReadRequest<Name>,
  deadline: Deadline,
): Promise<ReadResult<Name>> {
  return withLease(partition, collection, async (lease) => (await lease.read(name, request, deadline)).result);
}

/** Sends a write under a fresh ticket, and under another if it merely lost a race. */
export async function writeInOrder(
  partition: Pick<Partition, "ticket" | "write">,
  request: Omit<WriteRequest, "ticket">,
  deadline: Deadline,
): Promise<WriteReply> {
  for (;;) {
    try {
      return await partition.write({ ...request, ticket: await partition.ticket(deadline) }, deadline);
    } catch (error) {
      if (!hasCode(error, "OUT_OF_RANGE")) throw error;
    }
  }
}

export interface WriteRequest {
  readonly collection: CollectionRef;
  readonly ticket: string;
  /** `put` adds or replaces, `patch` changes the given members of a document that exists, and `merge` also adds. */
  readonly action: "put" | "patch" | "merge" | "delete";
  readonly ids: readonly string[];
  /** One line of JSON for each id, already checked against the schema. Empty for `delete`. */
  readonly jsonLines: Uint8Array;
  /** For a `delete`, unless empty: each id's document goes only if it still has this digest. */
  readonly digests?: string[];
}

export interface WriteReply {
  /** How many of the ids were dealt with. A `merge` into large documents stops early, and the rest is sent again. */
  readonly handled: number;
  /** The rows of a `merge` whose results would not be valid documents, by their place in `ids`. */
  readonly rejected: { readonly place: number; readonly message: string }[];
  /** How many of the changed ids had a document before. */
  readonly existing: number;
  /** For a write of one id: the document after a `patch` or before a `delete`, or "". */
  readonly document: string;
}

export interface ChangesRequest {
  readonly collection: CollectionRef;
  /** "" opens a feed, whose first page is empty. Then each page's `token`, once. */
  readonly token: string;
}

/** A feed gives every document, and then each one again whenever it changes. A page has their latest state. */
export interface ChangesPage {
  readonly token: string;
  readonly ids: string[];
  /** One line for each of `ids`. */
  readonly jsonLines: Uint8Array;
  readonly deleted: string[];
  /** About how many documents are waiting. At 0, the pages so far hold every write that has been applied. */
  readonly remaining: number;
}

export interface RebuildRequest {
  readonly collection: CollectionRef;
  /** Whether the caller will see the reindex through. The copy then starts, and the reply waits a little for it. */
  readonly isWaiting: boolean;
}

export interface RebuildReport {
  readonly copied: number;
  readonly total: number;
  /** Every document fits the pending definition and is in the second store, as every later one will be. */
  readonly isReady: boolean;
  /** How long ago a caller last waited. */
  readonly idleMs: number;
}

export interface PartitionReport {
  readonly catalogRevision: number;
  readonly collections: readonly CollectionReport[];
  /** Those that cursors and exports may come back to. */
  readonly keptSnapshots: number;
}

export interface CollectionReport {
  readonly id: string;
  readonly documents: number;
  readonly segments: number;
  readonly diskBytes: number;
  /** Whether segments are being written or merged. */
  readonly busy: boolean;
}
