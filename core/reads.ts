/** What a lease can be asked of its snapshot. */
import { NO_SCORING, type Scoring } from "./bm25.ts";
import type { Interval } from "./calendar.ts";
import type { HitOrder, RankedHit } from "./hits.ts";
import type { CountedTerm, Members, Query } from "./query.ts";
import type { Summary } from "./summary.ts";

export interface Reads {
  statistics: { request: StatisticsRequest; result: Statistics };
  collect: { request: CollectRequest; result: Collected };
  countValues: { request: CountValuesRequest; result: ValueCounts };
  listValues: { request: ListValuesRequest; result: ValueCounts };
  fetch: { request: FetchRequest; result: Fetched };
  annotate: { request: AnnotateRequest; result: Annotated };
  matches: { request: MatchesRequest; result: Matches };
  scan: { request: ScanRequest; result: Scanned };
  checksum: { request: ChecksumRequest; result: Checksum };
}

export type ReadName = keyof Reads;
export type ReadRequest<Name extends ReadName> = Reads[Name]["request"];
export type ReadResult<Name extends ReadName> = Reads[Name]["result"];

export interface ReadReply<Name extends ReadName> {
  /** Equal versions hold equal documents. Merges keep a version, and none is ever used twice. */
  readonly version: string;
  readonly work: Work;
  readonly result: ReadResult<Name>;
}

/** What a read cost. A block is a run of consecutive documents in a segment. */
export interface Work {
  postings: number;
  /** The whole length of every list that was used, which is what gets decoded unless it is cached. */
  postingsOpened: number;
  blocksRead: number;
  blocksSkipped: number;
  bytesRead: number;
  microseconds: number;
  /** Only for a read that ranks by similarity. */
  vectors?: VectorWork | null;
}

export interface VectorWork {
  /** The quantized vectors that were bounded, and their size. */
  scanned: number;
  scannedBytes: number;
  /** The float32 vectors that were read and scored. */
  rescored: number;
}

export function noWork(): Work {
  return { postings: 0, postingsOpened: 0, blocksRead: 0, blocksSkipped: 0, bytesRead: 0, microseconds: 0 };
}

export interface StatisticsRequest {
  readonly terms: readonly CountedTerm[];
  /** The fields to summarize. */
  readonly fields: readonly string[];
}

/** Integers over live documents, so they add up across partitions without rounding. */
export interface Totals {
  readonly documents: number;
  /** For each text field, in the schema's order: the documents with a token in it, and their tokens. */
  readonly fieldDocuments: readonly number[];
  readonly fieldTokens: readonly number[];
}

export interface Statistics extends Totals {
  /** For each requested term, the documents that hold it. */
  readonly frequencies: readonly number[];
  readonly summaries: readonly Summary[];
}

export interface CollectRequest {
  readonly query: Query;
  /** Without weights, every score is 0. */
  readonly scoring: Scoring;
  readonly limit: number;
  readonly count: boolean;
  /** Empty for the highest score first. */
  readonly order: HitOrder;
  /** When not empty, only the best hit for each value of this field. */
  readonly collapse: string;
  /** Only the hits that come after this one. */
  readonly after: RankedHit | null;
  /** The lease keeps their counts, for `countValues` and `listValues`, until the next request with facets. */
  readonly facets: readonly FacetSource[];
  /** Each of these turns off a way of saving work, and changes no result. */
  readonly ignoresMetadata: boolean;
  readonly ignoresBounds: boolean;
  /** Asks for the documents of the first `count` hits, as `fetch` would. A partition may send fewer. */
  readonly bring?: { readonly count: number; readonly select: readonly string[] } | null;
  /** Scores by similarity in place of `scoring`. Every match of the query must have a value in the field. */
  readonly nearest?: Nearest | null;
  /** With a query of ids, the score of each, in place of `scoring`. */
  readonly given?: { readonly scores: readonly number[] } | null;
}

export interface Nearest {
  readonly field: string;
  /** Each is a float32. */
  readonly values: readonly number[];
}

/** The rest of a request that only matches or counts. */
export const UNSCORED: Omit<CollectRequest, "query" | "limit" | "facets"> = {
  scoring: NO_SCORING,
  count: false,
  order: [],
  collapse: "",
  after: null,
  ignoresMetadata: false,
  ignoresBounds: false,
};

export interface Collected {
  /** Best first. */
  readonly hits: readonly RankedHit[];
  /** 0 unless the request set `count` or had facets. */
  readonly total: number;
  readonly facets: readonly ValueCounts[];
}

/** What to count the matches by. The reply has the `take` commonest values. */
export type FacetSource = { readonly take: number } & (
  | { readonly kind: "values"; readonly field: string }
  /** A value is a place in `queries`. */
  | { readonly kind: "queries"; readonly queries: readonly Query[] }
  /** A value is the start of a period on the zone's wall clock, or for hours in UTC. */
  | { readonly kind: "periods"; readonly field: string; readonly interval: Interval; readonly timeZone: string }
  /** The words of text fields. A document counts once for each field in which it has the word. */
  | { readonly kind: "words"; readonly fields: readonly string[]; readonly members: Members }
);

/** Values are keywords, words, or the sortable text of numbers. */
export interface ValueCounts {
  readonly values: readonly string[];
  readonly counts: readonly number[];
  /** No value that was left out for its count has a higher one than this. */
  readonly rest: number;
}

/** Asks for the counts of given values. The reply does not repeat the values. */
export interface CountValuesRequest {
  readonly facet: number;
  readonly values: readonly string[];
}

/** Asks, in order, for the first `take` values above `after` whose count is at least `least`. */
export interface ListValuesRequest {
  readonly facet: number;
  readonly after: string;
  readonly least: number;
  readonly take: number;
}

export interface AnnotateRequest {
  /** Live documents that match the query. */
  readonly ids: readonly string[];
  readonly query: Query;
  readonly scoring: Scoring;
  readonly explain: boolean;
  readonly highlight: readonly string[];
  readonly passageCount: number;
  readonly passageLength: number;
}

export interface Annotated {
  readonly hits: readonly Annotation[];
}

export interface Annotation {
  /** With `explain`, what added to the score. */
  readonly leaves: readonly MatchedLeaf[];
  /** Field by field, the best first. */
  readonly passages: readonly FoundPassage[];
}

export interface MatchedLeaf {
  /** Among the query's scoring leaves. */
  readonly place: number;
  readonly frequency: number;
  readonly length: number;
}

export interface FoundPassage {
  /** The field's place in `highlight`. */
  readonly field: number;
  readonly text: string;
  /** A start and an end for each match. */
  readonly offsets: readonly number[];
}

export interface FetchRequest {
  readonly ids: readonly string[];
  /** When not empty, only these members of each document. */
  readonly select: readonly string[];
}

export interface Fetched {
  /** Each id's JSON, or "" where there is no such document. */
  readonly documents: readonly string[];
}

export interface ScanRequest {
  /** "", then each page's `next`. */
  readonly position: string;
}

export interface MatchesRequest extends ScanRequest {
  readonly query: Query;
}

export interface Matches {
  readonly ids: string[];
  /** Of each id's document. */
  readonly digests: string[];
  /** "" after the last page. */
  readonly next: string;
}

export interface Scanned {
  readonly jsonLines: Uint8Array;
  /** "" after the last page. */
  readonly next: string;
}

export interface ChecksumRequest {
  readonly partitionCount: number;
}

/** For each partition of a layout of `partitionCount`: the live documents that belong there. */
export interface Checksum {
  readonly documents: number[];
  /** Of the documents' hashes, modulo 2^32. */
  readonly sums: number[];
}
