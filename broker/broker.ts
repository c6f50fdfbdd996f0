import { analyzerNamed } from "../core/analysis/analyzer.ts";
import {
  type AnalyzeRequest,
  type AnalyzeResponse,
  analyzeRequest,
  type ClusterStatus,
  type CollectionInfo,
  type DeleteRequest,
  type DeleteResponse,
  deleteRequest,
  type ReindexProgress,
  type SearchRequest,
  type SearchResponse,
  type SuggestRequest,
  type SuggestResponse,
  searchRequest,
  suggestRequest,
  type WriteResponse,
} from "../core/api.ts";
import { type Cancellation, Deadline } from "../core/deadline.ts";
import { ConcordError, invalid } from "../core/errors.ts";
import { checkBatchSize, DEFAULTS } from "../core/limits.ts";
import type { Layout } from "../core/partition.ts";
import { type CollectionDefinition, collectionDefinition } from "../core/schema.ts";
import type { ConcordService, ReindexOptions, WriteOptions } from "../core/service.ts";
import { validate } from "../core/validation.ts";
import { ActivityCounter } from "./activity.ts";
import { Collections, infoOf } from "./collections.ts";
import { Deletion } from "./deleting.ts";
import { Documents } from "./documents.ts";
import { Reindexing } from "./reindexing.ts";
import { checkSearch } from "./search/search.ts";
import { Searcher } from "./search/searcher.ts";
import type { SearchRunner } from "./serving/search-runner.ts";
import { checkHealth, partitionStatuses } from "./status.ts";
import { suggest } from "./suggest/suggest.ts";

const defaultDeadline = (cancellation?: Cancellation) => new Deadline(DEFAULTS.writeTimeoutMs, cancellation);

/** Makes many partitions answer as one index. It keeps only caches, so any number can run side by side. */
export class Broker implements ConcordService {
  readonly #collections: Collections;
  readonly #searcher: Searcher;
  readonly #reindexing: Reindexing;
  readonly #activity = new ActivityCounter();

  constructor(
    private readonly layout: Layout,
    private readonly runSearch: SearchRunner = (_name, _request, _deadline, run) => run(),
  ) {
    this.#collections = new Collections(layout);
    this.#searcher = new Searcher(layout);
    this.#reindexing = new Reindexing(layout, this.#collections);
  }

  async search(name: string, input: SearchRequest, cancellation?: Cancellation): Promise<SearchResponse<string>> {
    const request = validate(searchRequest, input);
    const deadline = new Deadline(request.timeoutMs ?? DEFAULTS.searchTimeoutMs, cancellation);
    const response = await this.runSearch(name, request, deadline, () =>
      this.#collections.use(name, deadline, (collection) =>
        this.#searcher.search(checkSearch(collection, request), deadline),
      ),
    );
    this.#activity.searches++;
    return response;
  }

  async suggest(name: string, input: SuggestRequest, cancellation?: Cancellation): Promise<SuggestResponse> {
    const request = validate(suggestRequest, input);
    const deadline = new Deadline(request.timeoutMs ?? DEFAULTS.searchTimeoutMs, cancellation);
    return this.runSearch(name, request, deadline, () =>
      this.#collections.use(name, deadline, (collection) => suggest(this.layout, collection, request, deadline)),
    );
  }

  async analyze(input: AnalyzeRequest): Promise<AnalyzeResponse> {
    const { text, collection, field, analyzer: named } = validate(analyzeRequest, input);
    if ((collection === undefined) !== (field === undefined) || (named && field !== undefined)) {
      throw invalid("give an analyzer, or a collection and one of its fields");
    }
    const owner = collection === undefined ? undefined : await this.#collections.latest(collection, defaultDeadline());
    const analyzer = owner?.schema.requireText(field as string, "field").analyzer ?? named ?? "standard";
    return { analyzer, tokens: analyzerNamed(analyzer).tokens(text) };
  }

  async writeDocuments(name: string, jsonLines: Uint8Array, options: WriteOptions = {}): Promise<WriteResponse> {
    checkBatchSize(jsonLines.length);
    const deadline = defaultDeadline(options.cancellation);
    const batch = { jsonLines, merge: options.merge ?? false, replacedByShare: new Map() };
    return this.#collections.use(name, deadline, async (collection) => {
      const response = await new Documents(this.layout, collection, this.#reindexing).write(batch, deadline);
      // With nothing sent, no partition has confirmed the fields that the documents were held to.
      if (response.written === 0 && (await this.#collections.hasChanged(collection, deadline))) {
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
    const deletion = new Deletion(this.layout, validate(deleteRequest, request), deadline);
    await this.#collections.use(name, deadline, (collection) => deletion.run(collection));
    return { deleted: deletion.deleted };
  }

  async *exportDocuments(name: string): AsyncGenerator<Uint8Array> {
    yield* await this.#withDocuments(name, (documents, deadline) => documents.export(deadline));
  }

  async putCollection(name: string, definition: CollectionDefinition): Promise<CollectionInfo> {
    return infoOf(await this.#collections.put(name, validate(collectionDefinition, definition), defaultDeadline()));
  }

  async getCollection(name: string): Promise<CollectionInfo> {
    return infoOf(await this.#collections.latest(name, defaultDeadline()));
  }

  async listCollections(): Promise<CollectionInfo[]> {
    return (await this.#collections.list(defaultDeadline())).map(infoOf);
  }

  async deleteCollection(name: string): Promise<CollectionInfo> {
    return infoOf(await this.#collections.delete(name, defaultDeadline()));
  }

  async reindex(name: string, definition: CollectionDefinition, options: ReindexOptions = {}): Promise<CollectionInfo> {
    return infoOf(await this.#reindexing.run(name, validate(collectionDefinition, definition), options));
  }

  async cancelReindex(name: string): Promise<CollectionInfo> {
    return infoOf(await this.#reindexing.cancel(name));
  }

  /** For callers that cannot be told as it goes. NOT_FOUND unless a reindex is pending. */
  reindexProgress(name: string): Promise<ReindexProgress> {
    return this.#reindexing.progress(name);
  }

  async status(): Promise<ClusterStatus> {
    const partitions = await partitionStatuses(this.layout, this.#collections);
    return { partitions, activity: this.#activity.report() };
  }

  /** Throws UNAVAILABLE, naming a partition, unless every one answers. */
  checkHealth(): Promise<void> {
    return checkHealth(this.layout);
  }

  #withDocuments<Result>(
    name: string,
    work: (documents: Documents, deadline: Deadline) => Promise<Result>,
    cancellation?: Cancellation,
  ): Promise<Result> {
    const deadline = defaultDeadline(cancellation);
    return this.#collections.use(name, deadline, (collection) =>
      work(new Documents(this.layout, collection, this.#reindexing), deadline),
    );
  }
}
