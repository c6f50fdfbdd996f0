import { ANALYSIS_VERSION } from "../../core/analysis/analyzer.ts";
import { ParsedDocument } from "../../core/document.ts";
import { splitLines } from "../../core/json-lines.ts";
import type { Field, Schema } from "../../core/schema.ts";
import { PagedFileWriter } from "../storage/paged-file.ts";
import { setBit } from "./blocks.ts";
import { FieldWriter } from "./field-writer.ts";
import { writeIds } from "./id-table.ts";
import { Inverter } from "./inverter.ts";
import type { FieldMetadata, SegmentMetadata } from "./segment.ts";
import { StoredDocumentsWriter } from "./stored-documents.ts";
import { TextInverter } from "./text-inverter.ts";

/** Indexes valid documents, one line for each of the distinct `ids`, and returns the segment's file. */
export function buildSegment(schema: Schema, ids: readonly string[], jsonLines: Uint8Array): Uint8Array<ArrayBuffer> {
  const stored = new StoredDocumentsWriter(jsonLines.length);
  const fields = new Map(schema.fields.map((field) => [field, new FieldBuilder(field, ids.length)]));
  let doc = 0;
  for (const { bytes } of splitLines(jsonLines)) {
    stored.add(bytes);
    const document = new ParsedDocument(bytes.toString());
    for (const field of document.fieldsIn(schema)) fields.get(field)?.add(doc, document);
    doc++;
  }
  const file = new PagedFileWriter();
  return file.finish({
    analysisVersion: ANALYSIS_VERSION,
    docCount: ids.length,
    ids: writeIds(file, ids, [...ids.keys()]),
    stored: stored.finish(file),
    fields: Array.from(fields.values(), (field) => field.finish(file)),
  } satisfies SegmentMetadata);
}

class FieldBuilder {
  readonly #writer: FieldWriter;
  readonly #text: TextInverter;
  readonly #values = new Inverter(false);

  constructor(field: Field, docCount: number) {
    this.#writer = new FieldWriter(field, docCount);
    this.#text = new TextInverter(field);
  }

  add(doc: number, document: ParsedDocument): void {
    const { field, numbers, vectors, lengths, present } = this.#writer;
    if (vectors) {
      const vector = document.vector(field);
      if (!vector) return;
      vectors.add(vector);
      setBit(present, doc);
      return;
    }
    if (numbers) {
      const values = document.numbers(field);
      numbers.add(doc, values.length > 1 ? new Float64Array(new Set(values)).sort() : values);
      if (values.length > 0) setBit(present, doc);
      return;
    }
    const values = document.strings(field);
    if (values.length > 0) setBit(present, doc);
    if (lengths) lengths[doc] = this.#text.add(doc, values);
    if (field.keyword) for (const value of values) this.#values.add(this.#values.termId(value), doc, 0);
  }

  finish(file: PagedFileWriter): FieldMetadata {
    return this.#writer.finish(file, (name) => (name === "values" ? this.#values : this.#text[name]).write());
  }
}
