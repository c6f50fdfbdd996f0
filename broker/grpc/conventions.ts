/** The standard services that gRPC tools expect: reflection and health. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { handleUnaryCall, Server, ServerWritableStream } from "@grpc/grpc-js";
import { ReflectionService } from "@grpc/reflection";
import { service as healthService } from "grpc-health-check";
import protobuf from "protobufjs/minimal.js";
import { ConcordError, quote } from "../../core/errors.ts";
import { toGrpcStatus } from "../../proto/grpc-errors.ts";
import type { Health } from "../serving/health.ts";
import { operationNamed } from "../serving/operations.ts";
import { withSizeLimits } from "./request-sizes.ts";

const HEALTH_INTERVAL_MS = 500;
const SERVICES = ["", "concord.v1.Broker"];

interface HealthRequest {
  readonly service: string;
}

type Watch = ServerWritableStream<HealthRequest, object>;

/** It gets the compiler's own descriptors. Those that protobufjs derives break `grpcurl` on maps and imports. */
export function addReflection(server: Server): void {
  const descriptorSet = protobuf.Reader.create(readFileSync(createRequire(import.meta.url).resolve("#descriptors")));
  const fileDescriptorProtos: Buffer[] = [];
  while (descriptorSet.pos < descriptorSet.len) {
    // A descriptor set has one repeated field, so each file is a tag and then its bytes.
    descriptorSet.uint32();
    fileDescriptorProtos.push(Buffer.from(descriptorSet.bytes()));
  }
  const concord = { format: "Protocol Buffer 3 DescriptorProto", type: {}, fileDescriptorProtos } as const;
  new ReflectionService({ concord }).addToServer(server);
}

/**
 * Reports SERVING while the broker is healthy. Resolves after the first check, with a function that stops them.
 * The library's own service is not used, since it keeps every name that was ever watched, and callers need no key.
 */
export async function addHealth(server: Server, health: Health): Promise<() => void> {
  const watchers = new Set<Watch>();
  let status: "SERVING" | "NOT_SERVING" | undefined;
  const answerCheck: handleUnaryCall<HealthRequest, object> = ({ request }, respond) => {
    if (SERVICES.includes(request.service)) respond(null, { status });
    else respond(toGrpcStatus(new ConcordError("NOT_FOUND", `there is no service ${quote(request.service)}`)));
  };
  const answerList: handleUnaryCall<object, object> = (_, respond) =>
    respond(null, { statuses: Object.fromEntries(SERVICES.map((name) => [name, { status }])) });
  function watch(call: Watch): void {
    const isKnown = SERVICES.includes(call.request.service);
    call.write({ status: isKnown ? status : "SERVICE_UNKNOWN" });
    if (isKnown) watchers.add(call.once("cancelled", () => watchers.delete(call)));
  }
  server.addService(
    withSizeLimits(healthService, () => operationNamed("checkHealth")),
    { Check: answerCheck, List: answerList, Watch: watch },
  );

  function report(latest: typeof status): void {
    if (latest !== status) for (const call of watchers) call.write({ status: latest });
    status = latest;
  }
  const check = () =>
    health.check().then(
      () => report("SERVING"),
      () => report("NOT_SERVING"),
    );
  health.onLeaving(() => report("NOT_SERVING"));
  await check();
  const timer = setInterval(check, HEALTH_INTERVAL_MS).unref();
  return () => clearInterval(timer);
}
