import type { Socket } from "node:net";
import { type FastifyError, type FastifyInstance, type FastifyReply, fastify } from "fastify";
import { ConcordError, type ErrorCode, invalid, quote, toPlainError } from "../../core/errors.ts";
import { formatBytes, LIMITS } from "../../core/limits.ts";
import type { Certificate } from "../../proto/credentials.ts";
import { operationNamed } from "../serving/operations.ts";
import type { Serving } from "../serving/serving.ts";
import { hostName, refusalOf } from "./browser-guard.ts";
import { addHttpGate } from "./http-gate.ts";
import { openApiDocument } from "./openapi.ts";
import { ROUTES, type Route } from "./routes.ts";
import { searchPage } from "./search-page.ts";

const JSON_TYPE = "application/json; charset=utf-8";
const NO_BODY = Buffer.alloc(0);

const HTTP_STATUS: Partial<Record<ErrorCode, number>> = {
  INVALID_ARGUMENT: 400,
  FAILED_PRECONDITION: 400,
  UNAUTHENTICATED: 401,
  PERMISSION_DENIED: 403,
  NOT_FOUND: 404,
  ALREADY_EXISTS: 409,
  ABORTED: 409,
  RESOURCE_EXHAUSTED: 429,
  CANCELLED: 499,
  UNAVAILABLE: 503,
  DEADLINE_EXCEEDED: 504,
};

/** `allowedHosts` are the names, besides localhost and IP addresses, by which clients may reach it. */
export function createHttpServer(
  serving: Serving,
  allowedHosts: readonly string[],
  certificate?: Certificate,
): FastifyInstance {
  const server = fastify({
    https: certificate ?? null,
    requestTimeout: LIMITS.sendingMs,
    bodyLimit: LIMITS.requestBytes,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: 16 * 1024 },
    frameworkErrors: (error, _, reply) => sendError(reply, invalid(error.message)),
  });
  if (certificate) closeHandshakesToo(server);
  const hosts = allowedHosts.map(hostName);
  server.addHook("onRequest", (request, reply, done) => {
    reply.header("x-content-type-options", "nosniff");
    done(refusalOf(request.headers, hosts));
  });
  addHttpGate(server, serving.gate);
  // Each route knows its own format, so a body works under whatever type `curl -d` gave it.
  server.removeAllContentTypeParsers();
  server.addContentTypeParser("*", { parseAs: "buffer" }, (_, body, done) => done(null, body));
  server.setErrorHandler((error: FastifyError, request, reply) => {
    if (error instanceof ConcordError || !error.statusCode || error.statusCode >= 500) return sendError(reply, error);
    const limit = formatBytes(request.routeOptions.bodyLimit);
    const message = error.statusCode === 413 ? `the body is larger than the limit of ${limit}` : error.message;
    return sendError(reply, invalid(message), error.statusCode);
  });
  server.register(searchPage);
  server.get("/openapi.json", { config: { operation: operationNamed("getOpenApi") } }, async () =>
    openApiDocument(ROUTES),
  );
  for (const route of ROUTES) addRoute(server, serving, route);
  return server;
}

/** `forceCloseConnections` misses those that are still to shake hands, which would hold a stop up for two minutes. */
function closeHandshakesToo(server: FastifyInstance): void {
  const sockets = new Set<Socket>();
  server.server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  server.addHook("preClose", async () => {
    for (const socket of sockets) socket.destroy();
  });
}

/** Once an answer has begun, its failure can only cut the connection. It is still to be counted and logged. */
function noteStreamFailure(reply: FastifyReply): void {
  reply.raw.once("pipe", (source) =>
    source.once("error", (error) => {
      reply.failure = toPlainError(error);
    }),
  );
}

function addRoute(server: FastifyInstance, serving: Serving, route: Route): void {
  const { broker } = serving;
  server.route<{ Params: { name: string; id: string }; Querystring: Record<string, string>; Body: Buffer | undefined }>(
    {
      method: route.method,
      url: route.path,
      bodyLimit: route.bodyLimit,
      config: { operation: operationNamed(route.operationId) },
      handler({ params, query, body = NO_BODY }, reply) {
        const switches = switchesOf(route, query);
        const cancellation = {
          onCancel: (listener: () => void) => reply.raw.on("close", () => reply.raw.writableEnded || listener()),
        };
        if (typeof route.response === "string") noteStreamFailure(reply);
        reply.type(typeof route.response === "string" ? route.response : JSON_TYPE);
        return route.handle({ broker, serving, name: params.name, id: params.id, body, switches, cancellation });
      },
    },
  );
}

function switchesOf({ switches = {} }: Route, query: Record<string, string>): Set<string> {
  const turnedOn = new Set<string>();
  for (const key in query) {
    if (!Object.hasOwn(switches, key)) throw invalid(`unknown key ${quote(key)} in the URL; requests go in the body`);
    if (query[key] === "true") turnedOn.add(key);
    else if (query[key] !== "false") throw invalid(`${key}: expected true or false, not ${quote(query[key])}`);
  }
  return turnedOn;
}

function sendError(reply: FastifyReply, cause: unknown, status?: number): void {
  const error = toPlainError(cause);
  reply.failure = error;
  if (error.code === "UNAUTHENTICATED") reply.header("www-authenticate", "Bearer");
  if (error.code === "RESOURCE_EXHAUSTED") reply.header("retry-after", "1");
  reply
    .status(status ?? HTTP_STATUS[error.code as ErrorCode] ?? 500)
    .type(JSON_TYPE)
    .send({ error });
}
