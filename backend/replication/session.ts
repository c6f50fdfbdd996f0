import { randomUUID } from "node:crypto";
import { ConcordError } from "../../core/errors.ts";
import type { Coordinator } from "../../core/replication/coordinator.ts";
import { type FolderState, type Place, presenceKey, readSet, type SetView } from "../../core/replication/set-record.ts";

/** The share of a lease that a replica relies on. The rest allows for clocks that run at different rates. */
const TRUSTED_SHARE = 0.8;

/** The monotonic clock stands still while a machine sleeps, and the wall clock may be set back. Either can end a lease. */
function readClocks(): { readonly monotonic: number; readonly wall: number } {
  return { monotonic: performance.now(), wall: Date.now() };
}

export interface SessionOptions {
  readonly coordinator: Coordinator;
  readonly place: Place;
  readonly folderId: string;
  readonly address: string;
  readonly leaseMs: number;
}

/** A replica's lease, its presence under that lease, and the latest view of its set. */
export class Session {
  readonly run = randomUUID();
  #lease: string | undefined;
  /** From before the last renewal that succeeded was asked for. */
  #askedAt: ReturnType<typeof readClocks> | undefined;
  #heldSince = 0;

  constructor(private readonly options: SessionOptions) {}

  /** While true, nobody can take this replica out of the in-sync set. */
  get isHeld(): boolean {
    if (!this.#askedAt) return false;
    const elapsedMs = Math.max(performance.now() - this.#askedAt.monotonic, Date.now() - this.#askedAt.wall);
    return elapsedMs < this.options.leaseMs * TRUSTED_SHARE;
  }

  /** After an outage of the coordinator every replica seems gone, until each has had time to come back. */
  get isSettled(): boolean {
    return this.isHeld && performance.now() - this.#heldSince > this.options.leaseMs / 2;
  }

  /** `adopt` gets a view in the turn in which the lease is extended, so a new lease never vouches for an old view. */
  async renew(folder: FolderState, adopt: (view: SetView) => void): Promise<SetView> {
    const { coordinator, place, folderId, address, leaseMs } = this.options;
    const askedAt = readClocks();
    if (this.#lease === undefined || !(await coordinator.renew(this.#lease))) {
      this.#askedAt = undefined;
      this.#lease = await coordinator.grant(leaseMs);
    }
    const lease = this.#lease;
    let view = await readSet(coordinator, place);
    const found = view.present.get(folderId);
    const isOutdated = found?.setId !== folder.setId || found.inSyncAt !== folder.inSyncAt;
    if (!found || (found.lease === lease && isOutdated)) {
      const key = presenceKey(place, folderId);
      const presence = JSON.stringify({ address, run: this.run, lease, ...folder });
      await coordinator.swap({ expected: { [key]: found?.version ?? 0 }, changes: { [key]: presence }, lease });
      view = await readSet(coordinator, place);
    }
    const holder = view.present.get(folderId);
    if (holder?.lease !== lease) {
      this.#askedAt = undefined;
      throw new ConcordError(
        "UNAVAILABLE",
        `waiting for this folder's earlier lease, taken at ${holder?.address ?? address}, to end; ` +
          "if it never does, a copy of the folder is running",
      );
    }
    if (!this.isHeld) this.#heldSince = performance.now();
    this.#askedAt = askedAt;
    adopt(view);
    return view;
  }

  /** Spares the others the wait for the lease to run out. */
  async end(): Promise<void> {
    this.#askedAt = undefined;
    if (this.#lease !== undefined) await this.options.coordinator.revoke(this.#lease).catch(() => {});
  }
}
