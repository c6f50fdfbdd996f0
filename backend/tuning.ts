const MIB = 1024 * 1024;

/** Settings that change speed and memory, and never an answer. */
export interface Tuning {
  /** Written documents move from the log into a segment file once the log is this large. */
  readonly flushBytes: number;
  /** How many segments of similar size are merged at once. */
  readonly mergeFactor: number;
  /** No merge makes a larger segment. A merge holds about twice this in memory. */
  readonly maxSegmentBytes: number;
  /** Decoded postings, positions and columns, over all collections. */
  readonly cacheBytes: number;
  /** If this is more, the cache grows with the index up to it. */
  readonly maxCacheBytes: number;
  /** Quantized vectors, over all collections. Those that do not fit are read from their files by each search. */
  readonly vectorBytes: number;
  /** After this long without a write, a collection is flushed and merged into fewer segments. */
  readonly idleMs: number;
  /** About the size of one page of a change feed. */
  readonly feedPageBytes: number;
  /** A feed is given up once this many changed ids wait for its reader. */
  readonly feedIds: number;
}

export const DEFAULT_TUNING: Tuning = {
  flushBytes: 8 * MIB,
  mergeFactor: 4,
  maxSegmentBytes: 128 * MIB,
  cacheBytes: 112 * MIB,
  maxCacheBytes: 0,
  vectorBytes: 1024 * MIB,
  idleMs: 2000,
  feedPageBytes: 1024 * 1024,
  feedIds: 250_000,
};
