import type {
  AnalyzeRequest,
  AnalyzeResponse,
  CancelRepartitionResponse,
  ClusterStatus,
  CollectionInfo,
  DeleteRequest,
  DeleteResponse,
  ReindexProgress,
  RenameRequest,
  RepartitionProgress,
  RepartitionRequest,
  RepartitionResponse,
  SearchRequest,
  SearchResponse,
  SuggestRequest,
  SuggestResponse,
  WriteResponse,
} from "./api.ts";
import type { Cancellation } from "./deadline.ts";
import type { CollectionDefinition } from "./schema.ts";

export interface WriteOptions {
  /** A row changes only the members that it has. One whose id has no document is added. */
  readonly merge?: boolean;
  readonly cancellation?: Cancellation;
}

export interface ReindexOptions {
  readonly onProgress?: (progress: ReindexProgress) => void;
  /** Stops the waiting. The reindex stays pending, to be resumed or cancelled. */
  readonly cancellation?: Cancellation;
}

export interface RepartitionOptions {
  readonly onProgress?: (progress: RepartitionProgress) => void;
  /** Stops the copying. The repartition stays under way, to be resumed or cancelled. */
  readonly cancellation?: Cancellation;
}

/**
 * Concord's operations, with documents as JSON text. The broker implements them, gRPC and HTTP adapt
 * them, and a connection to a remote broker offers them again.
 */
export interface ConcordService {
  search(collection: string, request: SearchRequest, cancellation?: Cancellation): Promise<SearchResponse<string>>;
  suggest(collection: string, request: SuggestRequest, cancellation?: Cancellation): Promise<SuggestResponse>;
  analyze(request: AnalyzeRequest): Promise<AnalyzeResponse>;
  writeDocuments(collection: string, jsonLines: Uint8Array, options?: WriteOptions): Promise<WriteResponse>;
  getDocument(collection: string, id: string): Promise<string>;
  patchDocument(collection: string, id: string, fields: string, cancellation?: Cancellation): Promise<string>;
  deleteDocument(collection: string, id: string, cancellation?: Cancellation): Promise<string>;
  deleteDocuments(collection: string, request: DeleteRequest, cancellation?: Cancellation): Promise<DeleteResponse>;
  /** JSON Lines, in pieces that may end anywhere. */
  exportDocuments(collection: string): AsyncIterable<Uint8Array>;
  putCollection(collection: string, definition: CollectionDefinition): Promise<CollectionInfo>;
  getCollection(collection: string): Promise<CollectionInfo>;
  listCollections(): Promise<CollectionInfo[]>;
  deleteCollection(collection: string): Promise<CollectionInfo>;
  /** Rebuilds a live collection under a new definition, and resolves once it has switched. */
  reindex(collection: string, definition: CollectionDefinition, options?: ReindexOptions): Promise<CollectionInfo>;
  cancelReindex(collection: string): Promise<CollectionInfo>;
  /** Gives collections new names, all at one moment. */
  renameCollections(request: RenameRequest): Promise<CollectionInfo[]>;
  /** Moves the live cluster to new backends, and resolves once it has switched. */
  repartition(request: RepartitionRequest, options?: RepartitionOptions): Promise<RepartitionResponse>;
  cancelRepartition(): Promise<CancelRepartitionResponse>;
  status(): Promise<ClusterStatus>;
}
