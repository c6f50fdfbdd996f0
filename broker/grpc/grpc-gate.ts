import { ServerInterceptingCall, type ServerInterceptor } from "@grpc/grpc-js";
import { ConcordError, invalid, STATUS_NAMES } from "../../core/errors.ts";
import { BROKER_METHODS } from "../../proto/broker-service.ts";
import { toGrpcStatus } from "../../proto/grpc-errors.ts";
import { ABANDONED, type Gate, Visit } from "../serving/gate.ts";
import { type Operation, operationNamed } from "../serving/operations.ts";
import { watchMessageSizes } from "./message-sizes.ts";
import { mostBytesOf, sizeRefusal } from "./request-sizes.ts";

const OPERATIONS = new Map(Object.entries(BROKER_METHODS).map(([name, { path }]) => [path, operationNamed(name)]));

/** Only the paths of methods that the server has come here. */
function operationAt(path: string): Operation {
  if (path.startsWith("/grpc.health.v1.")) return operationNamed("checkHealth");
  if (path.startsWith("/grpc.reflection.")) return operationNamed("reflect");
  return OPERATIONS.get(path) ?? operationNamed(path);
}

/** Checks a call's key when its headers arrive, and queues it when its length does. It must be the first interceptor. */
export function grpcGate(gate: Gate): ServerInterceptor {
  return (method, call) => {
    const operation = operationAt(method.path);
    const visit = new Visit(gate, operation);
    let messages = 0;
    let stopListening: (() => void) | undefined;

    function refuse(error: ConcordError): void {
      visit.end(error);
      call.sendStatus(toGrpcStatus(error));
    }

    function admit(bytes: number, isCompressed: boolean): boolean {
      let refusal = sizeRefusal(operation, bytes);
      if (++messages === 1) refusal ??= visit.admit(mostBytesOf(bytes, isCompressed));
      else if (!method.requestStream) refusal ??= invalid("the call has more than one request");
      if (refusal) refuse(refusal);
      return !refusal;
    }

    return new ServerInterceptingCall(call, {
      start: (next) =>
        next({
          onReceiveMetadata(metadata, pass) {
            const refusal = gate.refusalOf(operation, metadata.get("authorization")[0]);
            if (refusal) return refuse(refusal);
            watchMessageSizes(call, admit);
            // Watching the health, or reflecting, has no end of its own. A stream of searches sees to its own.
            if (method.responseStream && !OPERATIONS.has(method.path)) {
              stopListening = gate.queue.onDrain(() => refuse(gate.queue.stopping));
            }
            pass(metadata);
          },
          onReceiveMessage: (message, pass) => (message instanceof ConcordError ? refuse(message) : pass(message)),
          // This comes at the end of every call.
          onCancel() {
            stopListening?.();
            visit.end(ABANDONED);
          },
        }),
      sendStatus(status, next) {
        visit.end({ code: STATUS_NAMES[status.code], message: status.details });
        next(status);
      },
    });
  };
}
