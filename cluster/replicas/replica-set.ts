import type { Catalog } from "../../core/catalog.ts";
import type { Deadline } from "../../core/deadline.ts";
import { hasCode } from "../../core/errors.ts";
import type {
  ChangesPage,
  ChangesRequest,
  Lease,
  Partition,
  PartitionReport,
  PinRequest,
  RebuildReport,
  RebuildRequest,
  WriteReply,
  WriteRequest,
} from "../../core/partition.ts";
import type { ReplicaLinks } from "./replica-links.ts";
import { RoamingLease } from "./roaming-lease.ts";

/** A partition's replicas as one `Partition`. Reads go to any that is in sync, and the rest waits for a primary. */
export class ReplicaSet implements Partition {
  constructor(readonly links: ReplicaLinks) {}

  pin(request: PinRequest): Lease {
    return new RoamingLease(this.links, request);
  }

  ticket(deadline: Deadline): Promise<string> {
    return this.#ask("changes", deadline, (primary, within) => primary.ticket(within));
  }

  /** It is sent again under the same ticket, which a new primary refuses with a call for a new one. */
  write(request: WriteRequest, deadline: Deadline): Promise<WriteReply> {
    return this.#ask("changes", deadline, (primary, within) => primary.write(request, within));
  }

  rebuild(request: RebuildRequest, deadline: Deadline): Promise<RebuildReport> {
    return this.#ask("changes", deadline, (primary, within) => primary.rebuild(request, within));
  }

  changes(request: ChangesRequest, deadline: Deadline): Promise<ChangesPage> {
    return this.#ask("changes", deadline, (primary, within) => primary.changes(request, within));
  }

  catalog(deadline: Deadline): Promise<Catalog> {
    return this.#ask("changes", deadline, (primary, within) => primary.catalog(within));
  }

  putCatalog(catalog: Catalog, commit: boolean, deadline: Deadline): Promise<void> {
    return this.#ask("changes", deadline, (primary, within) => primary.putCatalog(catalog, commit, within));
  }

  status(deadline: Deadline): Promise<PartitionReport> {
    return this.#ask("reads", deadline, (replica, within) => replica.status(within));
  }

  async #ask<Result>(
    kind: "reads" | "changes",
    deadline: Deadline,
    send: (replica: Partition, deadline: Deadline) => Promise<Result>,
  ): Promise<Result> {
    const { links } = this;
    for (let cause: unknown; ; await links.awaitChange(deadline, cause)) {
      const link =
        kind === "changes" ? links.primary : (links.readers.find((it) => !it.problem) ?? links.leastBusy(undefined));
      try {
        if (link) return await link.call(kind, deadline, (within) => send(link.peer, within));
      } catch (error) {
        if (!hasCode(error, "UNAVAILABLE")) throw error;
        cause = error;
      }
    }
  }
}
