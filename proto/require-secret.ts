import { ServerInterceptingCall, type ServerInterceptor } from "@grpc/grpc-js";
import { ConcordError } from "../core/errors.ts";
import { toGrpcStatus } from "./grpc-errors.ts";
import { KeyRing } from "./key-ring.ts";

const REFUSAL = toGrpcStatus(new ConcordError("UNAUTHENTICATED", "the backend's secret is missing or wrong"));

/** Guards every service of a backend's server, before any message is read. With no secrets, it is open. */
export function requireSecret(secrets: readonly string[] = []): ServerInterceptor[] {
  const ring = new KeyRing(secrets);
  const guard: ServerInterceptor = (_, call) =>
    new ServerInterceptingCall(call, {
      start: (next) =>
        next({
          onReceiveMetadata: (metadata, pass) =>
            ring.accepts(metadata.get("authorization")[0]) ? pass(metadata) : call.sendStatus(REFUSAL),
        }),
    });
  return ring.isEmpty ? [] : [guard];
}
