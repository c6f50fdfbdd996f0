import { useLayoutEffect, useState } from "preact/hooks";
import { BrokerError } from "./calls.ts";

const RETRY_MS = 3000;

interface Outcome<Value> {
  readonly key?: string;
  /** The last that arrived. It stays while the next is awaited, so that the page does not flicker. */
  readonly value?: Value;
  readonly error?: Error;
  /** As `value`, but it also outlasts an error. */
  readonly lastValue?: Value;
}

export interface Answer<Value> extends Outcome<Value> {
  /** The outcome belongs to an earlier question. */
  readonly isStale: boolean;
  retry(): void;
}

/**
 * Asks whenever `question` changes as JSON, and abandons the call before: a slow answer never replaces a newer one.
 * It asks again by itself during an outage, and after as many milliseconds as `refreshMs` gives for an answer.
 */
export function useAnswer<Value>(
  question: unknown,
  ask: (signal: AbortSignal) => Promise<Value>,
  refreshMs?: (value: Value) => number | undefined,
): Answer<Value> {
  const key = JSON.stringify(question);
  const [outcome, setOutcome] = useState<Outcome<Value>>({});
  const [attempt, setAttempt] = useState(0);
  const retry = () => setAttempt((count) => count + 1);

  useLayoutEffect(() => {
    const controller = new AbortController();
    let timer: number | undefined;
    function settle(settled: Outcome<Value>, againMs: number | undefined): void {
      if (controller.signal.aborted) return;
      setOutcome(({ lastValue }) => ({ key, lastValue, ...settled }));
      if (againMs !== undefined) timer = window.setTimeout(retry, againMs);
    }
    ask(controller.signal).then(
      (value) => settle({ value, lastValue: value }, refreshMs?.(value)),
      (error: Error) => settle({ error }, isOutage(error) ? RETRY_MS : undefined),
    );
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [key, attempt]);

  return { ...outcome, isStale: outcome.key !== key, retry };
}

function isOutage(error: Error): boolean {
  return error instanceof BrokerError && ["UNREACHABLE", "UNAVAILABLE", "RESOURCE_EXHAUSTED"].includes(error.code);
}
