import type { Deadline } from "../deadline.ts";
import type { Partition } from "../partition.ts";

/** What a replica offers besides its partition. */
export interface ReplicaCalls {
  /** Resolves if the replica would answer a search now. UNAVAILABLE says why not. */
  probe(deadline: Deadline): Promise<void>;
  /** From a primary: ends the feed that the replica was following, and opens another. */
  follow(request: FollowRequest, deadline: Deadline): Promise<FollowReply>;
  /** Resolves once the steps are on disk. Sending them again is safe. FAILED_PRECONDITION means the feed has ended. */
  mirror(request: MirrorRequest, deadline: Deadline): Promise<void>;
}

/** A connection to a replica. */
export interface Peer extends Partition, ReplicaCalls {
  close(): void;
}

/** Reaches the folder with this id, and nothing else that may be at the address. */
export type Dial = (address: string, folderId: string) => Peer;

export interface FollowRequest {
  /** Each set counts its own epochs, so only the two together name a primary. */
  readonly setId: string;
  readonly epoch: number;
  /** Random for each spell of a primary. */
  readonly reign: string;
  /** The replica is out of sync, and may differ from the primary in any way. */
  readonly isCopy: boolean;
}

/** How a follower may differ from the others of a primary that has gone. */
export interface Tail {
  /** Whose steps it has, with none left out. "" if nobody's. */
  readonly reign: string;
  readonly catalogRevision: number;
  /** The ids in the steps that it does not know every in-sync replica to have. */
  readonly unconfirmed: { readonly generation: string; readonly ids: string[] }[];
}

export interface FollowReply {
  readonly feed: string;
  readonly tail: Tail;
}

export interface MirrorRequest {
  readonly feed: string;
  readonly steps: Step[];
  /** Every in-sync replica has the steps up to this position. */
  readonly confirmed: number;
}

/** One change on the primary. */
export interface Step {
  readonly position: number;
  /** JSON, or "". It comes before the changes. */
  readonly catalog: string;
  readonly collections: CollectionChanges[];
  /** With this step the follower equals the primary, and takes its versions from then on. */
  readonly equalizes: boolean;
}

export interface CollectionChanges {
  readonly generation: string;
  /** Whole documents and deletions, as in a log record. */
  readonly changes: Uint8Array;
  /** The primary's version once they are applied. */
  readonly version: string;
}
