import type { StatusObject } from "@grpc/grpc-js";
import { ConcordError, type ErrorCode, STATUS_NAMES } from "../core/errors.ts";

export function toGrpcStatus(error: unknown): Pick<StatusObject, "code" | "details"> {
  const { code, message } = ConcordError.from(error);
  // A status travels in headers, which clients cap at 8 KiB after percent-encoding.
  return { code: STATUS_NAMES.indexOf(code), details: message.slice(0, 800).toWellFormed() };
}

export function fromGrpcError(error: Pick<StatusObject, "code" | "details">): ConcordError {
  return new ConcordError(STATUS_NAMES[error.code] as ErrorCode, withoutBalancerNotes(error.details), { cause: error });
}

/** grpc-js wraps the cause of a failed connection in notes on its own load balancer. */
export function withoutBalancerNotes(details: string): string {
  return details.replace(/^No connection established\. Last error: (?:Error: )?|\.? Resolution note: $/g, "");
}
