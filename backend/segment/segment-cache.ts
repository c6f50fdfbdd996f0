import { LRUCache } from "lru-cache";
import type { Tuning } from "../tuning.ts";
import { RowCache } from "../vectors/row-cache.ts";

/** About what the words that people search for take once decoded. With less, searches spend their time decoding. */
const BUDGET_PER_INDEX_BYTE = 5;

export interface Cacheable {
  readonly byteSize: number;
}

/** Keys from `first` up to `end`, and the strings that begin with one of those numbers. */
export type KeyRange = readonly [first: number, end: number];

type CacheLimits = Pick<Tuning, "cacheBytes"> & Partial<Pick<Tuning, "maxCacheBytes" | "vectorBytes">>;

/** Holds what segments have decoded, within a budget. Segments never change, so no entry goes stale. */
export class SegmentCache {
  /** Bytes read from segment files so far. */
  bytesRead = 0;
  readonly rows: RowCache;
  readonly #entries: LRUCache<number | string, Cacheable>;
  readonly #leastBytes: number;
  #nextKey = 0;
  #indexBytes = 0;

  constructor({ cacheBytes, maxCacheBytes = 0, vectorBytes = 0 }: CacheLimits) {
    this.rows = new RowCache(vectorBytes);
    this.#leastBytes = cacheBytes;
    this.#entries = new LRUCache({
      maxSize: Math.max(cacheBytes, maxCacheBytes),
      sizeCalculation: (entry, key) => entry.byteSize + (typeof key === "string" ? 2 * key.length : 0) + 200,
    });
  }

  /** Hears of the stored postings and positions of each segment that opens, and with a minus, that closes. */
  addIndexBytes(bytes: number): void {
    this.#indexBytes += bytes;
    this.#trim();
  }

  /** Sets aside `count` consecutive keys, and returns the first. */
  reserveKeys(count: number): number {
    this.#nextKey += count;
    return this.#nextKey - count;
  }

  /** A key's owner always stores the same type under it. */
  get<Entry extends Cacheable>(key: number | string): Entry | undefined {
    return this.#entries.get(key) as Entry | undefined;
  }

  put<Entry extends Cacheable>(key: number | string, entry: Entry): Entry {
    if (entry.byteSize > this.#budget) this.#entries.delete(key);
    else this.#entries.set(key, entry);
    this.#trim();
    return entry;
  }

  delete(key: string): void {
    this.#entries.delete(key);
  }

  /** Walks the whole cache. */
  deleteAll(ranges: readonly KeyRange[]): void {
    for (const key of [...this.#entries.keys()]) {
      const number = typeof key === "number" ? key : Number.parseInt(key, 10);
      if (ranges.some(([first, end]) => number >= first && number < end)) this.#entries.delete(key);
    }
  }

  get #budget(): number {
    return Math.max(this.#leastBytes, BUDGET_PER_INDEX_BYTE * this.#indexBytes);
  }

  #trim(): void {
    while (this.#entries.calculatedSize > this.#budget) this.#entries.pop();
  }
}

/** What the parts of one segment read through. */
export interface SegmentInput {
  readonly docCount: number;
  readonly cache: SegmentCache;
  /** As the cache's, for entries that are of no use once the segment has closed. */
  reserveKeys(count: number): number;
  /** Uses `into` where it is large enough. */
  read(start: number, end: number, into?: Buffer): Buffer;
  /** As `read`, but the bytes last only until the next `peek`. */
  peek(start: number, end: number): Buffer;
}
