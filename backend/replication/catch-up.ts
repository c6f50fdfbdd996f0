/** The two ways in which a primary makes a follower its equal. Its feed carries every new write meanwhile. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { type CatalogEntry, generationOf } from "../../core/catalog.ts";
import { Deadline } from "../../core/deadline.ts";
import { ConcordError } from "../../core/errors.ts";
import { DEFAULTS } from "../../core/limits.ts";
import { Mirror, type MirrorSource, type MirrorTarget } from "../../core/mirror.ts";
import type { Tail } from "../../core/replication/peer.ts";
import type { LocalPartition } from "../local-partition.ts";
import type { CollectionStore } from "../store/collection-store.ts";
import type { Feed } from "./feed.ts";
import type { Steps } from "./steps.ts";

/** A copy waits for the follower once it is this far ahead. */
const COPY_AHEAD_BYTES = 4 * 1024 * 1024;

/**
 * After a failover. Two followers of one primary each have a prefix of its steps, and both have those that it
 * confirmed, so they can differ only in the ids of their tails. One step settles those.
 */
export function reconcile(feed: Feed, steps: Steps, own: Tail, other: Tail): void {
  if (own.reign === "" || own.reign !== other.reign || own.catalogRevision !== other.catalogRevision) {
    throw new ConcordError("FAILED_PRECONDITION", "it has to be compared in full");
  }
  feed.push(steps.equalizing([...own.unconfirmed, ...other.unconfirmed]));
}

/**
 * For a follower that may hold anything. The feed must have begun with the catalog. An id that is written from then
 * on comes right by the feed, and any other is as the comparison finds it.
 */
export async function copyEverything(feed: Feed, steps: Steps, local: LocalPartition): Promise<void> {
  const done = new Set<string>();
  for (;;) {
    const catalog = local.savedCatalog;
    await feed.delivered();
    feed.throwIfEnded();
    if (local.savedCatalog !== catalog) continue;
    const entry = catalog.collections.find((it) => !done.has(generationOf(it)));
    if (!entry) return feed.push(steps.equalizing([]));
    const store = local.stores().get(generationOf(entry)) as CollectionStore;
    try {
      await copyCollection(feed, steps, local, entry, store);
      done.add(generationOf(entry));
    } catch (error) {
      if (local.savedCatalog === catalog) throw error;
    }
  }
}

function copyCollection(
  feed: Feed,
  steps: Steps,
  local: LocalPartition,
  entry: CatalogEntry,
  store: CollectionStore,
): Promise<void> {
  const collection = { id: entry.id, revision: entry.revision };
  const source: MirrorSource["partition"] = {
    pin: (request) => local.pin(request),
    changes: ({ token }) => store.feeds.read(token, { hearsChanges: false }),
  };
  const target: MirrorTarget["partition"] = {
    pin: (request) => feed.peer.pin({ ...request, feed: feed.id }),
    ticket: async () => "",
    // What the comparison read may be old by now, so only its ids are used.
    async write({ ids }) {
      for (const left = ids.toReversed(); left.length > 0;) {
        feed.throwIfEnded();
        if (local.stores().get(generationOf(entry)) !== store)
          throw new ConcordError("ABORTED", "the collection has gone");
        feed.push(steps.repair(generationOf(entry), store, left));
        await (feed.lagBytes > COPY_AHEAD_BYTES ? feed.delivered() : nextTurn());
      }
      return { handled: ids.length, rejected: [], existing: 0, document: "" };
    },
  };
  return new Mirror({
    sources: [{ partition: source, collection }],
    targets: [{ partition: target, collection }],
    targetOf: () => 0,
    step: () => new Deadline(DEFAULTS.writeTimeoutMs),
  }).catchUp();
}
