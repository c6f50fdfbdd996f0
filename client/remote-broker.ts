import type { Client, StatusObject } from "@grpc/grpc-js";
import {
  type AnalyzeRequest,
  type AnalyzeResponse,
  analyzeRequest,
  type CancelRepartitionResponse,
  type ClusterStatus,
  type CollectionInfo,
  type DeleteRequest,
  type DeleteResponse,
  deleteRequest,
  type RenameRequest,
  type RepartitionProgress,
  type RepartitionRequest,
  type RepartitionResponse,
  renameRequest,
  repartitionRequest,
  type SearchRequest,
  type SearchResponse,
  type SuggestRequest,
  type SuggestResponse,
  searchRequest,
  suggestRequest,
  type WriteResponse,
} from "../core/api.ts";
import { type Cancellation, Deadline } from "../core/deadline.ts";
import { ConcordError, fromPlainError, hasCode } from "../core/errors.ts";
import { checkId } from "../core/ids.ts";
import { checkBatchSize, DEFAULTS } from "../core/limits.ts";
import { type CollectionDefinition, checkCollectionName, collectionDefinition } from "../core/schema.ts";
import type { ConcordService, ReindexOptions, RepartitionOptions, WriteOptions } from "../core/service.ts";
import { validate } from "../core/validation.ts";
import { BROKER_METHODS, type PlainSearchCall, type SearchReply, wire } from "../proto/broker-service.ts";
import { CallingStream } from "../proto/calling-stream.ts";
import { connect } from "../proto/channels.ts";
import { type Credentials, usesTls } from "../proto/credentials.ts";
import { fromGrpcError } from "../proto/grpc-errors.ts";
import { collectionFromWire, definitionToWire, statusFromWire } from "../proto/mapping/cluster.ts";
import { deleteRequestToWire, searchRequestToWire, suggestRequestToWire } from "../proto/mapping/requests.ts";
import {
  analyzeResponseFromWire,
  searchResponseFromWire,
  suggestResponseFromWire,
} from "../proto/mapping/responses.ts";
import { callUnary, type Method, openStream } from "../proto/methods.ts";
import type { Frame } from "../proto/outbox.ts";

export const DEFAULT_BROKER = `${DEFAULTS.host}:${DEFAULTS.grpcPort}`;

/** The broker's own deadline comes first, because its error names the partition at fault. */
const GRACE_MS = 2000;

/**
 * A broker reached over gRPC, with documents as JSON text. Requests are validated before they are encoded,
 * since protobuf would drop an unknown key and wrap a negative number without a word.
 */
export class RemoteBroker implements ConcordService {
  readonly #client: Client;
  readonly #usesTls: boolean;
  #searches: CallingStream<SearchReply> | undefined;

  constructor(
    readonly address = DEFAULT_BROKER,
    credentials: Credentials = {},
  ) {
    this.#usesTls = usesTls(credentials);
    this.#client = connect(address, credentials);
  }

  async search(collection: string, input: SearchRequest, cancellation?: Cancellation): Promise<SearchResponse<string>> {
    const request = validate(searchRequest, input);
    const search = searchRequestToWire(checkCollectionName(collection), request);
    const deadline = new Deadline((request.timeoutMs ?? DEFAULTS.searchTimeoutMs) + GRACE_MS, cancellation);
    const replies = await this.#exchange(search, deadline).catch((error) => {
      // A broker that shuts down sends its callers away, and a new connection may reach another behind the same name.
      if (!isBrokerGone(error)) throw error;
      return this.#exchange(search, deadline).catch((error) => this.#rethrow(error));
    });
    const [{ response }] = replies;
    const fragments = replies.flatMap((reply) => reply.fragment ?? []);
    return searchResponseFromWire(response ?? wire.SearchResponse.decode(Buffer.concat(fragments)), request);
  }

  async suggest(collection: string, input: SuggestRequest, cancellation?: Cancellation): Promise<SuggestResponse> {
    const request = suggestRequestToWire(checkCollectionName(collection), validate(suggestRequest, input));
    const timeoutMs = input.timeoutMs ?? DEFAULTS.searchTimeoutMs;
    return suggestResponseFromWire(await this.#call(BROKER_METHODS.suggest, request, cancellation, timeoutMs));
  }

  async analyze(request: AnalyzeRequest): Promise<AnalyzeResponse> {
    return analyzeResponseFromWire(await this.#call(BROKER_METHODS.analyze, validate(analyzeRequest, request)));
  }

  async writeDocuments(collection: string, jsonLines: Uint8Array, options: WriteOptions = {}): Promise<WriteResponse> {
    checkBatchSize(jsonLines.length);
    const request = { collection, jsonLines, merge: options.merge };
    const { written, replaced, rejected } = await this.#call(
      BROKER_METHODS.writeDocuments,
      request,
      options.cancellation,
    );
    return { written, replaced, rejected: rejected.map(({ line, message }) => ({ line, message })) };
  }

  async getDocument(collection: string, id: string): Promise<string> {
    return (await this.#call(BROKER_METHODS.getDocument, { collection, id: checkId(id) })).document;
  }

  async patchDocument(collection: string, id: string, fields: string, cancellation?: Cancellation): Promise<string> {
    const request = { collection, id: checkId(id), fields };
    return (await this.#call(BROKER_METHODS.patchDocument, request, cancellation)).document;
  }

  async deleteDocument(collection: string, id: string, cancellation?: Cancellation): Promise<string> {
    return (await this.#call(BROKER_METHODS.deleteDocument, { collection, id: checkId(id) }, cancellation)).document;
  }

  async deleteDocuments(
    collection: string,
    input: DeleteRequest,
    cancellation?: Cancellation,
  ): Promise<DeleteResponse> {
    const request = deleteRequestToWire(collection, validate(deleteRequest, input));
    const { deleted } = await this.#call(BROKER_METHODS.deleteDocuments, request, cancellation, DEFAULTS.longTimeoutMs);
    return { deleted: Number(deleted) };
  }

  async *exportDocuments(collection: string): AsyncGenerator<Uint8Array> {
    for await (const { jsonLines } of this.#stream(BROKER_METHODS.exportDocuments, { collection })) yield jsonLines;
  }

  async reindex(
    collection: string,
    definition: CollectionDefinition,
    options: ReindexOptions = {},
  ): Promise<CollectionInfo> {
    const request = { collection, ...definitionToWire(validate(collectionDefinition, definition)) };
    for await (const reply of this.#stream(BROKER_METHODS.reindex, request, options.cancellation)) {
      if (reply.collection) return collectionFromWire(reply.collection);
      options.onProgress?.({ copied: Number(reply.copied), total: Number(reply.total) });
    }
    throw new ConcordError("INTERNAL", "the reindex ended without an answer");
  }

  async cancelReindex(collection: string): Promise<CollectionInfo> {
    return collectionFromWire((await this.#call(BROKER_METHODS.cancelReindex, { collection })).collection);
  }

  async putCollection(collection: string, definition: CollectionDefinition): Promise<CollectionInfo> {
    const request = { collection, ...definitionToWire(validate(collectionDefinition, definition)) };
    return collectionFromWire((await this.#call(BROKER_METHODS.putCollection, request)).collection);
  }

  async getCollection(collection: string): Promise<CollectionInfo> {
    return collectionFromWire((await this.#call(BROKER_METHODS.getCollection, { collection })).collection);
  }

  async listCollections(): Promise<CollectionInfo[]> {
    return (await this.#call(BROKER_METHODS.listCollections, {})).collections.map(collectionFromWire);
  }

  async deleteCollection(collection: string): Promise<CollectionInfo> {
    return collectionFromWire((await this.#call(BROKER_METHODS.deleteCollection, { collection })).collection);
  }

  async renameCollections(input: RenameRequest): Promise<CollectionInfo[]> {
    const { collections } = await this.#call(BROKER_METHODS.renameCollections, validate(renameRequest, input));
    return collections.map(collectionFromWire);
  }

  async repartition(input: RepartitionRequest, options: RepartitionOptions = {}): Promise<RepartitionResponse> {
    const replies = this.#stream(BROKER_METHODS.repartition, validate(repartitionRequest, input), options.cancellation);
    for await (const { phase, copied, total, result } of replies) {
      if (result) {
        const { moved, partitions, backends, pauseMs, warning } = result;
        return { moved, partitions, backends, pauseMs, ...(warning && { warning }) };
      }
      options.onProgress?.({ phase, copied: Number(copied), total: Number(total) } as RepartitionProgress);
    }
    throw new ConcordError("INTERNAL", "the repartition ended without an answer");
  }

  async cancelRepartition(): Promise<CancelRepartitionResponse> {
    const { cancelled, warning } = await this.#call(
      BROKER_METHODS.cancelRepartition,
      {},
      undefined,
      2 * DEFAULTS.writeTimeoutMs,
    );
    return { cancelled, ...(warning && { warning }) };
  }

  async status(): Promise<ClusterStatus> {
    return statusFromWire(await this.#call(BROKER_METHODS.getStatus, {}));
  }

  close(): void {
    this.#searches?.close();
    this.#client.close();
  }

  #call<Request, Response>(
    method: Method<Request, unknown, never, Response>,
    request: NoInfer<Request>,
    cancellation?: Cancellation,
    timeoutMs: number = DEFAULTS.writeTimeoutMs,
  ): Promise<Response> {
    const deadline = new Deadline(timeoutMs + GRACE_MS, cancellation);
    return callUnary(this.#client, method, request, deadline).catch((error) => this.#rethrow(error));
  }

  async *#stream<Request, Response>(
    { path, requestSerialize, responseDeserialize }: Method<Request, unknown, never, Response>,
    request: NoInfer<Request>,
    cancellation?: Cancellation,
  ): AsyncGenerator<Response> {
    const stream = this.#client.makeServerStreamRequest(path, requestSerialize, responseDeserialize, request);
    cancellation?.onCancel(() => stream.cancel());
    try {
      yield* stream;
    } catch (error) {
      this.#rethrow(fromGrpcError(error as StatusObject));
    } finally {
      // Cancelling reports itself as an error, which nobody is left to read.
      stream.on("error", () => {}).cancel();
    }
  }

  async #exchange(search: PlainSearchCall["search"], deadline: Deadline): Promise<SearchReply[]> {
    const stream = this.#searchStream();
    const replies = await stream.call((tag) => callFrame({ tag, search }), deadline);
    if (!replies[0].error) return replies;
    const error = fromPlainError(replies[0].error);
    // The broker ends that stream itself, once it has answered the searches that it took.
    if (isBrokerGone(error) && this.#searches === stream) this.#searches = undefined;
    throw error;
  }

  #searchStream(): CallingStream<SearchReply> {
    if (!this.#searches || this.#searches.closed) {
      const stream = openStream(this.#client, BROKER_METHODS.searchStream);
      const cancelFrame = (tag: number) => callFrame({ tag, cancel: true });
      this.#searches = new CallingStream<SearchReply>(Promise.resolve(stream), cancelFrame);
    }
    return this.#searches;
  }

  /** Says which address failed. */
  #rethrow(error: ConcordError): never {
    if (!isBrokerGone(error)) throw error;
    // A TLS port just hangs up on a caller that does not speak it.
    const hint =
      !this.#usesTls && /Failed to connect|Protocol error|ECONNRESET/.test(error.message) ? " (does it need TLS?)" : "";
    throw new ConcordError("UNAVAILABLE", `no broker answers at ${this.address}: ${error.message}${hint}`, {
      cause: error,
    });
  }
}

/** Any other UNAVAILABLE is the broker's own account of a partition. */
function isBrokerGone(error: ConcordError): boolean {
  return hasCode(error, "UNAVAILABLE") && !error.message.startsWith("partition ");
}

function callFrame(call: PlainSearchCall): Frame {
  return (writer) => wire.SearchCall.encode(call, writer);
}
