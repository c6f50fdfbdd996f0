import { setTimeout as sleep } from "node:timers/promises";
import type { ReplicaStatus } from "../../core/api.ts";
import type { Deadline } from "../../core/deadline.ts";
import { ConcordError } from "../../core/errors.ts";
import type { Dial } from "../../core/replication/peer.ts";
import { isVacant, livePrimary, NO_SET, type SetView } from "../../core/replication/set-record.ts";
import { ReplicaLink } from "./replica-link.ts";

const RETRY_MS = 50;
/** Leases that ran out while etcd was away are taken again within this time. After it, no failover is coming. */
const VACANCY_MS = 3000;

/**
 * The replicas of one partition, as a broker last saw them. That only guides its choice: each replica judges for
 * itself whether it may answer, so a stale view costs time and never correctness.
 */
export class ReplicaLinks {
  primary: ReplicaLink | undefined;
  /** The in-sync replicas, the primary first. */
  readers: readonly ReplicaLink[] = [];
  readonly #links = new Map<string, ReplicaLink>();
  #view = NO_SET;
  #vacantSince: number | undefined;
  #turn = 0;

  constructor(
    private readonly dial: Dial,
    private readonly onDoubt: () => void,
  ) {}

  get addresses(): string {
    return [...this.#links.values()].map(({ address }) => address).join(", ") || "no replica";
  }

  get promotedAt(): number | undefined {
    return this.#view.record?.promotedAt;
  }

  follow(view: SetView): void {
    const { record, present } = view;
    this.#view = view;
    for (const [id, link] of this.#links) {
      const address = present.get(id)?.address;
      // One that is in sync and has lost its lease will be back at the same address, unless it is evicted first.
      const isExpected = address === undefined && record?.inSync.includes(id) && !record.release;
      if (address === link.address || isExpected) continue;
      this.#links.delete(id);
      link.close();
    }
    for (const [id, { address }] of present) {
      if (!this.#links.has(id)) this.#links.set(id, new ReplicaLink(address, this.dial(address, id), this.#leaveSlow));
    }
    const primary = this.#links.get(record?.primary?.folderId ?? "");
    if (primary !== this.primary) this.primary?.abandon("changes");
    this.primary = primary;
    const inSync = record?.inSync.flatMap((id) => this.#links.get(id) ?? []) ?? [];
    this.readers = inSync.sort((left, right) => Number(right === primary) - Number(left === primary));
    this.#vacantSince = isVacant(view) ? (this.#vacantSince ?? performance.now()) : undefined;
  }

  /** The healthy replica with the fewest reads under way, each in turn among equals. */
  leastBusy(except: ReadonlySet<ReplicaLink> | undefined): ReplicaLink | undefined {
    const { readers } = this;
    const start = this.#turn++;
    let best: ReplicaLink | undefined;
    for (let at = 0; at < readers.length; at++) {
      const link = readers[(start + at) % readers.length];
      if (link.problem || except?.has(link)) continue;
      if (!best || link.readsUnderWay < best.readsUnderWay) best = link;
    }
    return best ?? readers.find((link) => link.isSlow && !except?.has(link));
  }

  /** Waits a moment for a failover, or throws why no replica would do if there is no time or no hope left. */
  async awaitChange(deadline: Deadline, cause?: unknown): Promise<void> {
    this.onDoubt();
    const isHopeless = performance.now() - (this.#vacantSince ?? Number.POSITIVE_INFINITY) > VACANCY_MS;
    if (isHopeless) throw new ConcordError("UNAVAILABLE", "no replica that has all of its writes is running");
    const hasTime = deadline.remainingMs >= 2 * RETRY_MS;
    if (hasTime) await sleep(RETRY_MS);
    if (!hasTime || deadline.remainingMs <= 0) {
      const problem = cause ? ConcordError.from(cause).message : this.readers.find((it) => it.problem)?.problem;
      throw new ConcordError("UNAVAILABLE", problem ?? "it has no primary", { cause });
    }
    deadline.throwIfOver();
  }

  statuses(): ReplicaStatus[] {
    const { record } = this.#view;
    const primary = livePrimary(this.#view);
    const ids = new Set([...(record?.inSync ?? []), ...this.#links.keys()]);
    return Array.from(ids, (id): ReplicaStatus => {
      const { address = "", problem } = this.#links.get(id) ?? { problem: "it is not running" };
      const role = id === primary ? "primary" : record?.inSync.includes(id) ? "follower" : "joining";
      // A replica passes probes before the broker has read that it is in sync, and gets no search until then.
      const error = problem ?? (role === "joining" ? "it is catching up" : undefined);
      return { address, role, up: error === undefined, ...(error !== undefined && { error }) };
    });
  }

  close(): void {
    this.follow(NO_SET);
    this.#vacantSince = Number.NEGATIVE_INFINITY;
  }

  /** Reads leave a replica that has stopped answering only for one that does, so overload moves nothing. */
  readonly #leaveSlow = (): void => {
    if (this.readers.every(({ problem }) => problem)) return;
    for (const link of this.#links.values()) if (link.problem && link.isSlow) link.abandon("reads");
  };
}
