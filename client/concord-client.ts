import type {
  AnalyzeRequest,
  AnalyzeResponse,
  ClusterStatus,
  CollectionInfo,
  DeleteRequest,
  DeleteResponse,
  ReindexProgress,
  SearchRequest,
  SearchResponse,
  SuggestRequest,
  SuggestResponse,
  WriteResponse,
} from "../core/api.ts";
import { type Cancellation, Deadline } from "../core/deadline.ts";
import { wholeLines } from "../core/json-lines.ts";
import type { JsonObject } from "../core/json-text.ts";
import type { CollectionDefinition } from "../core/schema.ts";
import type { Credentials } from "../proto/credentials.ts";
import { parseExact, stringifyExact } from "./exact-json.ts";
import { DEFAULT_BROKER, RemoteBroker } from "./remote-broker.ts";

export type Id = string | number | bigint;

export interface CallOptions {
  readonly signal?: AbortSignal;
}

/**
 * A connection to a broker. Every failure is a `ConcordError` with a gRPC code name.
 *
 * @example
 * const client = new ConcordClient("127.0.0.1:7700");
 * const news = client.collection<{ id: number; title: string }>("news");
 * await news.create({ fields: { title: { type: "text" } } });
 * await news.write([{ id: 1, title: "Cocoa exports rise" }]);
 * const { hits } = await news.search({ query: "cocoa" });
 * client.close();
 */
export class ConcordClient {
  /** The same operations, with documents as JSON text. */
  readonly json: RemoteBroker;

  constructor(address = DEFAULT_BROKER, credentials?: Credentials) {
    this.json = new RemoteBroker(address, credentials);
  }

  collection<Document extends object = JsonObject>(name: string): Collection<Document> {
    return new Collection(this.json, name);
  }

  collections(): Promise<CollectionInfo[]> {
    return this.json.listCollections();
  }

  /** Shows the terms that a text becomes. */
  analyze(request: AnalyzeRequest): Promise<AnalyzeResponse> {
    return this.json.analyze(request);
  }

  status(): Promise<ClusterStatus> {
    return this.json.status();
  }

  /** An open client keeps its process alive. */
  close(): void {
    this.json.close();
  }
}

/** One collection. In its documents, an integer beyond 2^53 is a `bigint`. */
export class Collection<Document extends object = JsonObject> {
  constructor(
    private readonly broker: RemoteBroker,
    readonly name: string,
  ) {}

  /** Repeating it changes nothing. With other synonyms, it replaces those. */
  create(definition: CollectionDefinition): Promise<CollectionInfo> {
    return this.broker.putCollection(this.name, definition);
  }

  describe(): Promise<CollectionInfo> {
    return this.broker.getCollection(this.name);
  }

  /** Rebuilds the collection under a new definition while it goes on serving, and resolves once it has switched. */
  reindex(
    definition: CollectionDefinition,
    { signal, onProgress }: CallOptions & { readonly onProgress?: (progress: ReindexProgress) => void } = {},
  ): Promise<CollectionInfo> {
    return cancellable(signal, (cancellation) =>
      this.broker.reindex(this.name, definition, { onProgress, cancellation }),
    );
  }

  /** Drops the pending reindex, if there is one. */
  cancelReindex(): Promise<CollectionInfo> {
    return this.broker.cancelReindex(this.name);
  }

  /** Deletes the collection and its documents. */
  async drop(): Promise<void> {
    await this.broker.deleteCollection(this.name);
  }

  async search(request: SearchRequest, { signal }: CallOptions = {}): Promise<SearchResponse<Document>> {
    const response = await cancellable(signal, (cancellation) => this.broker.search(this.name, request, cancellation));
    const hits = response.hits.map(({ document, ...hit }) =>
      document === undefined ? hit : { ...hit, document: parseExact(document) as Document },
    );
    return { ...response, hits };
  }

  /**
   * Every page of a search, from one snapshot.
   *
   * @example
   * for await (const { hits } of news.pages({ query: "cocoa", limit: 1000 })) console.log(hits.length);
   */
  async *pages(request: SearchRequest, options?: CallOptions): AsyncGenerator<SearchResponse<Document>> {
    for (let cursor: string | undefined = request.cursor ?? "start"; cursor !== undefined;) {
      const page: SearchResponse<Document> = await this.search({ ...request, cursor }, options);
      yield page;
      cursor = page.nextCursor;
    }
  }

  /** Completes what a person is typing, and corrects its spelling. */
  suggest(request: SuggestRequest, { signal }: CallOptions = {}): Promise<SuggestResponse> {
    return cancellable(signal, (cancellation) => this.broker.suggest(this.name, request, cancellation));
  }

  /** Adds documents, or replaces them by `id`. A rejection's `line` is the document's place, from 1. */
  write(documents: Iterable<Document>, { signal }: CallOptions = {}): Promise<WriteResponse> {
    return this.#write(documents, false, signal);
  }

  /** Like `write`, but each row changes only the members that it has. One whose id has no document is added. */
  merge(rows: Iterable<Partial<Document>>, { signal }: CallOptions = {}): Promise<WriteResponse> {
    return this.#write(rows, true, signal);
  }

  /** Throws NOT_FOUND where there is no such document, as do `patch` and `delete`. */
  async get(id: Id): Promise<Document> {
    return parseExact(await this.broker.getDocument(this.name, String(id))) as Document;
  }

  async patch(id: Id, fields: Partial<Document>): Promise<Document> {
    return parseExact(await this.broker.patchDocument(this.name, String(id), stringifyExact(fields))) as Document;
  }

  async delete(id: Id): Promise<Document> {
    return parseExact(await this.broker.deleteDocument(this.name, String(id))) as Document;
  }

  /** Deletes by `ids` or by `filter`, and says how many documents went. */
  deleteMany(
    { ids, ...rest }: Omit<DeleteRequest, "ids"> & { readonly ids?: readonly Id[] },
    { signal }: CallOptions = {},
  ): Promise<DeleteResponse> {
    const request = { ...rest, ids: ids?.map((id) => (typeof id === "bigint" ? String(id) : id)) };
    return cancellable(signal, (cancellation) => this.broker.deleteDocuments(this.name, request, cancellation));
  }

  /** Every document, from one snapshot of each partition. */
  async *export(): AsyncGenerator<Document> {
    for await (const lines of wholeLines(this.broker.exportDocuments(this.name))) {
      for (const line of lines.toString().split("\n")) if (line !== "") yield parseExact(line) as Document;
    }
  }

  #write(rows: Iterable<object>, merge: boolean, signal?: AbortSignal): Promise<WriteResponse> {
    const lines = Buffer.from(Array.from(rows, stringifyExact).join("\n"));
    return cancellable(signal, (cancellation) => this.broker.writeDocuments(this.name, lines, { merge, cancellation }));
  }
}

async function cancellable<Result>(
  signal: AbortSignal | undefined,
  call: (cancellation?: Cancellation) => Promise<Result>,
): Promise<Result> {
  if (!signal) return call();
  const deadline = new Deadline(Number.POSITIVE_INFINITY);
  const cancel = () => deadline.cancel();
  if (signal.aborted) cancel();
  deadline.throwIfOver();
  signal.addEventListener("abort", cancel);
  try {
    return await call(deadline);
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}
