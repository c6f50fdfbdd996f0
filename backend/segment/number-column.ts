import { aligned, bytesOf, packCounts, unpackCounts } from "../storage/bytes.ts";
import type { Extent, PagedFileWriter } from "../storage/paged-file.ts";
import { BLOCK_DOCS, BLOCK_SHIFT, blockCountOf } from "./blocks.ts";
import type { SegmentInput } from "./segment-cache.ts";

export interface NumbersMetadata {
  /** Each document's number of values. */
  readonly counts: Extent;
  readonly values: Extent;
  /** For each block: its least value, its greatest, and how many of its documents have none. */
  readonly summaries: Extent;
}

/** Document `doc` has the values from `starts[doc]` up to `starts[doc + 1]`, distinct and ascending. */
export interface Column<Values = Float64Array | Int32Array> {
  readonly starts: Int32Array;
  readonly values: Values;
  readonly byteSize: number;
}

export interface PartlyLoaded extends Column<Float64Array> {
  /** For each block. */
  readonly isLoaded: Uint8Array;
}

export class NumberColumnWriter {
  readonly #counts: Int32Array;
  readonly #values: number[] = [];
  readonly #summaries: number[] = [];

  constructor(docCount: number) {
    this.#counts = new Int32Array(docCount);
    for (let first = 0; first < docCount; first += BLOCK_DOCS) {
      this.#summaries.push(Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, Math.min(BLOCK_DOCS, docCount - first));
    }
  }

  /** Takes documents in order, and each one's values distinct and ascending. */
  add(doc: number, values: ArrayLike<number>, start = 0, end = values.length): void {
    if (start === end) return;
    const summaries = this.#summaries;
    const at = (doc >> BLOCK_SHIFT) * 3;
    this.#counts[doc] = end - start;
    summaries[at + 2]--;
    for (let index = start; index < end; index++) this.#values.push(values[index]);
    summaries[at] = Math.min(summaries[at], values[start]);
    summaries[at + 1] = Math.max(summaries[at + 1], values[end - 1]);
  }

  finish(file: PagedFileWriter): NumbersMetadata {
    return {
      counts: file.add(packCounts(this.#counts)),
      values: file.add(bytesOf(new Float64Array(this.#values))),
      summaries: file.add(bytesOf(new Float64Array(this.#summaries))),
    };
  }
}

/** The values of a number, date or boolean field. Its summaries are read without loading any of them. */
export class NumberColumn {
  readonly #summaries: Float64Array;
  readonly #cacheKey: number;
  readonly least: number = Number.POSITIVE_INFINITY;
  readonly greatest: number = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly input: SegmentInput,
    private readonly metadata: NumbersMetadata,
  ) {
    this.#summaries = new Float64Array(aligned(input.read(...metadata.summaries)));
    this.#cacheKey = input.reserveKeys(1);
    for (let block = 0; block < this.#summaries.length / 3; block++) {
      this.least = Math.min(this.least, this.leastIn(block));
      this.greatest = Math.max(this.greatest, this.greatestIn(block));
    }
  }

  leastIn(block: number): number {
    return this.#summaries[block * 3];
  }

  greatestIn(block: number): number {
    return this.#summaries[block * 3 + 1];
  }

  /** Whether every document of the block has a value. */
  isCompleteIn(block: number): boolean {
    return this.#summaries[block * 3 + 2] === 0;
  }

  /** With every value in place. */
  load(): Column<Float64Array> {
    const column = this.open();
    if (column.isLoaded.includes(0)) this.loadBlocks(column, 0, column.isLoaded.length);
    return column;
  }

  /** A filter on documents that arrived in order needs the values of only the blocks at its two ends. */
  open(): PartlyLoaded {
    const { cache } = this.input;
    return cache.get<PartlyLoaded>(this.#cacheKey) ?? cache.put(this.#cacheKey, this.#allocate());
  }

  loadBlocks(column: PartlyLoaded, firstBlock: number, endBlock: number): void {
    const { input, metadata } = this;
    const [from, to] = [firstBlock, endBlock].map(
      (block) => column.starts[Math.min(block << BLOCK_SHIFT, input.docCount)] * Float64Array.BYTES_PER_ELEMENT,
    );
    bytesOf(column.values).set(input.read(metadata.values[0] + from, metadata.values[0] + to), from);
    column.isLoaded.fill(1, firstBlock, endBlock);
  }

  #allocate(): PartlyLoaded {
    const { docCount } = this.input;
    const starts = unpackCounts(this.input.read(...this.metadata.counts)).offsets(docCount);
    const values = new Float64Array(starts[docCount]);
    const isLoaded = new Uint8Array(blockCountOf(docCount));
    return { starts, values, isLoaded, byteSize: starts.byteLength + values.byteLength };
  }
}
