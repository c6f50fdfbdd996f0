import { invalid, quote } from "./errors.ts";

const MIB = 1024 * 1024;

/** Input past any of these is refused at once. */
export const LIMITS = {
  documentBytes: 16 * MIB,
  documentDepth: 64,
  valuesPerField: 100_000,
  dimensions: 16_384,
  idBytes: 1024,
  batchBytes: 64 * MIB,
  batchDocuments: 200_000,
  collections: 1000,
  fields: 1000,
  fieldNameLength: 256,
  /** Any request other than a batch or a document. */
  requestBytes: 4 * MIB,
  /** In one message of a multiplexed stream. */
  streamCalls: 4096,
  /** For a request to arrive whole, so that a sender who stalls does not keep a place in the queue. */
  sendingMs: 120_000,
  queryLength: 65_536,
  /** Terms of an analyzed query, counted once in each searched field. */
  queryTerms: 8192,
  queryDepth: 32,
  phraseLength: 1024,
  phraseSlop: 1000,
  /** A wildcard pattern or a fuzzy word. */
  patternLength: 1024,
  editDistance: 2,
  /** The values of one `in` clause. */
  listedValues: 100_000,
  /** The words and phrases in one set of synonyms, and the characters in one of them. */
  synonymsPerSet: 1000,
  synonymLength: 256,
  facets: 100,
  /** A facet's `limit`, and a histogram's buckets. */
  facetValues: 10_000,
  facetRanges: 1000,
  sortKeys: 8,
  passages: 100,
  likeWords: 500,
  completions: 100,
  /** The hits that fusion takes from each ranking. */
  fusionWindow: 10_000,
  /** `offset + limit`. */
  resultWindow: 100_000,
  /** The documents in one answer. */
  answerBytes: 256 * MIB,
  /** Boosts, field weights and `k1`. */
  weight: 1_000_000,
  timeoutMs: 600_000,
  partitions: 1024,
  /** Snapshots of one collection kept for cursors and exports. The longest idle goes first. */
  keptSnapshots: 1000,
} as const;

export const DEFAULTS = {
  limit: 10,
  facetValues: 10,
  passages: 1,
  passageLength: 200,
  likeWords: 25,
  completions: 5,
  fusionWindow: 100,
  rankConstant: 60,
  vectorWeight: 0.5,
  k1: 1.2,
  b: 0.75,
  searchTimeoutMs: 10_000,
  writeTimeoutMs: 30_000,
  /** For a reindex, or a delete by filter. Each of its steps has `writeTimeoutMs`. */
  longTimeoutMs: 14 * 24 * 3_600_000,
  /** How long a cursor's or an export's snapshot outlives its last use. */
  snapshotIdleMs: 300_000,
  /** For each kind of call that a server holds. */
  queueCalls: 2048,
  queueBytes: 64 * MIB,
  parallelSearches: 64,
  slowMs: 1000,
  drainMs: 10_000,
  /** A replica that stops is waited for this long. */
  leaseMs: 5000,
  host: "127.0.0.1",
  grpcPort: 7700,
  httpPort: 7701,
  partitions: 3,
} as const;

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  const [unit, size] = bytes < MIB ? ["KiB", 1024] : bytes < 1024 * MIB ? ["MiB", MIB] : ["GiB", 1024 * MIB];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}

function checkSize(what: string, bytes: number, limit: number): void {
  if (bytes > limit) throw invalid(`the ${what} is ${bytes} bytes; the limit is ${formatBytes(limit)}`);
}

export function checkDocumentSize(bytes: number): void {
  checkSize("document", bytes, LIMITS.documentBytes);
}

export function checkBatchSize(bytes: number): void {
  checkSize("batch", bytes, LIMITS.batchBytes);
}

export function checkBucketCount(count: number, field: string): void {
  if (count <= LIMITS.facetValues) return;
  throw invalid(
    `facets: ${quote(field)} has more than ${LIMITS.facetValues} buckets; use a longer interval, or filter`,
  );
}

/** About what one part of a score takes in an answer. */
export const SCORE_PART_BYTES = 200;

export function checkAnswerSize(bytes: number): void {
  if (bytes <= LIMITS.answerBytes) return;
  throw invalid(`the hits' documents exceed ${formatBytes(LIMITS.answerBytes)}; lower limit, or select fewer fields`);
}
