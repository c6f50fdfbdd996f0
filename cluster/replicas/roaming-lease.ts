import { Deadline } from "../../core/deadline.ts";
import { hasCode } from "../../core/errors.ts";
import { type Lease, type PinRequest, ReplicaLost } from "../../core/partition.ts";
import type { ReadName, ReadReply, ReadRequest } from "../../core/reads.ts";
import type { ReplicaLink } from "./replica-link.ts";
import type { ReplicaLinks } from "./replica-links.ts";

const KEEP_ELSEWHERE_MS = 2000;

/** These are a replica's own, so another may do better. */
function isReplicaFault(error: unknown): boolean {
  return ["UNAVAILABLE", "INTERNAL", "DATA_LOSS", "RESOURCE_EXHAUSTED"].some((code) => hasCode(error, code));
}

/** A lease on whichever replica answers its first read. */
export class RoamingLease implements Lease {
  #held: { readonly link: ReplicaLink; readonly lease: Lease } | undefined;
  #first: Promise<unknown> | undefined;
  #isReleased = false;

  constructor(
    private readonly links: ReplicaLinks,
    private readonly request: PinRequest,
  ) {}

  async read<Name extends ReadName>(name: Name, body: ReadRequest<Name>, deadline: Deadline): Promise<ReadReply<Name>> {
    if (!this.#first) {
      const reading = this.#roam(name, body, deadline);
      this.#first = reading;
      return reading;
    }
    if (!this.#held) await this.#first;
    const { link, lease } = this.#held as { link: ReplicaLink; lease: Lease };
    try {
      return await link.call("reads", deadline, (within) => lease.read(name, body, within));
    } catch (error) {
      if (!isReplicaFault(error) || hasCode(error, "RESOURCE_EXHAUSTED")) throw error;
      // Without another to try, starting again would only fail again, and keep other searches off this replica.
      const hasOther = this.links.readers.some((it) => it !== link && !it.problem);
      if (!hasOther && !hasCode(error, "UNAVAILABLE")) throw error;
      link.noteFailure(error);
      throw new ReplicaLost(error);
    }
  }

  release(): void {
    this.#isReleased = true;
    this.#held?.lease.release();
  }

  async #roam<Name extends ReadName>(
    name: Name,
    body: ReadRequest<Name>,
    deadline: Deadline,
  ): Promise<ReadReply<Name>> {
    const { links, request } = this;
    const isKept = request.keepMs > 0;
    // An export's position is good on one replica only, and a checksum is quick only where the last was made.
    const isSticky = isKept || name === "checksum";
    /** Those that answered, but lack the snapshot, or are damaged or overloaded. */
    let spent: Set<ReplicaLink> | undefined;
    let lastError: unknown;
    for (;;) {
      const link = (isSticky && links.readers.find((it) => !it.problem && !spent?.has(it))) || links.leastBusy(spent);
      if (!link) {
        if (spent && links.readers.every((it) => spent?.has(it))) throw lastError;
        await links.awaitChange(deadline, lastError);
        continue;
      }
      const lease = link.peer.pin(request);
      try {
        const reply = await link.call("reads", deadline, (within) => lease.read(name, body, within));
        this.#held = { link, lease };
        if (this.#isReleased) lease.release();
        if (isKept) this.#keepElsewhere(link, reply.version);
        return reply;
      } catch (error) {
        lease.release();
        const isElsewhere = isKept && request.version !== "" && hasCode(error, "FAILED_PRECONDITION");
        if (!isElsewhere && !isReplicaFault(error)) throw error;
        if (hasCode(error, "UNAVAILABLE")) link.noteFailure(error);
        else spent = (spent ?? new Set()).add(link);
        if (!spent || spent.has(link)) lastError = error;
      }
    }
  }

  /** A cursor outlives its replica if another is still at its version, and is asked to keep that too. */
  #keepElsewhere(holder: ReplicaLink, version: string): void {
    for (const link of this.links.readers) {
      if (link === holder || link.problem) continue;
      const lease = link.peer.pin({ ...this.request, version, isBrief: true });
      lease.read("statistics", { terms: [], fields: [] }, new Deadline(KEEP_ELSEWHERE_MS)).catch(() => {});
      lease.release();
    }
  }
}
