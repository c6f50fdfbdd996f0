import { Readable } from "node:stream";
import type { z } from "zod";
import * as api from "../../core/api.ts";
import type { Cancellation } from "../../core/deadline.ts";
import { invalid } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { searchResponseToJson } from "../../core/response-json.ts";
import { collectionDefinition } from "../../core/schema.ts";
import type { Broker } from "../broker.ts";
import type { Serving } from "../serving/serving.ts";

export const JSON_LINES = "application/x-ndjson";
const PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

export interface HttpCall {
  readonly broker: Broker;
  readonly serving: Serving;
  readonly name: string;
  readonly id: string;
  readonly body: Buffer;
  /** The route's switches that the URL turned on. */
  readonly switches: ReadonlySet<string>;
  readonly cancellation: Cancellation;
}

/** One operation. The server and the OpenAPI document are both made from these. */
export interface Route {
  readonly method: "GET" | "PUT" | "POST" | "PATCH" | "DELETE";
  readonly path: string;
  readonly operationId: string;
  readonly summary: string;
  readonly request?: z.ZodType | typeof JSON_LINES;
  readonly response: z.ZodType | typeof JSON_LINES | typeof PROMETHEUS_TEXT;
  readonly bodyLimit?: number;
  /** The keys that the URL may set to `true` or `false`, and what they do. */
  readonly switches?: Readonly<Record<string, string>>;
  /** A string is sent as it is. */
  handle(call: HttpCall): Promise<object | string>;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

function text(body: Buffer): string {
  try {
    return utf8.decode(body);
  } catch {
    throw invalid("the body is not valid UTF-8");
  }
}

/** The broker validates whatever this returns. */
function json<Request>(body: Buffer): Request {
  const source = text(body) || "{}";
  try {
    return JSON.parse(source);
  } catch (error) {
    throw invalid(`the body is not valid JSON: ${(error as SyntaxError).message}`);
  }
}

const COLLECTION = "/v1/collections/:name";
const DOCUMENT = `${COLLECTION}/documents/:id`;

export const ROUTES: readonly Route[] = [
  {
    method: "POST",
    path: `${COLLECTION}/search`,
    operationId: "search",
    summary: "Search a collection",
    request: api.searchRequest,
    response: api.searchResponse,
    handle: ({ broker, name, body, cancellation }) =>
      broker.search(name, json(body), cancellation).then(searchResponseToJson),
  },
  {
    method: "POST",
    path: `${COLLECTION}/suggest`,
    operationId: "suggest",
    summary: "Complete what a person is typing, and correct its spelling",
    request: api.suggestRequest,
    response: api.suggestResponse,
    handle: ({ broker, name, body, cancellation }) => broker.suggest(name, json(body), cancellation),
  },
  {
    method: "POST",
    path: "/v1/analyze",
    operationId: "analyze",
    summary: "Show the terms that a text becomes",
    request: api.analyzeRequest,
    response: api.analyzeResponse,
    handle: ({ broker, body }) => broker.analyze(json(body)),
  },
  {
    method: "POST",
    path: `${COLLECTION}/documents`,
    operationId: "writeDocuments",
    summary: "Add documents, or replace them by id",
    request: JSON_LINES,
    response: api.writeResponse,
    bodyLimit: LIMITS.batchBytes,
    switches: { merge: "A row changes only the members that it has. One whose id has no document is added." },
    handle: ({ broker, name, body, switches, cancellation }) =>
      broker.writeDocuments(name, body, { merge: switches.has("merge"), cancellation }),
  },
  {
    method: "GET",
    path: `${COLLECTION}/documents`,
    operationId: "exportDocuments",
    summary: "Export every document, from one snapshot of each partition",
    response: JSON_LINES,
    async handle({ broker, name }) {
      // The answer to HEAD is sent without reading the stream.
      await broker.getCollection(name);
      return Readable.from(broker.exportDocuments(name), { objectMode: false });
    },
  },
  {
    method: "GET",
    path: DOCUMENT,
    operationId: "getDocument",
    summary: "Get a document",
    response: api.document,
    handle: ({ broker, name, id }) => broker.getDocument(name, id),
  },
  {
    method: "PATCH",
    path: DOCUMENT,
    operationId: "patchDocument",
    summary: "Change the given fields of a document",
    request: api.document,
    response: api.document,
    bodyLimit: LIMITS.documentBytes,
    handle: ({ broker, name, id, body, cancellation }) => broker.patchDocument(name, id, text(body), cancellation),
  },
  {
    method: "DELETE",
    path: DOCUMENT,
    operationId: "deleteDocument",
    summary: "Delete a document, and return it",
    response: api.document,
    handle: ({ broker, name, id, cancellation }) => broker.deleteDocument(name, id, cancellation),
  },
  {
    method: "POST",
    path: `${COLLECTION}/delete`,
    operationId: "deleteDocuments",
    summary: "Delete documents by their ids or by a filter",
    request: api.deleteRequest,
    response: api.deleteResponse,
    handle: ({ broker, name, body, cancellation }) => broker.deleteDocuments(name, json(body), cancellation),
  },
  {
    method: "POST",
    path: `${COLLECTION}/reindex`,
    operationId: "reindex",
    summary: "Rebuild a live collection under a new definition; answers once it has switched",
    request: collectionDefinition,
    response: api.collectionInfo,
    handle: ({ broker, name, body, cancellation }) => broker.reindex(name, json(body), { cancellation }),
  },
  {
    method: "GET",
    path: `${COLLECTION}/reindex`,
    operationId: "getReindexProgress",
    summary: "Show how many documents the pending reindex has copied",
    response: api.reindexProgress,
    handle: ({ broker, name }) => broker.reindexProgress(name),
  },
  {
    method: "DELETE",
    path: `${COLLECTION}/reindex`,
    operationId: "cancelReindex",
    summary: "Drop the pending reindex, if there is one",
    response: api.collectionInfo,
    handle: ({ broker, name }) => broker.cancelReindex(name),
  },
  {
    method: "PUT",
    path: COLLECTION,
    operationId: "putCollection",
    summary: "Create a collection, or change its synonyms; repeating it changes nothing",
    request: collectionDefinition,
    response: api.collectionInfo,
    handle: ({ broker, name, body }) => broker.putCollection(name, json(body)),
  },
  {
    method: "GET",
    path: COLLECTION,
    operationId: "getCollection",
    summary: "Get a collection's definition",
    response: api.collectionInfo,
    handle: ({ broker, name }) => broker.getCollection(name),
  },
  {
    method: "DELETE",
    path: COLLECTION,
    operationId: "deleteCollection",
    summary: "Delete a collection and its documents",
    response: api.collectionInfo,
    handle: ({ broker, name }) => broker.deleteCollection(name),
  },
  {
    method: "GET",
    path: "/v1/collections",
    operationId: "listCollections",
    summary: "List the collections",
    response: api.collectionList,
    handle: async ({ broker }) => ({ collections: await broker.listCollections() }),
  },
  {
    method: "POST",
    path: "/v1/rename",
    operationId: "renameCollections",
    summary: "Give collections new names, all at one moment",
    request: api.renameRequest,
    response: api.collectionList,
    handle: async ({ broker, body }) => ({ collections: await broker.renameCollections(json(body)) }),
  },
  {
    method: "POST",
    path: "/v1/repartition",
    operationId: "repartition",
    summary: "Move the live cluster to another number of partitions; answers once it has switched",
    request: api.repartitionRequest,
    response: api.repartitionResponse,
    handle: ({ broker, body, cancellation }) => broker.repartition(json(body), { cancellation }),
  },
  {
    method: "DELETE",
    path: "/v1/repartition",
    operationId: "cancelRepartition",
    summary: "Drop the repartition under way, if there is one",
    response: api.cancelRepartitionResponse,
    handle: ({ broker }) => broker.cancelRepartition(),
  },
  {
    method: "GET",
    path: "/v1/status",
    operationId: "getStatus",
    summary: "Report on every partition",
    response: api.clusterStatus,
    handle: ({ broker }) => broker.status(),
  },
  {
    method: "GET",
    path: "/healthz",
    operationId: "checkHealth",
    summary: "200 while every partition answers, and 503 otherwise or once the broker is shutting down",
    response: api.health,
    handle: ({ serving }) => serving.health.check(),
  },
  {
    method: "GET",
    path: "/metrics",
    operationId: "getMetrics",
    summary: "Counters and gauges for Prometheus",
    response: PROMETHEUS_TEXT,
    handle: async ({ serving }) => (await import("../serving/metrics.ts")).renderMetrics(serving),
  },
];
