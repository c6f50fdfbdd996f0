import { Readable, type Writable } from "node:stream";
import type { Server, ServerWritableStream } from "@grpc/grpc-js";
import type { concord } from "#wire";
import { Deadline } from "../../core/deadline.ts";
import { invalid } from "../../core/errors.ts";
import { onOneLine } from "../../core/json-lines.ts";
import { DEFAULTS } from "../../core/limits.ts";
import type { ConcordService } from "../../core/service.ts";
import { BROKER_METHODS as METHODS } from "../../proto/broker-service.ts";
import { createServer } from "../../proto/channels.ts";
import { toGrpcStatus } from "../../proto/grpc-errors.ts";
import { definitionFromWire, definitionToWire } from "../../proto/mapping/cluster.ts";
import {
  analyzeRequestFromWire,
  deleteRequestFromWire,
  searchRequestFromWire,
  suggestRequestFromWire,
} from "../../proto/mapping/requests.ts";
import { searchResponseToWire } from "../../proto/mapping/responses.ts";
import { MESSAGE_BYTES } from "../../proto/outbox.ts";
import { unary } from "../../proto/unary-handler.ts";
import { operationNamed } from "../serving/operations.ts";
import type { Serving } from "../serving/serving.ts";
import { grpcGate } from "./grpc-gate.ts";
import { LARGEST_MESSAGE_BYTES, withSizeLimits } from "./request-sizes.ts";
import { serveSearchStream } from "./search-stream.ts";

/** Serves `concord.v1.Broker`. */
export function createGrpcServer(serving: Serving): Server {
  const { broker, gate } = serving;
  const server = createServer(LARGEST_MESSAGE_BYTES, [grpcGate(gate)]);
  server.addService(withSizeLimits(METHODS, operationNamed), {
    search: unary(METHODS.search, async (request, cancellation) =>
      searchResponseToWire(await broker.search(request.collection, searchRequestFromWire(request), cancellation)),
    ),
    searchStream: serveSearchStream.bind(undefined, serving),
    suggest: unary(METHODS.suggest, async (request, cancellation) =>
      broker.suggest(request.collection, suggestRequestFromWire(request), cancellation),
    ),
    analyze: unary(METHODS.analyze, async (request) => broker.analyze(analyzeRequestFromWire(request))),
    writeDocuments: unary(METHODS.writeDocuments, async ({ collection, documents, jsonLines, merge }, cancellation) => {
      if (documents.length > 0 && jsonLines.length > 0) throw invalid("give documents or json_lines, not both");
      // An empty entry is rejected like any other that is not an object, where a blank line would be skipped.
      const listed = documents.map((document) => onOneLine(document).trim() || '""').join("\n");
      const batch = jsonLines.length > 0 ? jsonLines : Buffer.from(listed);
      return broker.writeDocuments(collection, batch, { merge, cancellation });
    }),
    getDocument: unary(METHODS.getDocument, async ({ collection, id }) => ({
      document: await broker.getDocument(collection, id),
    })),
    patchDocument: unary(METHODS.patchDocument, async ({ collection, id, fields }, cancellation) => ({
      document: await broker.patchDocument(collection, id, fields, cancellation),
    })),
    deleteDocument: unary(METHODS.deleteDocument, async ({ collection, id }, cancellation) => ({
      document: await broker.deleteDocument(collection, id, cancellation),
    })),
    exportDocuments: exportDocuments.bind(undefined, broker),
    putCollection: unary(METHODS.putCollection, async (request) => ({
      collection: definitionToWire(await broker.putCollection(request.collection, definitionFromWire(request))),
    })),
    getCollection: unary(METHODS.getCollection, async ({ collection }) => ({
      collection: definitionToWire(await broker.getCollection(collection)),
    })),
    listCollections: unary(METHODS.listCollections, async () => ({
      collections: (await broker.listCollections()).map(definitionToWire),
    })),
    deleteCollection: unary(METHODS.deleteCollection, async ({ collection }) => ({
      collection: definitionToWire(await broker.deleteCollection(collection)),
    })),
    deleteDocuments: unary(METHODS.deleteDocuments, async (request, cancellation) =>
      broker.deleteDocuments(request.collection, deleteRequestFromWire(request), cancellation),
    ),
    reindex: withProgress<concord.v1.ReindexRequest, concord.v1.ReindexResponse.$Properties>(
      async (request, options) => ({
        collection: definitionToWire(await broker.reindex(request.collection, definitionFromWire(request), options)),
      }),
    ),
    cancelReindex: unary(METHODS.cancelReindex, async ({ collection }) => ({
      collection: definitionToWire(await broker.cancelReindex(collection)),
    })),
    renameCollections: unary(METHODS.renameCollections, async (request) => {
      const renames = request.renames.map(({ from, to }) => ({ from, to }));
      return { collections: (await broker.renameCollections({ renames })).map(definitionToWire) };
    }),
    repartition: withProgress<concord.v1.RepartitionRequest, concord.v1.RepartitionResponse.$Properties>(
      async ({ partitions, backends }, options) => ({
        result: await broker.repartition({ partitions, backends }, options),
      }),
    ),
    cancelRepartition: unary(METHODS.cancelRepartition, () => broker.cancelRepartition()),
    getStatus: unary(METHODS.getStatus, () => broker.status()),
  });
  return server;
}

/** Serves a long operation, whose last message is its result. Progress is dropped while the caller lags. */
function withProgress<Request, Response>(
  run: (
    request: Request,
    options: { cancellation: Deadline; onProgress(progress: Response): void },
  ) => Promise<Response>,
) {
  return async (call: ServerWritableStream<Request, Response>): Promise<void> => {
    const cancellation = new Deadline(DEFAULTS.longTimeoutMs);
    call.once("cancelled", () => cancellation.cancel());
    const onProgress = (progress: Response) => call.writableNeedDrain || call.write(progress);
    try {
      call.write(await run(call.request, { cancellation, onProgress }));
      call.end();
    } catch (error) {
      call.emit("error", toGrpcStatus(error));
    }
  };
}

function exportDocuments(
  broker: ConcordService,
  call: ServerWritableStream<{ collection: string }, { jsonLines: Uint8Array }>,
): void {
  async function* messages() {
    for await (const page of broker.exportDocuments(call.request.collection)) {
      for (let start = 0; start < page.length; start += MESSAGE_BYTES) {
        yield { jsonLines: page.subarray(start, start + MESSAGE_BYTES) };
      }
    }
  }
  const source = Readable.from(messages(), { highWaterMark: 2 });
  source.on("error", (error) => call.emit("error", toGrpcStatus(error))).pipe(call as Writable);
  call.on("cancelled", () => source.destroy());
}
