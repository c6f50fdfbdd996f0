import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { ConcordError, quote } from "../../core/errors.ts";
import { ABANDONED, type Gate, type Outcome, SUCCESS, Visit } from "../serving/gate.ts";
import { type Operation, operationNamed } from "../serving/operations.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    operation?: Operation;
  }
  interface FastifyReply {
    /** The error that was sent. */
    failure: Outcome | undefined;
  }
}

const UNNAMED = operationNamed("unnamed");

/** Checks a request's key and queues it before its body is read. It holds its place until its answer has been sent. */
export function addHttpGate(server: FastifyInstance, gate: Gate): void {
  server.decorateReply("failure");
  server.addHook("onRequest", (request, reply, done) => {
    const { method, url, headers, routeOptions } = request;
    if (request.is404) {
      return done(new ConcordError("NOT_FOUND", `there is no operation ${method} ${quote(url)}; see /openapi.json`));
    }
    const operation = routeOptions.config.operation ?? UNNAMED;
    const visit = new Visit(gate, operation);
    onEnd(request, reply, () => visit.end(reply.failure ?? (reply.raw.writableEnded ? SUCCESS : ABANDONED)));
    if (headers["transfer-encoding"]) countAsItArrives(request, visit);
    // A body that is longer than the route allows is refused unread.
    const bytes = Number(headers["content-length"] ?? 0);
    if (gate.queue.isDraining) reply.header("connection", "close");
    done(gate.refusalOf(operation, headers.authorization) ?? visit.admit(Math.min(bytes, routeOptions.bodyLimit)));
  });
}

function countAsItArrives({ raw }: FastifyRequest, visit: Visit): void {
  let bytes = 0;
  // Unlike `on`, this leaves the body for Fastify to start reading, which it stops at an error.
  raw.prependListener("data", function count(chunk: Buffer) {
    bytes += chunk.length;
    const refusal = visit.resize(bytes);
    if (refusal && raw.off("data", count).listenerCount("error") > 0) raw.emit("error", refusal);
  });
}

function onEnd({ raw: { socket } }: FastifyRequest, { raw: response }: FastifyReply, listener: () => void): void {
  response.on("close", listener);
  if (response.socket) return;
  // A pipelined response has no socket until its turn, and hears nothing if the connection is lost before then.
  socket.setMaxListeners(0).on("close", listener);
  response.on("close", () => socket.off("close", listener));
}
