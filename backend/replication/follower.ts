import { randomUUID } from "node:crypto";
import { ConcordError } from "../../core/errors.ts";
import { asBuffer } from "../../core/json-lines.ts";
import type { FollowReply, FollowRequest, MirrorRequest, Step, Tail } from "../../core/replication/peer.ts";
import { TaskQueue } from "../../core/task-queue.ts";
import type { LocalPartition } from "../local-partition.ts";
import { type Changes, decodeChanges } from "../store/changes.ts";

interface OpenFeed {
  readonly id: string;
  readonly request: FollowRequest;
  /** The position of the last step that is on disk. */
  applied: number;
  isEqual: boolean;
}

/** The receiving end of a feed. It takes steps from one primary at a time, and refuses every earlier one. */
export class Follower {
  /**
   * Set while the partition is as a primary once had it, and new each time that this becomes so. A replica that has
   * just started has none, so it answers nothing until it has been made equal or made the primary.
   */
  wholeness: symbol | undefined;
  readonly #turns = new TaskQueue();
  #feed: OpenFeed | undefined;
  #reign = "";
  #unconfirmed: (Tail["unconfirmed"][number] & { readonly position: number })[] = [];

  constructor(private readonly local: LocalPartition) {}

  isFedBy(feed: string): boolean {
    return this.#feed?.id === feed;
  }

  async follow(request: FollowRequest): Promise<FollowReply> {
    const feed = { id: randomUUID(), request, applied: 0, isEqual: false };
    this.#feed = feed;
    if (request.isCopy) this.wholeness = undefined;
    return { feed: feed.id, tail: await this.tail() };
  }

  /** The fence: from this turn on, no step of an earlier epoch is begun or acknowledged. */
  enterEpoch(epoch: number | undefined): void {
    if (this.#feed?.request.epoch !== epoch) this.#feed = undefined;
  }

  /** Waits for the steps under way. */
  tail(): Promise<Tail> {
    return this.#turns.run(async () => ({
      reign: this.#reign,
      catalogRevision: this.local.savedCatalog.revision,
      unconfirmed: this.#unconfirmed.map(({ generation, ids }) => ({ generation, ids })),
    }));
  }

  /** For a primary that has been deposed. It may hold writes that nobody else has, and `drained` ends the last. */
  startOver(drained: Promise<unknown>): void {
    this.wholeness = undefined;
    void this.#turns.run(async () => {
      await drained;
      this.#reign = "";
    });
  }

  mirror({ feed: id, steps, confirmed }: MirrorRequest): Promise<void> {
    return this.#turns.run(async () => {
      const feed = this.#current(id);
      if (feed.applied === 0) {
        this.#reign = "";
        this.#unconfirmed = [];
      }
      this.#unconfirmed = this.#unconfirmed.filter(({ position }) => position > confirmed);
      try {
        await this.#apply(
          feed,
          steps.filter(({ position }) => position > feed.applied),
        );
      } catch (error) {
        // Some collections may have had their share of the steps. No tail describes that.
        this.#reign = "";
        this.wholeness = undefined;
        if (this.#feed === feed) this.#feed = undefined;
        throw error;
      }
      this.#current(id);
      if (feed.isEqual) this.wholeness ??= Symbol();
    });
  }

  #current(id: string): OpenFeed {
    if (this.#feed?.id === id) return this.#feed;
    throw new ConcordError("FAILED_PRECONDITION", "the replica has restarted, or follows another primary");
  }

  /** Changes are queued together, so that they share a sync. A catalog waits for those before it. */
  async #apply(feed: OpenFeed, steps: readonly Step[]): Promise<void> {
    const writes: Promise<void>[] = [];
    let stores = this.local.stores();
    const written = () => Promise.allSettled(writes).then(() => Promise.all(writes));
    for (const { position, catalog, collections, equalizes } of steps) {
      if (catalog !== "") {
        await written();
        const isFirstOfCopy = feed.request.isCopy && feed.applied === 0;
        if (isFirstOfCopy) await this.local.replaceCatalog(JSON.parse(catalog));
        else await this.local.putCatalog(JSON.parse(catalog), false);
        stores = this.local.stores();
      }
      feed.applied = position;
      feed.isEqual ||= equalizes;
      for (const { generation, changes: encoded, version } of collections) {
        const changes: Changes = new Map();
        decodeChanges(asBuffer(encoded), changes);
        if (changes.size > 0) this.#unconfirmed.push({ position, generation, ids: [...changes.keys()] });
        // A collection that has been deleted may still have committed its last writes.
        const store = stores.get(generation);
        if (store) writes.push(store.mirror(changes, feed.isEqual ? version : undefined));
      }
    }
    await written();
    if (feed.isEqual) this.#reign = feed.request.reign;
  }
}
