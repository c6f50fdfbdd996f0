/** The standard services that gRPC tools expect: reflection and health. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Server } from "@grpc/grpc-js";
import { ReflectionService } from "@grpc/reflection";
import { HealthImplementation } from "grpc-health-check";
import protobuf from "protobufjs/minimal.js";
import type { Health } from "../serving/health.ts";

const HEALTH_INTERVAL_MS = 500;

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

/** Reports SERVING while the broker is healthy. Resolves after the first check, with a function that stops them. */
export async function addHealth(server: Server, health: Health): Promise<() => void> {
  const service = new HealthImplementation();
  service.addToServer(server);
  let reported: string | undefined;
  function report(status: "SERVING" | "NOT_SERVING"): void {
    if (status !== reported) for (const name of ["", "concord.v1.Broker"]) service.setStatus(name, status);
    reported = status;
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
