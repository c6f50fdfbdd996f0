/** A vector field's values, twice: as float32 and quantized. Each has one row for every document with a vector. */
import { LIMITS } from "../../core/limits.ts";
import type { VectorSpace } from "../../core/vectors.ts";
import { countBitsBefore, countBitsInWord, hasBit } from "../segment/blocks.ts";
import type { SegmentInput } from "../segment/segment-cache.ts";
import { aligned, ByteWriter, bytesOf } from "../storage/bytes.ts";
import type { Extent, PagedFileWriter } from "../storage/paged-file.ts";
import { centreOf, encodeRows, rowBytesOf } from "./quantized.ts";

/** About how much of the quantized rows is read into the cache at once. */
const CHUNK_BYTES = 48 * 1024;

/** One for all columns: a schema may have a thousand, in each of many segments. */
const lent = new Float32Array(LIMITS.dimensions);
const lentBytes = bytesOf(lent);

export interface VectorsMetadata extends VectorSpace {
  readonly exact: Extent;
  readonly centre: Extent;
  readonly quantized: Extent;
}

export class VectorColumnWriter {
  readonly #exact = new ByteWriter();

  constructor(private readonly space: VectorSpace) {}

  /** Takes documents in order. */
  add(vector: Float32Array): void {
    this.#exact.bytes(bytesOf(vector));
  }

  /** Takes some of another segment's documents. */
  addFrom({ input, metadata, present, exactBytes }: VectorColumn, keeps: (doc: number) => boolean): void {
    const exact = input.read(...metadata.exact);
    for (let doc = 0, start = 0; doc < input.docCount; doc++) {
      if (!hasBit(present, doc)) continue;
      if (keeps(doc)) this.#exact.bytes(exact, start, start + exactBytes);
      start += exactBytes;
    }
  }

  finish(file: PagedFileWriter): VectorsMetadata {
    const { dimensions, metric } = this.space;
    const exact = this.#exact.view();
    const values = new Float32Array(exact.buffer, exact.byteOffset, exact.length / Float32Array.BYTES_PER_ELEMENT);
    const vectors = Array.from({ length: values.length / dimensions }, (_, row) =>
      values.subarray(row * dimensions, (row + 1) * dimensions),
    );
    const centre = vectors.length > 0 ? centreOf(vectors, metric) : new Float32Array(0);
    return {
      metric,
      dimensions,
      exact: file.add(exact),
      centre: file.add(bytesOf(centre)),
      quantized: file.add(encodeRows(vectors, centre, metric)),
    };
  }
}

export class VectorColumn {
  /** The size of a quantized row, and of a float32 one. */
  readonly rowBytes: number;
  readonly exactBytes: number;
  /** What the quantized rows are measured from. It is empty where no document has a vector. */
  readonly centre: Float32Array;
  /** For each word of `present`, the row of its first document. */
  readonly #firstRows: Int32Array;

  constructor(
    readonly input: SegmentInput,
    readonly metadata: VectorsMetadata,
    readonly present: Int32Array,
  ) {
    this.rowBytes = rowBytesOf(metadata.dimensions);
    this.exactBytes = metadata.dimensions * Float32Array.BYTES_PER_ELEMENT;
    this.centre = new Float32Array(aligned(input.read(...metadata.centre)));
    this.#firstRows = new Int32Array(present.length);
    for (let word = 1; word < present.length; word++) {
      this.#firstRows[word] = this.#firstRows[word - 1] + countBitsInWord(present[word - 1]);
    }
  }

  /** `doc` has a vector. */
  rowOf(doc: number): number {
    const word = this.present[doc >> 5];
    return this.#firstRows[doc >> 5] + (word === -1 ? doc & 31 : countBitsBefore(word, doc));
  }

  /** The values are only lent. */
  vectorOf(doc: number): Float32Array {
    const start = this.metadata.exact[0] + this.rowOf(doc) * this.exactBytes;
    lentBytes.set(this.input.peek(start, start + this.exactBytes));
    return lent.subarray(0, this.metadata.dimensions);
  }

  /** Returns a reader of the quantized rows' bytes, which only lends them and must not be kept over a pause. */
  openRows(): (start: number, end: number) => Uint8Array {
    const { input } = this;
    const [first, last] = this.metadata.quantized;
    const held = input.cache.rows.hold(this, last - first, Math.ceil((last - first) / CHUNK_BYTES));
    if (!held) return (start, end) => input.peek(first + start, first + end);
    return (start, end) => {
      for (let chunk = Math.floor(start / CHUNK_BYTES); chunk * CHUNK_BYTES < end; chunk++) {
        if (held.isLoaded[chunk]) continue;
        const from = first + chunk * CHUNK_BYTES;
        held.bytes.set(input.peek(from, Math.min(from + CHUNK_BYTES, last)), from - first);
        held.isLoaded[chunk] = 1;
      }
      return held.bytes.subarray(start, end);
    };
  }

  close(): void {
    this.input.cache.rows.drop(this);
  }
}
