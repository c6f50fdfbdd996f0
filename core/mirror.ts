import type { CollectionRef } from "./catalog.ts";
import type { Deadline } from "./deadline.ts";
import { digestOf } from "./digest.ts";
import { joinLines, splitLines } from "./json-lines.ts";
import { type ChangesPage, type Lease, type Partition, readOnce, withLease, writeInOrder } from "./partition.ts";
import type { Query } from "./query.ts";
import type { Matches } from "./reads.ts";
import { allEnded } from "./task-queue.ts";

/** One partition of one collection. */
interface End<Methods extends keyof Partition> {
  readonly partition: Pick<Partition, Methods>;
  readonly collection: CollectionRef;
}

export type MirrorSource = End<"changes" | "pin">;
export type MirrorTarget = End<"pin" | "ticket" | "write">;

export interface MirrorOptions {
  /** No two hold the same id. */
  readonly sources: readonly MirrorSource[];
  readonly targets: readonly MirrorTarget[];
  /** The place in `targets` where an id belongs. */
  targetOf(id: string): number;
  /** Gives each call its deadline. */
  step(): Deadline;
}

interface Feed {
  readonly source: MirrorSource;
  token: string;
  remaining: number;
}

interface Share {
  ids: string[];
  lines: Buffer[];
  readonly deleted: string[];
}

/**
 * Makes some partitions hold exactly the documents of others, which go on taking writes.
 *
 * A source's pages carry its latest documents and are written in order, so no copy undoes a later one. Nobody else
 * may write to the targets. After a failure, make a new mirror: it passes over what the targets already have.
 */
export class Mirror {
  /** The documents that were written, or found equal. */
  copied = 0;
  #feeds: Feed[] | undefined;
  /** The targets that had documents at the start, until the first pass ends. */
  readonly #compared = new Set<MirrorTarget>();
  #hasFailed = false;

  constructor(private readonly options: MirrorOptions) {}

  /** The documents that the sources last had waiting. */
  get remaining(): number {
    return (this.#feeds ?? []).reduce((sum, { remaining }) => sum + remaining, 0);
  }

  /** Resolves once the targets have every write that the sources had applied before the call. One call at a time. */
  async catchUp(): Promise<void> {
    this.#feeds ??= await this.#start();
    await this.#sideBySide(this.#feeds, (feed) => this.#drain(feed));
    this.#compared.clear();
  }

  /** The feeds open first, so a document that is added after it was judged surplus is still copied. */
  async #start(): Promise<Feed[]> {
    const feeds = this.options.sources.map((source) => ({ source, token: "", remaining: 0 }));
    await Promise.all(feeds.map((feed) => this.#nextPage(feed)));
    const passes = new Set(this.options.targets.map((target) => this.#dropSurplus(target)));
    try {
      // A feed that nobody reads is lost. It takes turns with the passes, or one might delete what it has just copied.
      for (;;) {
        await this.#sideBySide([...passes], async (pass) => {
          if ((await pass.next()).done) passes.delete(pass);
        });
        if (passes.size === 0) return feeds;
        await this.#sideBySide(feeds, async (feed) => this.#apply(await this.#nextPage(feed)));
      }
    } finally {
      for (const pass of passes) await pass.return();
    }
  }

  /** Pauses after each page of the documents that the target had at the start. */
  async *#dropSurplus(target: MirrorTarget): AsyncGenerator<void, void> {
    const { sources, targets, targetOf, step } = this.options;
    const lease = target.partition.pin({ collection: target.collection, version: "", keepMs: 0 });
    try {
      for await (const { ids } of this.#matches(lease, { kind: "all" })) {
        if (ids.length === 0) continue;
        this.#compared.add(target);
        // Selecting the id alone keeps the answer small. It is empty only where there is no document.
        const held = await Promise.all(
          sources.map(({ partition, collection }) =>
            readOnce(partition, collection, "fetch", { ids, select: ["id"] }, step()),
          ),
        );
        const isWanted = (id: string, at: number) =>
          targets[targetOf(id)] === target && held.some(({ documents }) => documents[at] !== "");
        const surplus = ids.filter((id, at) => !isWanted(id, at));
        await this.#write(target, "delete", surplus);
        yield;
      }
    } finally {
      lease.release();
    }
  }

  /** Reads each page while the one before it is written. */
  async #drain(feed: Feed): Promise<void> {
    let page = await this.#nextPage(feed);
    while (page.remaining > 0 && !this.#hasFailed) {
      const next = this.#nextPage(feed);
      await allEnded([this.#apply(page), next]);
      page = await next;
    }
    await this.#apply(page);
  }

  async #nextPage(feed: Feed): Promise<ChangesPage> {
    const { partition, collection } = feed.source;
    const page = await partition.changes({ collection, token: feed.token }, this.options.step());
    feed.token = page.token;
    feed.remaining = page.remaining;
    return page;
  }

  async #apply({ ids, jsonLines, deleted }: ChangesPage): Promise<void> {
    const { targets, targetOf } = this.options;
    const shares = targets.map((): Share => ({ ids: [], lines: [], deleted: [] }));
    const lines = splitLines(jsonLines);
    for (const id of ids) {
      const share = shares[targetOf(id)];
      share.ids.push(id);
      share.lines.push(lines.next().value.bytes);
    }
    for (const id of deleted) shares[targetOf(id)].deleted.push(id);
    await allEnded(
      shares.map(async (share, place) => {
        const target = targets[place];
        if (this.#compared.has(target) && share.ids.length > 0) await this.#omitEqual(target, share);
        await allEnded([
          this.#write(target, "put", share.ids, share.lines),
          this.#write(target, "delete", share.deleted),
        ]);
      }),
    );
    this.copied += ids.length;
  }

  async #omitEqual({ partition, collection }: MirrorTarget, share: Share): Promise<void> {
    const held = new Map<string, string>();
    await withLease(partition, collection, async (lease) => {
      for await (const { ids, digests } of this.#matches(lease, { kind: "ids", ids: share.ids })) {
        for (const [at, id] of ids.entries()) held.set(id, digests[at]);
      }
    });
    const differs = share.ids.map((id, at) => !held.has(id) || held.get(id) !== digestOf(share.lines[at]));
    share.ids = share.ids.filter((_, at) => differs[at]);
    share.lines = share.lines.filter((_, at) => differs[at]);
  }

  async *#matches(lease: Lease, query: Query): AsyncGenerator<Matches> {
    let position = "";
    do {
      const { result } = await lease.read("matches", { query, position }, this.options.step());
      yield result;
      position = result.next;
    } while (position !== "" && !this.#hasFailed);
  }

  async #write(target: MirrorTarget, action: "put" | "delete", ids: string[], lines: Buffer[] = []): Promise<void> {
    if (ids.length === 0) return;
    const request = { collection: target.collection, action, ids, jsonLines: joinLines(lines) };
    await writeInOrder(target.partition, request, this.options.step());
  }

  /** The first failure stops the rest early. */
  #sideBySide<Item>(items: readonly Item[], work: (item: Item) => Promise<void>): Promise<void> {
    const stopAll = (error: unknown) => {
      this.#hasFailed = true;
      throw error;
    };
    return allEnded(items.map((item) => work(item).catch(stopAll)));
  }
}
