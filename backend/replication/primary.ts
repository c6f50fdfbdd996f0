import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "../../core/catalog.ts";
import { Deadline } from "../../core/deadline.ts";
import { ConcordError, hasCode } from "../../core/errors.ts";
import type { RebuildReport, RebuildRequest, WriteReply, WriteRequest } from "../../core/partition.ts";
import type { Tail } from "../../core/replication/peer.ts";
import type { SetRecord, SetView } from "../../core/replication/set-record.ts";
import { Followers, type PrimaryContext } from "./followers.ts";
import { Steps } from "./steps.ts";

/**
 * A replica's spell as primary, for one epoch. It applies each change, and acknowledges it once every in-sync
 * follower has too. That needs no clock: its successor is one of those followers, and refuses its steps.
 */
export class Primary {
  readonly followers: Followers;
  /** Whether its own disk has failed the latest change. */
  hasFailed = false;
  readonly #reign = randomBytes(6).toString("base64url");
  readonly #steps: Steps;
  readonly #inherited: Promise<unknown>;
  readonly #changing = new Set<Promise<unknown>>();
  #catalogDelivered: Promise<unknown>;
  #isReady = false;
  #isDeposed = false;

  constructor(
    private readonly context: PrimaryContext,
    folderId: string,
    readonly epoch: number,
    view: SetView,
    ownTail: Promise<Tail>,
  ) {
    const { local, onNews } = context;
    const steps = new Steps(local);
    const followers = new Followers(context, steps, {
      folderId,
      setId: (view.record as SetRecord).id,
      epoch,
      reign: this.#reign,
    });
    this.#steps = steps;
    this.followers = followers;
    this.#inherited = Promise.all([ownTail, followers.inherit(view, ownTail)]).then(() => {
      if (this.#isDeposed) return;
      local.listener = {
        onCommit: (...commit) => followers.isEmpty || followers.push(steps.commit(...commit)),
        onCatalog: (catalog) => {
          followers.push(steps.catalog(catalog));
          this.#catalogDelivered = followers.delivered();
        },
      };
      this.#isReady = true;
      onNews();
    });
    this.#catalogDelivered = this.#inherited;
  }

  follow(view: SetView): void {
    this.followers.follow(view);
    if (this.#isReady) this.followers.recruit(view);
  }

  /** A ticket is good for one reign, since a primary knows nothing of the order of another's writes. */
  async ticket(): Promise<string> {
    return `${this.#reign}${await this.context.local.ticket()}`;
  }

  async write(request: WriteRequest, deadline: Deadline): Promise<WriteReply> {
    if (!request.ticket.startsWith(this.#reign)) throw new ConcordError("OUT_OF_RANGE", "the primary has changed");
    const ticket = request.ticket.slice(this.#reign.length);
    // A decoded request inherits its empty members, so a spread would lose them.
    const { collection, action, ids, jsonLines, digests } = request;
    const own = { collection, ticket, action, ids, jsonLines, digests };
    return this.#change(() => this.context.local.write(own, deadline));
  }

  putCatalog(catalog: Catalog, commit: boolean): Promise<void> {
    const { local } = this.context;
    // A commit that is sent again after a failover may have come through the first time.
    return this.#change(() => local.putCatalog(catalog, commit && !isDeepStrictEqual(catalog, local.savedCatalog)));
  }

  /** Brokers go by revision, so they must never see one that a failover could take back and use again. */
  async catalog(): Promise<Catalog> {
    await this.#inherited;
    const catalog = this.context.local.savedCatalog;
    await this.#catalogDelivered;
    this.#checkReigning();
    return catalog;
  }

  /** Each replica builds its own index. Waiting for them all keeps the switch short. */
  async rebuild(request: RebuildRequest, deadline: Deadline): Promise<RebuildReport> {
    await this.catalog();
    const replicas = [this.context.local, ...this.followers.awaited.map(({ peer }) => peer)];
    const [own, ...others] = await Promise.all(
      replicas.map((replica, at) =>
        replica.rebuild(request, at === 0 ? deadline : new Deadline(this.context.leaseMs, deadline)).catch((error) => {
          if (at === 0) throw error;
          // One that cannot build it will fail the switch, and be copied to afterwards.
          const isBusy = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "ABORTED", "CANCELLED"].some((it) => hasCode(error, it));
          return { copied: 0, total: 0, idleMs: 0, isReady: !isBusy };
        }),
      ),
    );
    return { ...own, isReady: own.isReady && others.every(({ isReady }) => isReady) };
  }

  /** Fails every change that is not yet acknowledged. Resolves once none can touch the partition any more. */
  async depose(): Promise<void> {
    this.#isDeposed = true;
    this.context.local.listener = undefined;
    this.followers.close();
    await Promise.allSettled(this.#changing);
  }

  async #change<Result>(apply: () => Promise<Result>): Promise<Result> {
    if (!this.#isReady) await this.#inherited;
    this.#checkReigning();
    const before = this.followers.pushed;
    const applying = apply();
    this.#changing.add(applying);
    try {
      const result = await applying;
      this.hasFailed = false;
      // A change of nothing still rests on earlier steps, and on this being the primary.
      if (this.followers.pushed === before) this.followers.push(this.#steps.empty());
      await this.followers.delivered();
      this.#checkReigning();
      return result;
    } catch (error) {
      const isDiskFault = !(error instanceof ConcordError) || error.code === "DATA_LOSS";
      if (isDiskFault) {
        this.hasFailed = true;
        this.context.onNews();
      }
      throw error;
    } finally {
      this.#changing.delete(applying);
    }
  }

  #checkReigning(): void {
    if (this.#isDeposed) throw new ConcordError("UNAVAILABLE", "it is no longer the primary");
  }
}
