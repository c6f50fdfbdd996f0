/** Documents as they were given: JSON Lines in LZ4 chunks, small enough that a hit costs a few microseconds. */
import { compressSync, uncompressSync } from "lz4-napi";
import { ByteReader, ByteWriter, encodeVarints } from "../storage/bytes.ts";
import type { Extent, PagedFileWriter } from "../storage/paged-file.ts";
import { lowerBound } from "./blocks.ts";
import { CHUNK_BYTES, decodeLine } from "./line-decoder.ts";
import { scratchBytes } from "./scratch.ts";
import type { SegmentInput } from "./segment-cache.ts";

const NEWLINE = 0x0a;

export interface StoredMetadata {
  readonly chunks: Extent;
  readonly chunkCount: number;
  /** Each chunk's number of documents, then each chunk's size. */
  readonly directory: Extent;
}

export class StoredDocumentsWriter {
  readonly #chunks: ByteWriter;
  readonly #docCounts: number[] = [];
  readonly #sizes: number[] = [];
  readonly #open = new ByteWriter(CHUNK_BYTES, scratchBytes);
  #openDocs = 0;

  constructor(expectedBytes: number) {
    this.#chunks = new ByteWriter(expectedBytes, scratchBytes);
  }

  add(json: Uint8Array, start = 0, end = json.length): void {
    if (this.#open.length + end - start >= CHUNK_BYTES) this.#closeChunk();
    this.#open.bytes(json, start, end);
    this.#open.byte(NEWLINE);
    this.#openDocs++;
  }

  /** Takes a chunk of another segment as it is. */
  addCompressed(chunk: Uint8Array, docCount: number): void {
    this.#closeChunk();
    this.#chunks.bytes(chunk);
    this.#docCounts.push(docCount);
    this.#sizes.push(chunk.length);
  }

  finish(file: PagedFileWriter): StoredMetadata {
    this.#closeChunk();
    return {
      chunks: file.add(this.#chunks.view()),
      chunkCount: this.#sizes.length,
      directory: file.add(encodeVarints(this.#docCounts.concat(this.#sizes))),
    };
  }

  #closeChunk(): void {
    const docCount = this.#openDocs;
    if (docCount === 0) return;
    this.#openDocs = 0;
    this.addCompressed(compressSync(this.#open.view()), docCount);
    this.#open.length = 0;
  }
}

export class StoredDocuments {
  readonly chunkCount: number;
  /** Chunk `i` holds the documents from `firstDocs[i]` up to `firstDocs[i + 1]`. */
  readonly firstDocs: Int32Array;
  readonly #offsets: Int32Array;

  constructor(
    private readonly input: SegmentInput,
    private readonly metadata: StoredMetadata,
  ) {
    const directory = new ByteReader(input.read(...metadata.directory));
    this.chunkCount = metadata.chunkCount;
    this.firstDocs = directory.offsets(this.chunkCount);
    this.#offsets = directory.offsets(this.chunkCount);
  }

  get(doc: number): string {
    const chunk = this.chunkOf(doc);
    return decodeLine(this.compressed(chunk), doc - this.firstDocs[chunk]);
  }

  chunkOf(doc: number): number {
    return lowerBound(this.firstDocs, doc + 1) - 1;
  }

  /** The bytes are only lent. */
  compressed(chunk: number): Buffer {
    const [start] = this.metadata.chunks;
    return this.input.peek(start + this.#offsets[chunk], start + this.#offsets[chunk + 1]);
  }

  forEachInChunk(chunk: number, visit: (json: Buffer, doc: number) => void): void {
    const lines = uncompressSync(this.compressed(chunk));
    for (let doc = this.firstDocs[chunk], start = 0; start < lines.length; doc++) {
      const end = lines.indexOf(NEWLINE, start);
      visit(lines.subarray(start, end), doc);
      start = end + 1;
    }
  }
}
