import { randomInt } from "node:crypto";
import type { Schema } from "../../core/schema.ts";
import { Deletions } from "../segment/deletions.ts";
import type { Segment } from "../segment/segment.ts";

/** A segment with its deletions at one moment, and its totals over the documents still live. */
export class SegmentView {
  private constructor(
    readonly segment: Segment,
    readonly deletions: Deletions,
    private readonly schema: Schema,
    /** For each text field. */
    readonly fieldDocuments: readonly number[],
    readonly fieldTokens: readonly number[],
  ) {}

  static of(segment: Segment, schema: Schema): SegmentView {
    const lengths = schema.textFields.map(({ name }) => segment.field(name).metadata.lengths);
    const documents = lengths.map((field) => field?.documents ?? 0);
    const tokens = lengths.map((field) => field?.tokens ?? 0);
    return new SegmentView(segment, Deletions.none(segment.docCount), schema, documents, tokens);
  }

  get liveCount(): number {
    return this.segment.docCount - this.deletions.count;
  }

  /** The live document with this id, or -1. */
  find(id: string): number {
    const doc = this.segment.find(id);
    return doc < 0 || this.deletions.has(doc) ? -1 : doc;
  }

  /** `docs` are distinct and live. */
  without(docs: Int32Array): SegmentView {
    if (docs.length === 0) return this;
    const documents = [...this.fieldDocuments];
    const tokens = [...this.fieldTokens];
    this.schema.textFields.forEach(({ name }, field) => {
      const { lengths } = this.segment.field(name);
      for (const doc of docs) {
        if (lengths[doc] > 0) documents[field]--;
        tokens[field] -= lengths[doc];
      }
    });
    return new SegmentView(this.segment, this.deletions.with(docs), this.schema, documents, tokens);
  }

  withoutIds(ids: readonly string[]): SegmentView {
    return this.without(Int32Array.from(ids.map((id) => this.find(id)).filter((doc) => doc >= 0)));
  }
}

/** From a random start, so that one replica does not take another's position in an export for its own. */
let snapshotsMade = randomInt(2 ** 47);

/** A collection's documents at one moment. It keeps its segments' files open until its last user lets go. */
export class Snapshot {
  /** In order of arrival. No two hold a live document with the same id. */
  readonly views: readonly SegmentView[];
  /** Tells apart snapshots with one version, whose segments differ after a merge. */
  readonly serial = ++snapshotsMade;
  #users = 1;
  #largestFirst: readonly SegmentView[] | undefined;

  constructor(
    readonly schema: Schema,
    readonly version: string,
    views: readonly SegmentView[],
  ) {
    this.views = views.filter((view) => view.liveCount > 0);
    for (const { segment } of this.views) segment.retain();
  }

  /** The order to search in: the largest segment sets a threshold that the others seldom reach. */
  get largestFirst(): readonly SegmentView[] {
    this.#largestFirst ??= this.views.toSorted((left, right) => right.liveCount - left.liveCount);
    return this.#largestFirst;
  }

  get documentCount(): number {
    return this.views.reduce((sum, view) => sum + view.liveCount, 0);
  }

  /** The live ids, in order of arrival. */
  *ids(): Generator<string> {
    for (const { segment, deletions } of this.views) {
      for (let doc = 0; doc < segment.docCount; doc++) if (!deletions.has(doc)) yield segment.ids.at(doc);
    }
  }

  has(id: string): boolean {
    return this.views.some((view) => view.find(id) >= 0);
  }

  document(id: string): string | undefined {
    for (const view of this.largestFirst) {
      const doc = view.find(id);
      if (doc >= 0) return view.segment.stored.get(doc);
    }
    return undefined;
  }

  retain(): this {
    this.#users++;
    return this;
  }

  release(): void {
    if (--this.#users === 0) for (const { segment } of this.views) segment.release();
  }
}
