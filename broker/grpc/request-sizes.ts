/** grpc-js has one size limit for a whole server, and it must admit a batch. Other requests have a lower one. */
import type { ServiceDefinition } from "@grpc/grpc-js";
import { type ConcordError, invalid } from "../../core/errors.ts";
import { formatBytes, LIMITS } from "../../core/limits.ts";
import { BROKER_METHODS } from "../../proto/broker-service.ts";
import { MESSAGE_BYTES } from "../../proto/outbox.ts";
import { type Operation, operationNamed } from "../serving/operations.ts";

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

/** What a message of this length may take once it has been read. */
export function mostBytesOf(bytes: number, isCompressed: boolean): number {
  return isCompressed ? Math.min(bytes * BEST_COMPRESSION, LARGEST_MESSAGE_BYTES) : bytes;
}

/** A request that inflates past the limit is not decoded. An error stands in for it, since throwing would report INTERNAL. */
export const LIMITED_METHODS: ServiceDefinition = Object.fromEntries(
  Object.entries(BROKER_METHODS).map(([name, method]) => {
    const operation = operationNamed(name);
    const requestDeserialize = (bytes: Buffer) =>
      sizeRefusal(operation, bytes.length) ?? method.requestDeserialize(bytes);
    return [name, { ...method, requestDeserialize }];
  }),
);
