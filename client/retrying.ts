import { setTimeout as sleep } from "node:timers/promises";
import { ConcordError, type ErrorCode } from "../core/errors.ts";

export interface RetryOptions {
  /** For how long a call is made again while the cluster is unavailable or overloaded. Default 60,000. */
  readonly retryForMs?: number;
  onRetry?(error: ConcordError): void;
}

const MAY_PASS: readonly ErrorCode[] = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"];
const FIRST_BACKOFF_MS = 50;
const LONGEST_BACKOFF_MS = 1000;

/** Outlasts a restart or an overload. The call must be safe to repeat. */
export async function retrying<Result>(
  call: () => Promise<Result>,
  { retryForMs = 60_000, onRetry }: RetryOptions,
  stop?: AbortSignal,
): Promise<Result> {
  let giveUpAt: number | undefined;
  for (let backoffMs = FIRST_BACKOFF_MS; ; backoffMs = Math.min(backoffMs * 2, LONGEST_BACKOFF_MS)) {
    stop?.throwIfAborted();
    try {
      return await call();
    } catch (thrown) {
      const error = ConcordError.from(thrown);
      giveUpAt ??= performance.now() + retryForMs;
      if (!MAY_PASS.includes(error.code) || performance.now() >= giveUpAt) throw error;
      onRetry?.(error);
    }
    // Callers that were shed together must not come back together.
    await sleep(backoffMs * (0.5 + Math.random() / 2));
  }
}
