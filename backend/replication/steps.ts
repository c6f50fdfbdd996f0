import type { Catalog } from "../../core/catalog.ts";
import type { CollectionChanges, Step, Tail } from "../../core/replication/peer.ts";
import type { LocalPartition } from "../local-partition.ts";
import { ByteWriter } from "../storage/bytes.ts";
import { type Changes, encodeChanges, encodedSize } from "../store/changes.ts";
import type { CollectionStore } from "../store/collection-store.ts";

/** One turn of the event loop reads no more than this for a follower that is catching up. */
const REPAIR = { documents: 256, bytes: 256 * 1024 };

/**
 * Makes a primary's steps, and numbers them. Each describes the partition as it is in that turn, and must be pushed
 * in the same one: then no step undoes a later change.
 */
export class Steps {
  position = 0;

  constructor(private readonly local: LocalPartition) {}

  /** Changes nothing, but is delivered only if the follower still takes this primary's word. */
  empty(): Step {
    return this.#step([]);
  }

  commit(generation: string, changes: Changes, version: string): Step {
    return this.#step([encoded(generation, changes, version)]);
  }

  /** New stores start with versions of their own, so a catalog brings every store's. */
  catalog(catalog: Catalog): Step {
    return { ...this.#everyStore([]), catalog: JSON.stringify(catalog) };
  }

  /** For a follower that differs in these ids at most. */
  equalizing(differences: Tail["unconfirmed"]): Step {
    return { ...this.#everyStore(differences), equalizes: true };
  }

  /** The latest documents of as many of the ids as one step holds, which it takes off the list. */
  repair(generation: string, store: CollectionStore, ids: string[]): Step {
    const changes: Changes = new Map();
    for (let bytes = 0; ids.length > 0 && changes.size < REPAIR.documents && bytes < REPAIR.bytes;) {
      bytes += addLatest(changes, store, ids.pop() as string);
    }
    return this.commit(generation, changes, store.version);
  }

  #everyStore(differences: Tail["unconfirmed"]): Step {
    return this.#step(
      Array.from(this.local.stores(), ([generation, store]) => {
        const changes: Changes = new Map();
        for (const { ids } of differences.filter((it) => it.generation === generation)) {
          for (const id of ids) addLatest(changes, store, id);
        }
        return encoded(generation, changes, store.version);
      }),
    );
  }

  #step(collections: CollectionChanges[]): Step {
    return { position: ++this.position, catalog: "", collections, equalizes: false };
  }
}

function addLatest(changes: Changes, store: CollectionStore, id: string): number {
  const document = store.document(id) ?? null;
  changes.set(id, { document, shadows: true });
  return document?.length ?? 0;
}

function encoded(generation: string, changes: Changes, version: string): CollectionChanges {
  const output = new ByteWriter(encodedSize(changes));
  encodeChanges(changes, output);
  return { generation, changes: output.view(), version };
}
