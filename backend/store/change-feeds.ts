import { randomBytes } from "node:crypto";
import { ConcordError } from "../../core/errors.ts";
import { joinLines } from "../../core/json-lines.ts";
import { DEFAULTS } from "../../core/limits.ts";
import type { ChangesPage } from "../../core/partition.ts";
import type { Tuning } from "../tuning.ts";
import type { LiveIndex } from "./live-index.ts";
import type { SegmentView, Snapshot } from "./snapshot.ts";

/** A page is made in one turn of the event loop. A changed document is looked up alone, which costs far more. */
const MAX_CHANGED_PER_PAGE = 2048;
/** Readers that failed leave their feeds behind. The longest idle goes first. */
const MAX_FEEDS = 8;

/** One reader's place in a collection: the documents that it has not had yet, and the ids changed since it had them. */
class Feed {
  readonly changed = new Set<string>();
  #snapshot: Snapshot | undefined;
  /** What is left of the snapshot. An id that was given out as changed is struck from it. */
  #views: readonly SegmentView[] = [];
  #chunk = 0;

  constructor(
    public token: string,
    readonly idleTimer: NodeJS.Timeout,
    readonly hearsChanges: boolean,
  ) {}

  get remaining(): number {
    return this.#views.reduce((sum, view) => sum + view.liveCount, this.changed.size);
  }

  begin(snapshot: Snapshot): void {
    this.#snapshot = snapshot.retain();
    this.#views = snapshot.views;
  }

  /** The snapshot is read only once no change is waiting, so every document that it gives is still the latest. */
  nextPage(index: LiveIndex, pageBytes: number): Omit<ChangesPage, "token"> {
    const ids: string[] = [];
    const lines: Buffer[] = [];
    const deleted: string[] = [];
    let bytes = 0;
    const add = (id: string, document: Buffer | undefined) => {
      (document ? ids : deleted).push(id);
      if (document) lines.push(document);
      bytes += id.length + (document?.length ?? 0);
    };
    for (const id of this.changed) {
      if (bytes >= pageBytes || ids.length + deleted.length === MAX_CHANGED_PER_PAGE) break;
      this.changed.delete(id);
      add(id, index.document(id));
    }
    const given = [...ids, ...deleted];
    this.#views = this.#views.map((view) => view.withoutIds(given));
    while (this.changed.size === 0 && this.#views.length > 0 && bytes < pageBytes)
      this.#readChunks(add, () => bytes < pageBytes);
    if (this.#views.length === 0) this.#letGo();
    return { ids, jsonLines: joinLines(lines), deleted, remaining: this.remaining };
  }

  close(): void {
    clearTimeout(this.idleTimer);
    this.#letGo();
  }

  /** Reads on in the first segment, and strikes out what it has read. */
  #readChunks(add: (id: string, document: Buffer) => void, hasRoom: () => boolean): void {
    const [view, ...later] = this.#views;
    const { stored, ids } = view.segment;
    const docs: number[] = [];
    while (this.#chunk < stored.chunkCount && hasRoom()) {
      stored.forEachInChunk(this.#chunk++, (json, doc) => {
        if (view.deletions.has(doc)) return;
        docs.push(doc);
        add(ids.at(doc), json);
      });
    }
    const isDone = this.#chunk === stored.chunkCount;
    this.#views = isDone ? later : [view.without(Int32Array.from(docs)), ...later];
    if (isDone) this.#chunk = 0;
  }

  #letGo(): void {
    this.#snapshot?.release();
    this.#snapshot = undefined;
  }
}

/** Gives readers all of a collection's documents, and then its changes. Without readers it remembers nothing. */
export class ChangeFeeds {
  /** Least recently read first. */
  readonly #feeds = new Set<Feed>();

  constructor(
    private readonly index: LiveIndex,
    private readonly tuning: Tuning,
  ) {}

  /** Call it in the turn in which the index takes the changes. */
  note(changes: ReadonlyMap<string, unknown>): void {
    for (const feed of this.#feeds) {
      if (feed.hearsChanges) for (const id of changes.keys()) feed.changed.add(id);
      if (feed.changed.size > this.tuning.feedIds) this.#drop(feed);
    }
  }

  /** A reader that learns of changes in another way takes only the documents, as they were when it began. */
  async read(token: string, { hearsChanges = true } = {}): Promise<ChangesPage> {
    if (token === "") return this.#open(hearsChanges);
    const feed = this.#require([...this.#feeds].find((it) => it.token === token));
    this.#feeds.delete(feed);
    this.#feeds.add(feed);
    feed.idleTimer.refresh();
    // Each token works once, so a reader that lost a page cannot go on without it.
    feed.token = newToken();
    return { ...feed.nextPage(this.index, this.tuning.feedPageBytes), token: feed.token };
  }

  close(): void {
    for (const feed of this.#feeds) this.#drop(feed);
  }

  /** The feed hears of changes before its snapshot is taken, so none falls between the two. */
  async #open(hearsChanges: boolean): Promise<ChangesPage> {
    const idleTimer = setTimeout(() => this.#drop(feed), DEFAULTS.snapshotIdleMs).unref();
    const feed: Feed = new Feed(newToken(), idleTimer, hearsChanges);
    this.#feeds.add(feed);
    if (this.#feeds.size > MAX_FEEDS) this.#drop([...this.#feeds][0]);
    await this.index.refresh();
    this.#require(feed).begin(this.index.snapshot);
    return { token: feed.token, ids: [], jsonLines: new Uint8Array(), deleted: [], remaining: feed.remaining };
  }

  #require(feed: Feed | undefined): Feed {
    if (feed && this.#feeds.has(feed)) return feed;
    throw new ConcordError("FAILED_PRECONDITION", "the copy lost its place: it fell behind, or the backend restarted");
  }

  #drop(feed: Feed): void {
    this.#feeds.delete(feed);
    feed.close();
  }
}

function newToken(): string {
  return randomBytes(12).toString("base64url");
}
