import { randomUUID } from "node:crypto";
import { ConcordError } from "../../core/errors.ts";
import { Poller } from "../../core/poller.ts";
import {
  isVacant,
  NO_SET,
  placeName,
  type SetRecord,
  type SetView,
  swapRecord,
} from "../../core/replication/set-record.ts";
import { Follower } from "./follower.ts";
import type { PrimaryContext } from "./followers.ts";
import { nextRecord } from "./next-record.ts";
import { Primary } from "./primary.ts";
import { Session, type SessionOptions } from "./session.ts";
import type { SetBinding } from "./set-binding.ts";

const POLLS_PER_LEASE = 8;

export type StandingOptions = SessionOptions & Omit<PrimaryContext, "onNews">;

/** Where a replica stands in its set. It keeps the lease, takes the role that the record gives, and changes the record. */
export class Standing {
  readonly follower: Follower;
  primary: Primary | undefined;
  view: SetView = NO_SET;
  /** Why this folder can have no part in the set. */
  mismatch: string | undefined;
  readonly #session: Session;
  readonly #poller: Poller;
  /** The version of the record that it tried to leave. The attempt may land for as long as that version stands. */
  #leftAt: number | undefined;
  #lastLogged = "";

  constructor(
    private readonly options: StandingOptions,
    private readonly binding: SetBinding,
  ) {
    this.follower = new Follower(options.local);
    this.#session = new Session(options);
    this.#poller = new Poller(options.leaseMs / POLLS_PER_LEASE, () => this.#poll());
  }

  get isInSync(): boolean {
    return this.view.record?.inSync.includes(this.options.folderId) === true && this.#leftAt !== this.view.version;
  }

  /** Why the replica may not answer now. While there is no reason, no write is acknowledged without it. */
  get refusal(): string | undefined {
    if (this.mismatch) return this.mismatch;
    if (!this.#session.isHeld) return "it has no lease from etcd";
    if (this.isInSync && (this.primary || this.follower.wholeness)) return undefined;
    return isVacant(this.view) ? "it may lack writes, and waits for a replica that has them all" : "it is catching up";
  }

  /** Its folder is in no set, and this one seems abandoned. So nothing has checked that the folder may join it. */
  get mayFound(): boolean {
    const { view } = this;
    return this.binding.state.setId === "" && view.record?.release !== undefined && isVacant(view);
  }

  hurry(): void {
    this.#poller.hurry();
  }

  async close(): Promise<void> {
    await this.#poller.stop();
    this.follower.enterEpoch(undefined);
    const deposed = this.primary?.depose();
    this.primary = undefined;
    await Promise.all([deposed, this.#session.end()]);
  }

  async #poll(): Promise<void> {
    try {
      const folder = { ...this.binding.state, lineage: this.options.local.savedCatalog.lineage };
      const view = await this.#session.renew(folder, (it) => this.#adopt(it));
      const next = this.mismatch ? undefined : await this.#next(view);
      if (next) await this.#propose(view, next);
      else if (this.mismatch) this.#report("error", this.mismatch);
      else this.#report("info", this.refusal ?? (this.primary ? "it is the primary" : "it is in sync"));
    } catch (error) {
      this.#report("warn", ConcordError.from(error).message);
    }
  }

  #adopt(view: SetView): void {
    const { record } = view;
    const { folderId } = this.options;
    this.view = view;
    this.mismatch = this.#findMismatch();
    const epoch = this.mismatch ? undefined : record?.epoch;
    const leads = epoch !== undefined && record?.primary?.run === this.#session.run;
    this.follower.enterEpoch(epoch);
    if (this.primary && (!leads || this.primary.epoch !== epoch)) {
      this.follower.startOver(this.primary.depose());
      this.primary = undefined;
    }
    if (!leads) return;
    const context = { ...this.options, onNews: () => this.hurry() };
    this.primary ??= new Primary(context, folderId, epoch, view, this.follower.tail());
    this.primary.follow(view);
  }

  #findMismatch(): string | undefined {
    const { record, present } = this.view;
    const { folderId, place, local } = this.options;
    const { setId } = this.binding.state;
    const partition = `partition ${placeName(place)}`;
    if (!record) {
      if (setId === "" && [...present.values()].every((other) => other.setId === "")) return undefined;
      return `etcd has no record of ${partition}: --etcd or --cluster is wrong, or etcd has lost its data`;
    }
    if (setId === record.id || this.mayFound) return undefined;
    if (setId === "" && record.release === "retired") {
      return `a backend of ${partition} that the cluster no longer uses is still running; stop it`;
    }
    if (setId !== "") return `its folder is a replica of ${partition} in another cluster or layout`;
    if (record.inSync.includes(folderId) || local.savedCatalog.collections.length === 0) return undefined;
    return `its folder holds collections of its own, and ${partition} already has replicas; a new one needs an empty folder`;
  }

  async #next(view: SetView): Promise<SetRecord | undefined> {
    const { folderId, local } = this.options;
    const { record } = view;
    if (!record || this.mayFound) {
      if (record && !this.#session.isSettled) return undefined;
      const { collections, lineage } = local.savedCatalog;
      const founded = { id: randomUUID(), epoch: 0, serial: 0, primary: null, inSync: [folderId], leaving: [] };
      return { ...founded, ...(collections.length > 0 ? { inherited: { lineage } } : { release: "unused" }) };
    }
    if (record.inSync.includes(folderId)) {
      await this.binding.bind(record.id);
      this.binding.noteInSync(record.serial);
      // A slow cancel may release a set that a later repartition has gone on to use.
      const isInUse = local.savedCatalog.arrival?.isComplete;
      if (record.release === "unused" && isInUse) return { ...record, release: undefined };
    }
    const { run, isSettled } = this.#session;
    const { caughtUp = [], stuck = [] } = this.primary?.followers ?? {};
    const hasFailed = this.primary?.hasFailed ?? false;
    const next = nextRecord(view, { folderId, run, isSettled, hasFailed, caughtUp, stuck });
    // Writing the record again voids an attempt to leave whose reason has passed.
    return next ?? (this.#leftAt === view.version ? record : undefined);
  }

  async #propose(view: SetView, next: SetRecord): Promise<void> {
    const { coordinator, place, folderId } = this.options;
    if (!next.inSync.includes(folderId)) this.#leftAt = view.version;
    this.primary?.followers.noteProposal(next, view);
    await swapRecord(coordinator, place, view, next, folderId);
    this.hurry();
  }

  #report(level: "info" | "warn" | "error", state: string): void {
    const { place, log } = this.options;
    const { epoch, inSync } = this.view.record ?? {};
    const summary = `${state} ${epoch} ${inSync?.length}`;
    if (summary !== this.#lastLogged) {
      log[level](
        { partition: place.partition, epoch, inSync: inSync?.length },
        `replica of ${placeName(place)}: ${state}`,
      );
    }
    this.#lastLogged = summary;
  }
}
