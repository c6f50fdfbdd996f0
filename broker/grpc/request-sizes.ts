/** grpc-js has one size limit for a whole server, and it must admit a batch. Other requests have a lower one. */
import type { ServiceDefinition } from "@grpc/grpc-js";
import protobuf from "protobufjs/minimal.js";
import { type ConcordError, invalid } from "../../core/errors.ts";
import { DEFAULTS, formatBytes, LIMITS } from "../../core/limits.ts";
import { MESSAGE_BYTES } from "../../proto/outbox.ts";
import type { Operation } from "../serving/operations.ts";

export const LARGEST_MESSAGE_BYTES = LIMITS.batchBytes + MESSAGE_BYTES;
const KEYLESS_BYTES = 1024;
/** The most that deflate can shrink anything. */
const BEST_COMPRESSION = 1032;

function limitOf({ name, needs }: Operation): number {
  if (name === "writeDocuments" || name === "patchDocument") return LARGEST_MESSAGE_BYTES;
  return needs === "none" ? KEYLESS_BYTES : LIMITS.requestBytes;
}

export function sizeRefusal(operation: Operation, bytes: number): ConcordError | undefined {
  const limit = limitOf(operation);
  return bytes > limit ? invalid(`the request is larger than the limit of ${formatBytes(limit)}`) : undefined;
}

/** The room that a message takes while it is inflated: enough to keep bombs few, and too little to shed others alone. */
export function roomToInflate(compressedBytes: number): number {
  return Math.max(compressedBytes, Math.min(compressedBytes * BEST_COMPRESSION, DEFAULTS.queueBytes / 4));
}

/** Counts a stream message's calls without decoding them, since two bytes make one. */
function countRefusal({ name }: Operation, message: Buffer): ConcordError | undefined {
  if (name !== "searchStream" || message.length <= 2 * LIMITS.streamCalls) return undefined;
  const reader = protobuf.Reader.create(message);
  for (let calls = 0; reader.pos < reader.len; reader.skipType(reader.uint32() & 7)) {
    if (++calls > LIMITS.streamCalls) return invalid(`a message has more than ${LIMITS.streamCalls} calls`);
  }
  return undefined;
}

/** A request that is within its limits, with its size once inflated. */
export class SizedRequest {
  constructor(
    readonly request: unknown,
    readonly bytes: number,
  ) {}
}

/**
 * Has each method give the gate a `SizedRequest`. One that is past a limit is not decoded, and an error stands in for
 * it, since throwing would report INTERNAL.
 */
export function withSizeLimits(
  service: ServiceDefinition,
  operationOf: (name: string) => Operation,
): ServiceDefinition {
  return Object.fromEntries(
    Object.entries(service).map(([name, method]) => {
      const operation = operationOf(name);
      const requestDeserialize = (message: Buffer) =>
        sizeRefusal(operation, message.length) ??
        countRefusal(operation, message) ??
        new SizedRequest(method.requestDeserialize(message), message.length);
      return [name, { ...method, requestDeserialize }];
    }),
  );
}
