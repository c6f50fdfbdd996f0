import { ANALYSIS_VERSION } from "../../core/analysis/analyzer.ts";
import type { IndexName } from "../../core/query.ts";
import type { Field, Schema } from "../../core/schema.ts";
import { compareText } from "../../core/text-order.ts";
import type { ByteReader } from "../storage/bytes.ts";
import { PagedFileWriter } from "../storage/paged-file.ts";
import { hasBit, setBit } from "./blocks.ts";
import type { Deletions } from "./deletions.ts";
import { FieldWriter } from "./field-writer.ts";
import { writeIds } from "./id-table.ts";
import { PostingsSweep } from "./postings-sweep.ts";
import type { FieldMetadata, Segment, SegmentMetadata } from "./segment.ts";
import { StoredDocumentsWriter } from "./stored-documents.ts";
import { type TermIndex, TermIndexWriter } from "./term-index.ts";

const DELETED = -1;
const READ_AHEAD_BYTES = 1024 * 1024;

export interface MergeInput {
  readonly segment: Segment;
  readonly deletions: Deletions;
}

interface Source extends MergeInput {
  /** Each document's number in the merged segment. */
  readonly newDocs: Int32Array;
}

/** Writes the live documents of several segments, in their order, as one. Nothing is analyzed again. */
export function mergeSegments(schema: Schema, inputs: readonly MergeInput[]): Uint8Array<ArrayBuffer> {
  const ids: string[] = [];
  const docsInIdRuns: number[] = [];
  const sources = inputs.map(({ segment, deletions }) => {
    const newDocs = new Int32Array(segment.docCount);
    for (let doc = 0; doc < segment.docCount; doc++) {
      newDocs[doc] = deletions.has(doc) ? DELETED : ids.push(segment.ids.at(doc)) - 1;
    }
    for (const doc of segment.ids.docsByRank) if (newDocs[doc] !== DELETED) docsInIdRuns.push(newDocs[doc]);
    return { segment, deletions, newDocs };
  });
  const file = new PagedFileWriter();
  return file.finish({
    analysisVersion: ANALYSIS_VERSION,
    docCount: ids.length,
    ids: writeIds(file, ids, docsInIdRuns),
    stored: mergeStored(sources).finish(file),
    fields: schema.fields.map((field) => mergeField(file, field, sources, ids.length)),
  } satisfies SegmentMetadata);
}

function mergeStored(sources: readonly Source[]): StoredDocumentsWriter {
  const sizes = sources.map(({ segment }) => segment.metadata.stored.chunks).map(([start, end]) => end - start);
  const writer = new StoredDocumentsWriter(sizes.reduce((sum, size) => sum + size + 4096, 0));
  for (const { segment, newDocs } of sources) {
    const { stored } = segment;
    for (let chunk = 0; chunk < stored.chunkCount; chunk++) {
      const docs = newDocs.subarray(stored.firstDocs[chunk], stored.firstDocs[chunk + 1]);
      // A segment's last chunk is seldom full, so it is packed again with what follows.
      if (chunk < stored.chunkCount - 1 && !docs.includes(DELETED)) {
        writer.addCompressed(stored.compressed(chunk), docs.length);
      } else {
        stored.forEachInChunk(chunk, (json, doc) => newDocs[doc] !== DELETED && writer.add(json));
      }
    }
  }
  return writer;
}

function mergeField(file: PagedFileWriter, field: Field, sources: readonly Source[], docCount: number): FieldMetadata {
  const writer = new FieldWriter(field, docCount);
  for (const { segment, newDocs } of sources) {
    const old = segment.field(field.name);
    const { present } = old;
    const lengths = writer.lengths && old.lengths;
    const column = writer.numbers && old.numbers.load();
    writer.vectors?.addFrom(old.vectors, (doc) => newDocs[doc] !== DELETED);
    for (let doc = 0; doc < newDocs.length; doc++) {
      if (newDocs[doc] === DELETED) continue;
      if (hasBit(present, doc)) setBit(writer.present, newDocs[doc]);
      if (writer.lengths && lengths) writer.lengths[newDocs[doc]] = lengths[doc];
      if (column) writer.numbers?.add(newDocs[doc], column.values, column.starts[doc], column.starts[doc + 1]);
    }
  }
  return writer.finish(file, (name) => mergeIndex(sources, field, name));
}

function mergeIndex(sources: readonly Source[], field: Field, name: IndexName): TermIndexWriter {
  const writer = new TermIndexWriter();
  const cursors = sources.map((source) => new TermCursor(source, source.segment.field(field.name).index(name)));
  for (;;) {
    let least: string | undefined;
    for (const { term } of cursors) {
      if (term !== undefined && (least === undefined || compareText(term, least) < 0)) least = term;
    }
    if (least === undefined) return writer;
    for (const cursor of cursors) if (cursor.term === least) cursor.copyTerm(writer);
    if (writer.endTerm()) writer.terms.add(least);
  }
}

/** Walks one segment's dictionary. */
class TermCursor {
  term: string | undefined;
  #ordinal = 0;
  readonly #sweep: PostingsSweep;
  readonly #positions: ByteReader;

  constructor(
    private readonly source: Source,
    private readonly index: TermIndex,
  ) {
    this.#sweep = new PostingsSweep(index, READ_AHEAD_BYTES);
    this.#positions = index.readPositionsOf(0, index.terms.count);
    this.term = index.terms.count > 0 ? index.terms.at(0) : undefined;
  }

  /** Writes the current term's live postings, and moves to the next term. */
  copyTerm(writer: TermIndexWriter): void {
    const count = this.#sweep.read(this.#ordinal);
    const { docs, totals } = this.#sweep;
    const { newDocs } = this.source;
    const { terms, positionOffsets } = this.index;
    const positions = this.#positions;
    const end = positionOffsets[this.#ordinal + 1];
    // Positions do not depend on document numbers, so they are copied in runs between deleted documents.
    let runStart = positionOffsets[this.#ordinal];
    let passed = 0;
    positions.position = runStart;
    for (let posting = 0; posting < count; posting++) {
      const doc = newDocs[docs[posting]];
      if (doc !== DELETED) writer.addPosting(doc, totals[posting + 1] - totals[posting]);
      else if (runStart < end) {
        for (; passed < totals[posting]; passed++) positions.varint();
        writer.positions.bytes(positions.buffer, runStart, positions.position);
        for (; passed < totals[posting + 1]; passed++) positions.varint();
        runStart = positions.position;
      }
    }
    writer.positions.bytes(positions.buffer, runStart, end);
    this.term = ++this.#ordinal < terms.count ? terms.at(this.#ordinal) : undefined;
  }
}
