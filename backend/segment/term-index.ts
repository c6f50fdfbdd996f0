/**
 * A sorted dictionary with postings. A posting is a varint of twice the gap from the previous document,
 * plus one when the frequency is 1; otherwise the frequency follows. Positions lie apart, as gaps within
 * each document, so searches without phrases never read them.
 */
import { ByteReader, ByteWriter } from "../storage/bytes.ts";
import type { Extent, PagedFileWriter } from "../storage/paged-file.ts";
import { PostingList } from "./posting-list.ts";
import { scratchBytes } from "./scratch.ts";
import type { Cacheable, SegmentInput } from "./segment-cache.ts";
import { StringTable, StringTableWriter } from "./string-table.ts";

/** A term in fewer than one document in this many is quick to decode and seldom wanted twice, so it is not cached. */
const RARE_RATIO = 4096;

export interface IndexMetadata {
  /** The terms, then each one's number of documents, size of postings and size of positions. */
  readonly dictionary: Extent;
  readonly postings: Extent;
  readonly positions: Extent;
}

/** Takes terms in order, and for each its postings in order. */
export class TermIndexWriter {
  readonly terms = new StringTableWriter();
  readonly positions = new ByteWriter(256, scratchBytes);
  readonly #postings = new ByteWriter(256, scratchBytes);
  readonly #counts = new ByteWriter(256, scratchBytes);
  readonly #postingSizes = new ByteWriter(256, scratchBytes);
  readonly #positionSizes = new ByteWriter(256, scratchBytes);
  #count = 0;
  #lastDoc = 0;
  #postingsStart = 0;
  #positionsStart = 0;

  addPosting(doc: number, frequency: number): void {
    this.#postings.varint((doc - this.#lastDoc) * 2 + (frequency === 1 ? 1 : 0));
    if (frequency !== 1) this.#postings.varint(frequency);
    this.#lastDoc = doc;
    this.#count++;
  }

  /** Returns whether the term has postings. Only then is it to be added to `terms`. */
  endTerm(): boolean {
    if (this.#count === 0) return false;
    this.#counts.varint(this.#count);
    this.#postingSizes.varint(this.#postings.length - this.#postingsStart);
    this.#positionSizes.varint(this.positions.length - this.#positionsStart);
    this.#postingsStart = this.#postings.length;
    this.#positionsStart = this.positions.length;
    this.#count = 0;
    this.#lastDoc = 0;
    return true;
  }

  finish(file: PagedFileWriter): IndexMetadata {
    const dictionary = new ByteWriter(256, scratchBytes);
    this.terms.finish(dictionary);
    for (const part of [this.#counts, this.#postingSizes, this.#positionSizes]) dictionary.bytes(part.view());
    return {
      dictionary: file.add(dictionary.view()),
      postings: file.add(this.#postings.view()),
      positions: file.add(this.positions.view()),
    };
  }
}

/** Decodes `count` postings into the form that `PostingList` keeps. */
export function readPostings(input: ByteReader, count: number, docs: Int32Array, totals: Int32Array): void {
  for (let index = 0, doc = 0, total = 0; index < count; index++) {
    const code = input.varint();
    doc += code >>> 1;
    total += (code & 1) === 1 ? 1 : input.varint();
    docs[index] = doc;
    totals[index + 1] = total;
  }
}

/** Nearly all positions fit the narrower. */
export type PositionArray = Uint16Array | Int32Array;

export interface Positions {
  /** Every position of a term, in the order of its postings. */
  readonly values: PositionArray;
  /** For each posting, a bit for each of its positions modulo 16. */
  readonly signatures: Uint16Array;
  readonly byteSize: number;
}

function readPositions(input: ByteReader, { totals, length }: PostingList): Positions {
  let values: PositionArray = new Uint16Array(totals[length]);
  const signatures = new Uint16Array(length);
  for (let posting = 0, index = 0; posting < length; posting++) {
    for (let position = 0; index < totals[posting + 1]; index++) {
      position += input.varint();
      if (position > 0xffff && values instanceof Uint16Array) values = new Int32Array(values);
      values[index] = position;
      signatures[posting] |= 1 << (position & 15);
    }
  }
  return { values, signatures, byteSize: values.byteLength + signatures.byteLength + 400 };
}

/** Terms are known by their ordinal, which is their place in `terms`. */
export class TermIndex {
  readonly terms: StringTable;
  /** Each term's number of documents, deleted ones included. */
  readonly counts: Int32Array;
  readonly postingOffsets: Int32Array;
  readonly positionOffsets: Int32Array;
  /** Each term has two cache keys from here on: one for its postings and one for its positions. */
  readonly firstCacheKey: number;

  constructor(
    readonly input: SegmentInput,
    readonly metadata: IndexMetadata,
  ) {
    const dictionary = new ByteReader(input.read(...metadata.dictionary));
    this.terms = new StringTable(dictionary);
    this.counts = dictionary.varints(this.terms.count);
    this.postingOffsets = dictionary.offsets(this.terms.count);
    this.positionOffsets = dictionary.offsets(this.terms.count);
    this.firstCacheKey = input.reserveKeys(this.terms.count * 2 + 1);
  }

  postings(ordinal: number): PostingList {
    const { cache, docCount } = this.input;
    const key = this.firstCacheKey + ordinal * 2;
    const cached = cache.get<PostingList>(key);
    if (cached) return cached;
    const count = this.counts[ordinal];
    const input = new ByteReader(this.input.peek(...extentOf(this.metadata.postings, this.postingOffsets, ordinal)));
    const list = new PostingList(count, docCount, (docs, totals) => readPostings(input, count, docs, totals));
    return this.#keep(key, list, count);
  }

  positions(ordinal: number, list: PostingList): Positions {
    const key = this.firstCacheKey + ordinal * 2 + 1;
    const cached = this.input.cache.get<Positions>(key);
    if (cached) return cached;
    const input = new ByteReader(this.input.peek(...extentOf(this.metadata.positions, this.positionOffsets, ordinal)));
    return this.#keep(key, readPositions(input, list), list.length);
  }

  #keep<Entry extends Cacheable>(key: number, entry: Entry, count: number): Entry {
    return count * RARE_RATIO < this.input.docCount ? entry : this.input.cache.put(key, entry);
  }

  /** The encoded postings of the terms from `first` up to `end`. */
  readPostingsOf(first: number, end: number, into?: Buffer): ByteReader {
    return new ByteReader(this.input.read(...extentOf(this.metadata.postings, this.postingOffsets, first, end), into));
  }

  readPositionsOf(first: number, end: number): ByteReader {
    return new ByteReader(this.input.read(...extentOf(this.metadata.positions, this.positionOffsets, first, end)));
  }
}

function extentOf([start]: Extent, offsets: Int32Array, first: number, end = first + 1): Extent {
  return [start + offsets[first], start + offsets[end]];
}
