import { ServerInterceptingCall, type ServerInterceptor } from "@grpc/grpc-js";
import { ConcordError, invalid, STATUS_NAMES } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { BROKER_METHODS } from "../../proto/broker-service.ts";
import { toGrpcStatus } from "../../proto/grpc-errors.ts";
import { ABANDONED, type Gate, Visit } from "../serving/gate.ts";
import { type Operation, operationNamed } from "../serving/operations.ts";
import { type MessageWatcher, watchMessageSizes } from "./message-sizes.ts";
import { roomToInflate, SizedRequest, sizeRefusal } from "./request-sizes.ts";

const TOO_SLOW = new ConcordError("DEADLINE_EXCEEDED", `the request took over ${LIMITS.sendingMs} ms to arrive`);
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
    let sendingTimer: NodeJS.Timeout | undefined;

    /** Ends the call if there is a refusal. */
    function passes(refusal: ConcordError | undefined): boolean {
      if (!refusal) return true;
      visit.end(refusal);
      call.sendStatus(toGrpcStatus(refusal));
      return false;
    }

    const watcher: MessageWatcher = {
      onLength(bytes) {
        // grpc-js reads on after a call has ended, and nothing would clear the timer.
        if (visit.hasEnded) return false;
        let refusal = sizeRefusal(operation, bytes);
        if (++messages === 1) refusal ??= visit.admit(bytes);
        else if (!method.requestStream) refusal ??= invalid("the call has more than one request");
        // A unary call's handler starts only once the caller has also closed its side.
        if (!refusal) sendingTimer = setTimeout(passes, LIMITS.sendingMs, TOO_SLOW);
        return passes(refusal);
      },
      onWhole(bytes, isCompressed) {
        if (method.requestStream) clearTimeout(sendingTimer);
        return !isCompressed || passes(visit.resize(roomToInflate(bytes)));
      },
    };

    return new ServerInterceptingCall(call, {
      start: (next) =>
        next({
          onReceiveMetadata(metadata, pass) {
            if (!passes(gate.refusalOf(operation, metadata.get("authorization")[0]))) return;
            watchMessageSizes(call, watcher);
            // Watching the health, or reflecting, has no end of its own. A stream of searches sees to its own.
            if (method.responseStream && !OPERATIONS.has(method.path)) {
              stopListening = gate.queue.onDrain(() => passes(gate.queue.stopping));
            }
            pass(metadata);
          },
          onReceiveMessage(message, pass) {
            if (message instanceof ConcordError) passes(message);
            else if (!(message instanceof SizedRequest)) pass(message);
            else if (passes(visit.resize(message.bytes))) pass(message.request);
          },
          onReceiveHalfClose(pass) {
            clearTimeout(sendingTimer);
            pass();
          },
          // This comes at the end of every call.
          onCancel() {
            stopListening?.();
            clearTimeout(sendingTimer);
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
