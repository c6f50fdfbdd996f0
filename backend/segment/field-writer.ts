import { compressSync } from "lz4-napi";
import type { IndexName } from "../../core/query.ts";
import { type Field, hasWordsIndex, isNumeric } from "../../core/schema.ts";
import { bytesOf, packCounts } from "../storage/bytes.ts";
import type { PagedFileWriter } from "../storage/paged-file.ts";
import { VectorColumnWriter } from "../vectors/vector-column.ts";
import { countBits, newBitset } from "./blocks.ts";
import { NumberColumnWriter } from "./number-column.ts";
import type { FieldMetadata, LengthsMetadata } from "./segment.ts";
import type { TermIndexWriter } from "./term-index.ts";

/** Gathers one field's parts for a new segment, whether it is built from documents or merged. */
export class FieldWriter {
  readonly present: Int32Array;
  readonly lengths: Int32Array | undefined;
  readonly numbers: NumberColumnWriter | undefined;
  readonly vectors: VectorColumnWriter | undefined;

  constructor(
    readonly field: Field,
    docCount: number,
  ) {
    this.present = newBitset(docCount);
    this.lengths = field.type === "text" ? new Int32Array(docCount) : undefined;
    this.numbers = isNumeric(field) ? new NumberColumnWriter(docCount) : undefined;
    this.vectors = field.space && new VectorColumnWriter(field.space);
  }

  finish(file: PagedFileWriter, writeIndex: (name: IndexName) => TermIndexWriter): FieldMetadata {
    const index = (name: IndexName, isWanted: boolean) => (isWanted ? writeIndex(name).finish(file) : undefined);
    return {
      name: this.field.name,
      present: file.add(compressSync(Buffer.from(bytesOf(this.present)))),
      presentCount: countBits(this.present),
      lengths: this.lengths && writeLengths(file, this.lengths),
      numbers: this.numbers?.finish(file),
      vectors: this.vectors?.finish(file),
      terms: index("terms", this.field.type === "text"),
      words: index("words", hasWordsIndex(this.field)),
      values: index("values", this.field.keyword),
    };
  }
}

function writeLengths(file: PagedFileWriter, lengths: Int32Array): LengthsMetadata {
  let documents = 0;
  let tokens = 0;
  for (const length of lengths) {
    if (length > 0) documents++;
    tokens += length;
  }
  return { extent: file.add(packCounts(lengths)), documents, tokens };
}
