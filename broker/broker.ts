import { z } from "zod";
import { analyzerNamed } from "../core/analysis/analyzer.ts";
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
  type HealthReport,
  type ReindexProgress,
  type RenameRequest,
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
import { type Cancellation, Deadline, stepDeadline } from "../core/deadline.ts";
import { ConcordError, invalid } from "../core/errors.ts";
import type { LayoutHost } from "../core/layouts.ts";
import { checkBatchSize, DEFAULTS } from "../core/limits.ts";
import type { Layout } from "../core/partition.ts";
import { type CollectionDefinition, collectionDefinition } from "../core/schema.ts";
import type { ConcordService, ReindexOptions, RepartitionOptions, WriteOptions } from "../core/service.ts";
import { validate } from "../core/validation.ts";
import { ActivityCounter } from "./activity.ts";
import { type Collection, infoOf } from "./collections.ts";
import { Deletion } from "./deleting.ts";
import { Documents } from "./documents.ts";
import { CurrentLayout } from "./layouts/current-layout.ts";
import type { LayoutView } from "./layouts/layout-view.ts";
import { Repartitioning } from "./layouts/repartitioning.ts";
import { searchIn } from "./layouts/search-in.ts";
import { checkSearch } from "./search/search.ts";
import type { SearchRunner } from "./serving/search-runner.ts";
import { checkHealth, HEALTH_TIMEOUT_MS, STATUS_TIMEOUT_MS, statusOf } from "./status.ts";
import { suggest } from "./suggest/suggest.ts";

const COMPILED_SEARCH_REQUEST = z.compile(searchRequest);

/** Makes many partitions answer as one index. It keeps only caches, so any number can run side by side. */
export class Broker implements ConcordService {
  readonly #current: CurrentLayout;
  readonly #repartitioning: Repartitioning;
  readonly #activity = new ActivityCounter();

  /** It starts in `layout`, and follows the cluster through `host` when that is repartitioned. */
  constructor(
    layout: Layout,
    host: LayoutHost,
    private readonly runSearch: SearchRunner = (_name, _request, _deadline, run) => run(),
  ) {
    this.#current = new CurrentLayout(layout, host);
    this.#repartitioning = new Repartitioning(this.#current);
  }

  async search(name: string, input: SearchRequest, cancellation?: Cancellation): Promise<SearchResponse<string>> {
    const request = validate(COMPILED_SEARCH_REQUEST, input);
    const deadline = new Deadline(request.timeoutMs ?? DEFAULTS.searchTimeoutMs, cancellation);
    const response = await this.runSearch(name, request, deadline, () =>
      this.#withCollection(name, deadline, (collection, view) =>
        searchIn(view, checkSearch(collection, request), deadline, this.#current),
      ),
    );
    this.#activity.searches++;
    return response;
  }

  async suggest(name: string, input: SuggestRequest, cancellation?: Cancellation): Promise<SuggestResponse> {
    const request = validate(suggestRequest, input);
    const deadline = new Deadline(request.timeoutMs ?? DEFAULTS.searchTimeoutMs, cancellation);
    return this.runSearch(name, request, deadline, () =>
      this.#withCollection(name, deadline, (collection, { layout }) => suggest(layout, collection, request, deadline)),
    );
  }

  async analyze(input: AnalyzeRequest): Promise<AnalyzeResponse> {
    const { text, collection, field, analyzer: named } = validate(analyzeRequest, input);
    if ((collection === undefined) !== (field === undefined) || (named && field !== undefined)) {
      throw invalid("give an analyzer, or a collection and one of its fields");
    }
    const owner = collection === undefined ? undefined : await this.#latest(collection);
    const analyzer = owner?.schema.requireText(field as string, "field").analyzer ?? named ?? "standard";
    return { analyzer, tokens: analyzerNamed(analyzer).tokens(text) };
  }

  async writeDocuments(name: string, jsonLines: Uint8Array, options: WriteOptions = {}): Promise<WriteResponse> {
    checkBatchSize(jsonLines.length);
    const deadline = stepDeadline(options.cancellation);
    const batch = { jsonLines, merge: options.merge ?? false, settled: new Map() };
    return this.#withCollection(name, deadline, async (collection, { layout, collections, reindexing }) => {
      const response = await new Documents(layout, collection, reindexing).write(batch, deadline);
      // With nothing sent, no partition has confirmed the fields that the documents were held to.
      if (response.written === 0 && (await collections.hasChanged(collection, deadline))) {
        throw new ConcordError("ABORTED", "the collection has changed");
      }
      this.#activity.documentsWritten += response.written;
      return response;
    });
  }

  getDocument(name: string, id: string): Promise<string> {
    return this.#withDocuments(name, (documents, deadline) => documents.get(id, deadline));
  }

  patchDocument(name: string, id: string, fields: string, cancellation?: Cancellation): Promise<string> {
    return this.#withDocuments(name, (documents, deadline) => documents.patch(id, fields, deadline), cancellation);
  }

  deleteDocument(name: string, id: string, cancellation?: Cancellation): Promise<string> {
    return this.#withDocuments(name, (documents, deadline) => documents.delete(id, deadline), cancellation);
  }

  async deleteDocuments(name: string, request: DeleteRequest, cancellation?: Cancellation): Promise<DeleteResponse> {
    const deadline = new Deadline(DEFAULTS.longTimeoutMs, cancellation);
    const deletion = new Deletion(validate(deleteRequest, request), deadline);
    await this.#withCollection(name, deadline, (collection, { layout }) => deletion.run(layout, collection));
    return { deleted: deletion.deleted };
  }

  async *exportDocuments(name: string): AsyncGenerator<Uint8Array> {
    yield* await this.#withDocuments(name, (documents, deadline) => documents.export(deadline));
  }

  async putCollection(name: string, definition: CollectionDefinition): Promise<CollectionInfo> {
    const valid = validate(collectionDefinition, definition);
    return infoOf(await this.#withView(({ collections }, deadline) => collections.put(name, valid, deadline)));
  }

  async getCollection(name: string): Promise<CollectionInfo> {
    return infoOf(await this.#latest(name));
  }

  async listCollections(): Promise<CollectionInfo[]> {
    return (await this.#withView(({ collections }, deadline) => collections.list(deadline))).map(infoOf);
  }

  async deleteCollection(name: string): Promise<CollectionInfo> {
    return infoOf(await this.#withView(({ collections }, deadline) => collections.delete(name, deadline)));
  }

  async renameCollections(request: RenameRequest): Promise<CollectionInfo[]> {
    const { renames } = validate(renameRequest, request);
    return (await this.#withView(({ collections }, deadline) => collections.rename(renames, deadline))).map(infoOf);
  }

  async reindex(name: string, definition: CollectionDefinition, options: ReindexOptions = {}): Promise<CollectionInfo> {
    const valid = validate(collectionDefinition, definition);
    const deadline = new Deadline(DEFAULTS.longTimeoutMs);
    return infoOf(await this.#current.use(deadline, ({ reindexing }) => reindexing.run(name, valid, options)));
  }

  async cancelReindex(name: string): Promise<CollectionInfo> {
    return infoOf(await this.#withView(({ reindexing }) => reindexing.cancel(name)));
  }

  /** For callers that cannot be told as it goes. NOT_FOUND unless a reindex is pending. */
  reindexProgress(name: string): Promise<ReindexProgress> {
    return this.#withView(({ reindexing }) => reindexing.progress(name));
  }

  async repartition(request: RepartitionRequest, options: RepartitionOptions = {}): Promise<RepartitionResponse> {
    const { partitions, backends = [] } = validate(repartitionRequest, request);
    return this.#repartitioning.run({ partitions, backends }, options);
  }

  cancelRepartition(): Promise<CancelRepartitionResponse> {
    return this.#repartitioning.cancel();
  }

  async status(): Promise<ClusterStatus> {
    return { ...(await this.#withView(statusOf, STATUS_TIMEOUT_MS)), activity: this.#activity.report() };
  }

  /** Throws UNAVAILABLE, naming a partition, unless every one answers. */
  checkHealth(): Promise<HealthReport> {
    return this.#withView(checkHealth, HEALTH_TIMEOUT_MS).catch((cause) => {
      throw new ConcordError("UNAVAILABLE", ConcordError.from(cause).message, { cause });
    });
  }

  #latest(name: string): Promise<Collection> {
    return this.#withView(({ collections }, deadline) => collections.latest(name, deadline));
  }

  #withView<Result>(
    work: (view: LayoutView, deadline: Deadline) => Promise<Result>,
    timeoutMs: number = DEFAULTS.writeTimeoutMs,
  ): Promise<Result> {
    const deadline = new Deadline(timeoutMs);
    return this.#current.use(deadline, (view) => work(view, deadline));
  }

  #withCollection<Result>(
    name: string,
    deadline: Deadline,
    work: (collection: Collection, view: LayoutView) => Promise<Result>,
  ): Promise<Result> {
    return this.#current.use(deadline, (view) =>
      view.collections.use(name, deadline, (collection) => work(collection, view)),
    );
  }

  #withDocuments<Result>(
    name: string,
    work: (documents: Documents, deadline: Deadline) => Promise<Result>,
    cancellation?: Cancellation,
  ): Promise<Result> {
    const deadline = stepDeadline(cancellation);
    return this.#withCollection(name, deadline, (collection, { layout, reindexing }) =>
      work(new Documents(layout, collection, reindexing), deadline),
    );
  }
}
