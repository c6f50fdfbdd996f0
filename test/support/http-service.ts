import { once } from "node:events";
import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect } from "vitest";
import { parseExact, stringifyExact } from "../../client/exact-json.ts";
import type { ConcordService } from "../../core/service.ts";

const STATUS_OF_CODE = {
  INVALID_ARGUMENT: [400, 413],
  NOT_FOUND: [404],
  ALREADY_EXISTS: [409],
  UNAVAILABLE: [503],
};

interface Sent {
  body?: string | Uint8Array;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Unlike `fetch`, this sends the path and the headers exactly as they are given. */
export async function http(address: string, method: string, path: string, { body, headers, signal }: Sent = {}) {
  const [host, port] = address.split(":");
  const framing = body !== undefined && {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(body),
  };
  const sent = request({ host, port, method, path, signal, headers: { ...framing, ...headers } }).end(body);
  const [response] = await once(sent, "response");
  // A server that refuses a body may hang up while it is still being sent.
  sent.on("error", () => {});
  const bytes = await buffer(response);
  return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() };
}

/** The HTTP API in the shape of the service, so that one suite runs on both. */
export function httpService(address: string): ConcordService {
  async function call(method: string, segments: string[], sent?: Sent, query = "") {
    const response = await http(address, method, `/v1/${segments.map(encodeURIComponent).join("/")}${query}`, sent);
    if (response.status < 300) return response;
    const { code, message } = JSON.parse(response.text).error;
    if (code in STATUS_OF_CODE) expect(STATUS_OF_CODE[code], message).toContain(response.status);
    throw Object.assign(new Error(message), { code });
  }
  const text = async (...args: Parameters<typeof call>) => (await call(...args)).text;
  const json = async (...args: Parameters<typeof call>) => JSON.parse(await text(...args));

  return {
    async search(name, search) {
      const answer = await text("POST", ["collections", name, "search"], { body: JSON.stringify(search) });
      const response = parseExact(answer) as { hits: { id: string; score: number; document?: string }[] };
      for (const hit of response.hits) hit.document &&= stringifyExact(hit.document);
      return response;
    },
    suggest: (name, request) => json("POST", ["collections", name, "suggest"], { body: JSON.stringify(request) }),
    analyze: (request) => json("POST", ["analyze"], { body: JSON.stringify(request) }),
    writeDocuments: (name, body, { merge } = {}) =>
      json(
        "POST",
        ["collections", name, "documents"],
        { body, headers: { "content-type": "application/x-ndjson" } },
        merge ? "?merge=true" : "",
      ),
    getDocument: (name, id) => text("GET", ["collections", name, "documents", id]),
    patchDocument: (name, id, body) => text("PATCH", ["collections", name, "documents", id], { body }),
    deleteDocument: (name, id) => text("DELETE", ["collections", name, "documents", id]),
    async *exportDocuments(name) {
      yield (await call("GET", ["collections", name, "documents"])).bytes;
    },
    putCollection: (name, definition) => json("PUT", ["collections", name], { body: JSON.stringify(definition) }),
    getCollection: (name) => json("GET", ["collections", name]),
    listCollections: async () => (await json("GET", ["collections"])).collections,
    deleteCollection: (name) => json("DELETE", ["collections", name]),
    deleteDocuments: (name, request) =>
      json("POST", ["collections", name, "delete"], { body: JSON.stringify(request) }),
    reindex: (name, definition) => json("POST", ["collections", name, "reindex"], { body: JSON.stringify(definition) }),
    cancelReindex: (name) => json("DELETE", ["collections", name, "reindex"]),
    renameCollections: async (request) =>
      (await json("POST", ["rename"], { body: JSON.stringify(request) })).collections,
    repartition: (request) => json("POST", ["repartition"], { body: JSON.stringify(request) }),
    cancelRepartition: () => json("DELETE", ["repartition"]),
    status: () => json("GET", ["status"]),
  };
}
