export type {
  AnalyzeRequest,
  AnalyzeResponse,
  CancelRepartitionResponse,
  ClusterStatus,
  CollectionInfo,
  Completion,
  DeleteRequest,
  DeleteResponse,
  Explanation,
  FacetBucket,
  FacetRequest,
  Hit,
  PartitionStatus,
  Passage,
  QueryTree,
  ReindexProgress,
  RenameRequest,
  RepartitionProgress,
  RepartitionRequest,
  RepartitionResponse,
  ScorePart,
  SearchRequest,
  SearchResponse,
  SuggestRequest,
  SuggestResponse,
  WriteResponse,
} from "../core/api.ts";
export { ConcordError, type ErrorCode } from "../core/errors.ts";
export { LIMITS } from "../core/limits.ts";
export type { CollectionDefinition, FieldDefinition } from "../core/schema.ts";
export type { Credentials } from "../proto/credentials.ts";
export { type BulkOptions, type BulkRow, type BulkTotals, bulkLoad } from "./bulk-loader.ts";
export { type CallOptions, Collection, ConcordClient, type Id } from "./concord-client.ts";
