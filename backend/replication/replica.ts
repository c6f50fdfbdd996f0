import type { Catalog } from "../../core/catalog.ts";
import type { Deadline } from "../../core/deadline.ts";
import { ConcordError } from "../../core/errors.ts";
import type {
  ChangesPage,
  ChangesRequest,
  Lease,
  PartitionReport,
  PinRequest,
  RebuildReport,
  RebuildRequest,
  WriteReply,
  WriteRequest,
} from "../../core/partition.ts";
import type { FollowReply, FollowRequest, MirrorRequest, ReplicaCalls } from "../../core/replication/peer.ts";
import type { Identity } from "../../proto/backend-service.ts";
import type { Member } from "../../proto/partition-server.ts";
import type { LocalPartition } from "../local-partition.ts";
import type { Directory } from "../storage/directory.ts";
import type { Primary } from "./primary.ts";
import { SetBinding } from "./set-binding.ts";
import { Standing, type StandingOptions } from "./standing.ts";

export type ReplicaOptions = Omit<StandingOptions, "local" | "folderId" | "place" | "address"> & {
  readonly directory: Directory;
};

/** A partition that is one of several copies. It lets through each call that its standing allows. */
export class Replica implements Member, ReplicaCalls {
  #standing: Standing | undefined;

  private constructor(
    private readonly local: LocalPartition,
    private readonly options: ReplicaOptions,
    private readonly binding: SetBinding,
  ) {}

  static async open(local: LocalPartition, options: ReplicaOptions): Promise<Replica> {
    return new Replica(local, options, await SetBinding.open(options.directory));
  }

  /** Takes part in the set. The others reach it at `address`. */
  announce(address: string): void {
    const { local, options } = this;
    const { folderId, partition, partitionCount } = local.identity;
    const place = { partition, partitionCount };
    this.#standing = new Standing({ ...options, local, folderId, place, address }, this.binding);
  }

  get replica(): ReplicaCalls {
    return this;
  }

  get identity(): Identity {
    // No fixed list of backends may take it for a member, even if it once was one.
    return { ...this.local.identity, members: [] };
  }

  async join(): Promise<void> {
    throw new ConcordError("FAILED_PRECONDITION", "this backend is a replica, so its broker needs --etcd");
  }

  pin(request: PinRequest): Lease {
    const lease = this.local.pin(request);
    const { follower, primary } = this.#standing ?? {};
    const { wholeness } = follower ?? {};
    const check = () => {
      if (request.feed) {
        if (!follower?.isFedBy(request.feed)) throw new ConcordError("FAILED_PRECONDITION", "the feed has ended");
        return;
      }
      const now = this.#answering();
      const isUnbroken = primary ? now.primary === primary : wholeness && now.follower.wholeness === wholeness;
      if (!isUnbroken) throw new ConcordError("UNAVAILABLE", "it has had to catch up");
    };
    return {
      // The check before a read spares the work. The one after it is what counts, since a process may pause anywhere.
      read: async (name, body, deadline) => {
        check();
        return lease.read(name, body, deadline).finally(check);
      },
      release: () => lease.release(),
    };
  }

  async probe(): Promise<void> {
    this.#answering();
  }

  async status(): Promise<PartitionReport> {
    this.#answering();
    return this.local.status();
  }

  async changes(request: ChangesRequest, deadline: Deadline): Promise<ChangesPage> {
    this.#leading();
    return this.local.changes(request, deadline).finally(() => this.#leading());
  }

  async ticket(): Promise<string> {
    return this.#leading().ticket();
  }

  async write(request: WriteRequest, deadline: Deadline): Promise<WriteReply> {
    return this.#leading().write(request, deadline);
  }

  async rebuild(request: RebuildRequest, deadline: Deadline): Promise<RebuildReport> {
    return (this.#answering().primary ?? this.local).rebuild(request, deadline);
  }

  async catalog(): Promise<Catalog> {
    return this.#leading()
      .catalog()
      .finally(() => this.#leading());
  }

  async putCatalog(catalog: Catalog, commit: boolean): Promise<void> {
    return this.#leading().putCatalog(catalog, commit);
  }

  async follow(request: FollowRequest): Promise<FollowReply> {
    const standing = this.#announced();
    const check = () => {
      const { mismatch, mayFound, view, primary, isInSync } = standing;
      const { record } = view;
      if (mismatch) throw new ConcordError("FAILED_PRECONDITION", mismatch);
      const isCurrent = !mayFound && record?.id === request.setId && record.epoch === request.epoch;
      // A copy passes through states that lack writes, so a replica that might take over never begins one.
      if (isCurrent && !primary && !(request.isCopy && isInSync)) return record;
      standing.hurry();
      throw new ConcordError("UNAVAILABLE", "it knows of another primary");
    };
    await this.binding.bind(check().id);
    check();
    return standing.follower.follow(request);
  }

  async mirror(request: MirrorRequest): Promise<void> {
    const standing = this.#announced();
    await standing.follower.mirror(request);
    if (request.steps.some(({ equalizes }) => equalizes)) standing.hurry();
  }

  /** Leaves the partition open. */
  async close(): Promise<void> {
    const standing = this.#standing;
    this.#standing = undefined;
    await standing?.close();
    await this.binding.settle();
  }

  #announced(): Standing {
    if (this.#standing) return this.#standing;
    throw new ConcordError("UNAVAILABLE", "it is starting or stopping");
  }

  #answering(): Standing {
    const standing = this.#announced();
    const { refusal } = standing;
    if (refusal) throw new ConcordError("UNAVAILABLE", refusal);
    return standing;
  }

  #leading(): Primary {
    const { primary } = this.#answering();
    if (primary) return primary;
    throw new ConcordError("UNAVAILABLE", "it is not the primary");
  }
}
