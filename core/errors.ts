/** gRPC's status names, each at the index of its number. */
export const STATUS_NAMES = [
  "OK",
  "CANCELLED",
  "UNKNOWN",
  "INVALID_ARGUMENT",
  "DEADLINE_EXCEEDED",
  "NOT_FOUND",
  "ALREADY_EXISTS",
  "PERMISSION_DENIED",
  "RESOURCE_EXHAUSTED",
  "FAILED_PRECONDITION",
  "ABORTED",
  "OUT_OF_RANGE",
  "UNIMPLEMENTED",
  "INTERNAL",
  "UNAVAILABLE",
  "DATA_LOSS",
  "UNAUTHENTICATED",
] as const;

export type ErrorCode = Exclude<(typeof STATUS_NAMES)[number], "OK">;

const DISK_IS_FULL = "the disk is full";

/** Every failure that Concord reports, on every interface. */
export class ConcordError extends Error {
  override readonly name = "ConcordError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message.toWellFormed(), options);
  }

  /** Gives any thrown value a code. */
  static from(error: unknown): ConcordError {
    if (error instanceof ConcordError) return error;
    const message = error instanceof Error ? error.message : String(error);
    const diskIsFull = ["ENOSPC", "EDQUOT", "EFBIG"].some((code) => hasCode(error, code));
    return diskIsFull
      ? new ConcordError("RESOURCE_EXHAUSTED", `${DISK_IS_FULL} (${message})`, { cause: error })
      : new ConcordError("INTERNAL", message, { cause: error });
  }
}

/** It shares its code with overload, which passes by itself. */
export function isDiskFull({ code, message }: ConcordError): boolean {
  return code === "RESOURCE_EXHAUSTED" && message.includes(DISK_IS_FULL);
}

/** An error as plain data, to cross to another process or thread. */
export interface PlainError {
  readonly code: string;
  readonly message: string;
}

export function toPlainError(error: unknown): PlainError {
  const { code, message } = ConcordError.from(error);
  return { code, message };
}

export function fromPlainError({ code, message }: PlainError): ConcordError {
  return new ConcordError(code as ErrorCode, message);
}

export function invalid(message: string): ConcordError {
  return new ConcordError("INVALID_ARGUMENT", message);
}

/** Works for Concord's codes and for the system's, such as `ENOENT`. */
export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && "code" in error && error.code === code;
}

/** Shows a user's value inside a message: escaped, and cut short when it is long. */
export function quote(value: unknown): string {
  const shown = typeof value === "object" && value !== null ? describeContainer(value) : JSON.stringify(value);
  return shown.length > 80 ? `${shown.slice(0, 79)}…` : shown;
}

function describeContainer(value: object): string {
  return Array.isArray(value) ? "a list" : "an object";
}
