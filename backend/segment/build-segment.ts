import { ANALYSIS_VERSION } from "../../core/analysis/analyzer.ts";
import { ParsedDocument } from "../../core/document.ts";
import { FlatDocument } from "../../core/flat-document.ts";
import { asBuffer } from "../../core/json-lines.ts";
import type { Field, Schema } from "../../core/schema.ts";
import { PagedFileWriter } from "../storage/paged-file.ts";
import { setBit } from "./blocks.ts";
import { UNCHANGED } from "./byte-strings.ts";
import { FieldWriter } from "./field-writer.ts";
import { writeIds } from "./id-table.ts";
import { Inverter } from "./inverter.ts";
import type { FieldMetadata, SegmentMetadata } from "./segment.ts";
import { StoredDocumentsWriter } from "./stored-documents.ts";
import { TextInverter } from "./text-inverter.ts";

const NEWLINE = 0x0a;

/** Indexes valid documents as `joinLines` gives them, one for each of the distinct `ids`. Returns the segment's file. */
export function buildSegment(schema: Schema, ids: readonly string[], jsonLines: Uint8Array): Uint8Array<ArrayBuffer> {
  const builder = new SegmentBuilder(schema, ids, jsonLines.length);
  builder.addLines(asBuffer(jsonLines));
  return builder.finish();
}

class SegmentBuilder {
  readonly #stored: StoredDocumentsWriter;
  /** In the schema's order. */
  readonly #fields: readonly FieldBuilder[];
  readonly #byField: ReadonlyMap<Field, FieldBuilder>;
  readonly #flat: FlatDocument;

  constructor(
    private readonly schema: Schema,
    private readonly ids: readonly string[],
    documentBytes: number,
  ) {
    this.#stored = new StoredDocumentsWriter(documentBytes);
    this.#byField = new Map(schema.fields.map((field) => [field, new FieldBuilder(field, ids.length)]));
    this.#fields = [...this.#byField.values()];
    this.#flat = new FlatDocument(schema);
  }

  addLines(lines: Buffer): void {
    for (let doc = 0, start = 0; start < lines.length; doc++) {
      const end = lines.indexOf(NEWLINE, start);
      this.#stored.add(lines, start, end);
      if (this.#flat.read(lines, start, end)) this.#addFlat(doc, this.#flat);
      else this.#addParsed(doc, new ParsedDocument(lines.toString("utf8", start, end)));
      start = end + 1;
    }
  }

  finish(): Uint8Array<ArrayBuffer> {
    const { ids } = this;
    const file = new PagedFileWriter();
    return file.finish({
      analysisVersion: ANALYSIS_VERSION,
      docCount: ids.length,
      ids: writeIds(file, ids, [...ids.keys()]),
      stored: this.#stored.finish(file),
      fields: this.#fields.map((field) => field.finish(file)),
    } satisfies SegmentMetadata);
  }

  #addFlat(doc: number, document: FlatDocument): void {
    const { keys, valueCount } = document;
    for (let first = 0, end = 0; first < valueCount; first = end) {
      const key = keys[first];
      while (end < valueCount && keys[end] === key) end++;
      if (key.place >= 0) this.#fields[key.place].addFlat(doc, document, first, end);
    }
  }

  #addParsed(doc: number, document: ParsedDocument): void {
    for (const field of document.fieldsIn(this.schema)) this.#byField.get(field)?.addParsed(doc, document);
  }
}

class FieldBuilder {
  readonly #writer: FieldWriter;
  readonly #text: TextInverter | undefined;
  readonly #values: Inverter | undefined;

  constructor(field: Field, docCount: number) {
    this.#writer = new FieldWriter(field, docCount);
    this.#text = field.type === "text" ? new TextInverter(field) : undefined;
    this.#values = field.keyword ? new Inverter(false) : undefined;
  }

  addParsed(doc: number, document: ParsedDocument): void {
    const { field, numbers, vectors, lengths, present } = this.#writer;
    if (vectors) {
      const vector = document.vector(field);
      if (!vector) return;
      vectors.add(vector);
      setBit(present, doc);
    } else if (numbers) this.#addNumbers(doc, document.numbers(field));
    else {
      const values = document.strings(field);
      if (values.length > 0) this.#startStrings(doc);
      for (const value of values) {
        if (lengths && this.#text) lengths[doc] += this.#text.add(doc, value);
        this.#values?.add(this.#values.terms.numberOfUtf8(value));
      }
    }
  }

  /** The field has the document's values from `first` up to `end`. */
  addFlat(doc: number, document: FlatDocument, first: number, end: number): void {
    const { field, numbers, lengths } = this.#writer;
    if (numbers) {
      const values: number[] = [];
      for (let value = first; value < end; value++) values.push(document.number(value, field) as number);
      this.#addNumbers(doc, values);
      return;
    }
    this.#startStrings(doc);
    for (let value = first; value < end; value++) {
      if (lengths && this.#text) lengths[doc] += this.#text.addFlat(doc, document, value);
      this.#values?.add(
        document.isEscaped(value)
          ? this.#values.terms.numberOfUtf8(document.string(value))
          : this.#values.terms.numberOfBytes(document.bytes, document.starts[value], document.ends[value], UNCHANGED),
      );
    }
  }

  finish(file: PagedFileWriter): FieldMetadata {
    const inverters = { terms: this.#text?.terms, words: this.#text?.words, values: this.#values };
    return this.#writer.finish(file, (name) => (inverters[name] as Inverter).write());
  }

  #startStrings(doc: number): void {
    setBit(this.#writer.present, doc);
    this.#values?.startDocument(doc);
  }

  #addNumbers(doc: number, values: number[]): void {
    const { numbers, present } = this.#writer;
    numbers?.add(doc, values.length > 1 ? new Float64Array(new Set(values)).sort() : values);
    if (values.length > 0) setBit(present, doc);
  }
}
