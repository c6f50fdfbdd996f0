import { randomBytes } from "node:crypto";
import { joinLines } from "../../core/json-lines.ts";
import type { Schema } from "../../core/schema.ts";
import { Segment } from "../segment/segment.ts";
import type { SegmentCache } from "../segment/segment-cache.ts";
import type { JobRunner, SegmentJob } from "../segment/segment-jobs.ts";
import { fileInMemory } from "../storage/directory.ts";
import type { Change, Changes } from "./changes.ts";
import { SegmentView, Snapshot } from "./snapshot.ts";

/**
 * A collection as readers see it: the latest snapshot, and the changes acknowledged since.
 *
 * Changes are indexed when a reader first needs them, into an ordinary segment that lives in memory. A bulk
 * load that nobody searches therefore builds only large segments, and searches know one kind of segment.
 */
export class LiveIndex {
  /** Random for each opening, so that not even a folder restored from a copy repeats a version. */
  readonly #epoch = randomBytes(6).toString("base64url");
  #snapshot: Snapshot;
  #unindexed: Changes = new Map();
  #indexing: { changes: Changes; done: Promise<void> } | undefined;
  /** The bytes of all documents that were applied, and of those that are in `snapshot`. */
  #appliedBytes = 0;
  #indexedBytes = 0;
  #sequence = 0;
  #indexedSequence = 0;
  #version = `${this.#epoch}0`;

  constructor(
    readonly schema: Schema,
    views: readonly SegmentView[],
    private readonly cache: SegmentCache,
    private readonly jobs: JobRunner,
    private readonly onNewSegment: () => void,
  ) {
    this.#snapshot = new Snapshot(schema, this.#version, views);
  }

  /** May lack the latest changes. */
  get snapshot(): Snapshot {
    return this.#snapshot;
  }

  /** What `snapshot` will have once it holds every change. */
  get version(): string {
    return this.#version;
  }

  get isFresh(): boolean {
    return this.#indexedSequence === this.#sequence;
  }

  /** What a reader would have to wait for. */
  get backlogBytes(): number {
    return this.#appliedBytes - this.#indexedBytes;
  }

  /** A replica gives the `version` that its primary had with the same documents. */
  apply(changes: Changes, version?: string): void {
    changes.forEach((change, id) => {
      this.#unindexed.set(id, change);
      this.#appliedBytes += change.document?.length ?? 0;
    });
    this.#sequence++;
    this.#version = version ?? `${this.#epoch}${this.#sequence}`;
  }

  /** The latest change to the id, unless `snapshot` has it. */
  pendingChange(id: string): Change | undefined {
    return this.#unindexed.get(id) ?? this.#indexing?.changes.get(id);
  }

  document(id: string): Buffer | undefined {
    const change = this.pendingChange(id);
    if (change) return change.document ?? undefined;
    const stored = this.#snapshot.document(id);
    return stored === undefined ? undefined : Buffer.from(stored);
  }

  /** Resolves once `snapshot` holds every change applied before the call. */
  async refresh(): Promise<void> {
    for (const wanted = this.#sequence; this.#indexedSequence < wanted;) {
      if (!this.#indexing) {
        const changes = this.#unindexed;
        this.#unindexed = new Map();
        this.#indexing = { changes, done: this.#index(changes, this.#sequence, this.#version) };
      }
      await this.#indexing.done;
    }
  }

  /** Replaces neighbouring segments by one. The documents, and so the version, stay the same. */
  async merge(inputs: readonly SegmentView[]): Promise<void> {
    for (const { segment } of inputs) segment.retain();
    try {
      const merged = await this.#run({
        kind: "merge",
        definition: this.schema.definition,
        inputs: inputs.map(({ segment, deletions }) => ({ source: segment.source, deleted: deletions.bits })),
      });
      const { views, version } = this.#snapshot;
      const current = inputs.map((input) => views.find(({ segment }) => segment === input.segment));
      const deletedMeanwhile = inputs.flatMap((input, index) => idsDeletedSince(input, current[index]));
      const first = current.find((view) => view !== undefined);
      const replacement = merged.withoutIds(deletedMeanwhile);
      this.#publish(
        version,
        views.flatMap((view) => (view === first ? replacement : current.includes(view) ? [] : view)),
      );
    } finally {
      for (const { segment } of inputs) segment.release();
    }
  }

  async close(): Promise<void> {
    await this.#indexing?.done.catch(() => {});
    this.#snapshot.release();
  }

  async #index(changes: Changes, sequence: number, version: string): Promise<void> {
    const appliedBytes = this.#appliedBytes;
    const ids: string[] = [];
    const documents: Buffer[] = [];
    const shadowed: string[] = [];
    changes.forEach(({ document, shadows }, id) => {
      if (shadows) shadowed.push(id);
      if (!document) return;
      ids.push(id);
      documents.push(document);
    });
    try {
      const job = { kind: "build", definition: this.schema.definition, ids, jsonLines: joinLines(documents) } as const;
      const built = await (ids.length > 0 ? this.#run(job) : undefined);
      const views = this.#snapshot.views.map((view) => view.withoutIds(shadowed));
      this.#publish(version, built ? [...views, built] : views);
      this.#indexedSequence = sequence;
      this.#indexedBytes = appliedBytes;
    } catch (error) {
      for (const [id, change] of this.#unindexed) changes.set(id, change);
      this.#unindexed = changes;
      throw error;
    } finally {
      this.#indexing = undefined;
    }
    this.onNewSegment();
  }

  async #run(job: SegmentJob): Promise<SegmentView> {
    const file = fileInMemory("a segment in memory", await this.jobs.run(job));
    return SegmentView.of(new Segment(file, this.cache), this.schema);
  }

  #publish(version: string, views: readonly SegmentView[]): void {
    const previous = this.#snapshot;
    this.#snapshot = new Snapshot(this.schema, version, views);
    previous.release();
  }
}

/** A segment with no live document left has no later view. */
function idsDeletedSince({ segment, deletions }: SegmentView, later: SegmentView | undefined): string[] {
  const docs = later ? [...later.deletions.since(deletions)] : [...segment.ids.ranks.keys()];
  return docs.filter((doc) => !deletions.has(doc)).map((doc) => segment.ids.at(doc));
}
