import { uncompressSync } from "lz4-napi";
import { ANALYSIS_VERSION } from "../../core/analysis/analyzer.ts";
import { ConcordError } from "../../core/errors.ts";
import { compareIds } from "../../core/ids.ts";
import type { IndexName } from "../../core/query.ts";
import type { Summary } from "../../core/summary.ts";
import { aligned, unpackCounts } from "../storage/bytes.ts";
import type { FileSource, ReadableFile } from "../storage/directory.ts";
import { type Extent, PagedFile } from "../storage/paged-file.ts";
import { VectorColumn, type VectorsMetadata } from "../vectors/vector-column.ts";
import { type IdsMetadata, IdTable } from "./id-table.ts";
import { NumberColumn, type NumbersMetadata } from "./number-column.ts";
import type { KeyRange, SegmentCache, SegmentInput } from "./segment-cache.ts";
import { StoredDocuments, type StoredMetadata } from "./stored-documents.ts";
import { type IndexMetadata, TermIndex } from "./term-index.ts";

export interface SegmentMetadata {
  readonly analysisVersion: number;
  readonly docCount: number;
  readonly ids: IdsMetadata;
  readonly stored: StoredMetadata;
  readonly fields: readonly FieldMetadata[];
}

export interface FieldMetadata extends Partial<Record<IndexName, IndexMetadata>> {
  readonly name: string;
  /** A bitset of the documents that have a value. */
  readonly present: Extent;
  readonly presentCount: number;
  readonly lengths?: LengthsMetadata;
  readonly numbers?: NumbersMetadata;
  readonly vectors?: VectorsMetadata;
}

export interface LengthsMetadata {
  /** Each document's exact number of tokens. */
  readonly extent: Extent;
  /** The documents with at least one token, and their tokens. */
  readonly documents: number;
  readonly tokens: number;
}

/** The cached entries of a smaller index are left to age, since such segments close many times a second. */
const SWEPT_INDEX_BYTES = 512 * 1024;
const peeked = Buffer.allocUnsafeSlow(64 * 1024);

/**
 * An immutable set of documents in one file. Opening reads only the footer. Ids, lengths and dictionaries
 * load on first use and stay; postings, positions and columns come and go through the cache.
 */
export class Segment implements SegmentInput {
  readonly docCount: number;
  readonly metadata: SegmentMetadata;
  readonly #paged: PagedFile<SegmentMetadata>;
  readonly #fields: ReadonlyMap<string, SegmentField>;
  readonly #keys: KeyRange[] = [];
  #file: ReadableFile;
  #users = 0;
  #ids: IdTable | undefined;
  #stored: StoredDocuments | undefined;

  constructor(
    file: ReadableFile,
    readonly cache: SegmentCache,
  ) {
    this.#file = file;
    this.#paged = new PagedFile(file.source);
    this.metadata = this.#paged.metadata;
    if (this.metadata.analysisVersion !== ANALYSIS_VERSION) {
      const versions = `version ${this.metadata.analysisVersion}, and this release has ${ANALYSIS_VERSION}`;
      throw new ConcordError("FAILED_PRECONDITION", `${file.source.path} was indexed by analyzers of ${versions}`);
    }
    this.docCount = this.metadata.docCount;
    this.#fields = new Map(this.metadata.fields.map((field) => [field.name, new SegmentField(this, field)]));
  }

  get source(): FileSource {
    return this.#file.source;
  }

  get ids(): IdTable {
    this.#ids ??= new IdTable(this.read(...this.metadata.ids.extent));
    return this.#ids;
  }

  get stored(): StoredDocuments {
    this.#stored ??= new StoredDocuments(this, this.metadata.stored);
    return this.#stored;
  }

  /** Every field of the collection's schema is present. */
  field(name: string): SegmentField {
    return this.#fields.get(name) as SegmentField;
  }

  /** The document with this id, deleted or not, or -1. */
  find(id: string): number {
    const { lowest, highest } = this.metadata.ids;
    return compareIds(id, highest) > 0 || compareIds(id, lowest) < 0 ? -1 : this.ids.find(id);
  }

  reserveKeys(count: number): number {
    const first = this.cache.reserveKeys(count);
    this.#keys.push([first, first + count]);
    return first;
  }

  read(start: number, end: number, into?: Buffer): Buffer {
    this.cache.bytesRead += end - start;
    return this.#paged.read(start, end, into);
  }

  peek(start: number, end: number): Buffer {
    return this.read(start, end, peeked);
  }

  /** A segment starts in memory. Once its bytes are on disk it reads them from there. */
  moveTo(file: ReadableFile): void {
    this.#file = file;
    this.#paged.source = file.source;
  }

  retain(): void {
    if (this.#users++ === 0) this.cache.addIndexBytes(this.#indexBytes);
  }

  release(): void {
    if (--this.#users > 0) return;
    if (this.#indexBytes >= SWEPT_INDEX_BYTES) this.cache.deleteAll(this.#keys);
    this.cache.addIndexBytes(-this.#indexBytes);
    this.#file.close();
    for (const field of this.#fields.values()) field.close();
  }

  get #indexBytes(): number {
    const indexes = this.metadata.fields.flatMap(({ terms, words, values }) => [terms, words, values]);
    const extents = indexes.flatMap((index) => (index ? [index.postings, index.positions] : []));
    return extents.reduce((sum, [start, end]) => sum + end - start, 0);
  }
}

/** One field's parts. Which of them exist follows from the field's type. */
export class SegmentField {
  readonly #indexes: Partial<Record<IndexName, TermIndex>> = {};
  #lengths: Int32Array | undefined;
  #numbers: NumberColumn | undefined;
  #vectors: VectorColumn | undefined;
  #present: Int32Array | undefined;
  /** Starts the keys under which searches cache what they derive from the field. */
  readonly cacheKey: number;

  constructor(
    readonly input: SegmentInput,
    readonly metadata: FieldMetadata,
  ) {
    this.cacheKey = input.reserveKeys(1);
  }

  get summary(): Summary {
    const { numbers, presentCount } = this.metadata;
    const extreme = presentCount > 0 ? Number.POSITIVE_INFINITY : Number.NEGATIVE_INFINITY;
    const { least, greatest } = numbers ? this.numbers : { least: -extreme, greatest: extreme };
    return { least, greatest, isComplete: presentCount === this.input.docCount };
  }

  index(name: IndexName): TermIndex {
    this.#indexes[name] ??= new TermIndex(this.input, this.metadata[name] as IndexMetadata);
    return this.#indexes[name];
  }

  get lengths(): Int32Array {
    const { extent } = this.metadata.lengths as LengthsMetadata;
    this.#lengths ??= unpackCounts(this.input.read(...extent)).varints(this.input.docCount);
    return this.#lengths;
  }

  get numbers(): NumberColumn {
    this.#numbers ??= new NumberColumn(this.input, this.metadata.numbers as NumbersMetadata);
    return this.#numbers;
  }

  get vectors(): VectorColumn {
    this.#vectors ??= new VectorColumn(this.input, this.metadata.vectors as VectorsMetadata, this.present);
    return this.#vectors;
  }

  get present(): Int32Array {
    this.#present ??= new Int32Array(aligned(uncompressSync(this.input.read(...this.metadata.present))));
    return this.#present;
  }

  close(): void {
    this.#vectors?.close();
  }
}
