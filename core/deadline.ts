import { ConcordError } from "./errors.ts";
import { DEFAULTS } from "./limits.ts";

/** Tells of a caller that no longer wants its answer. */
export interface Cancellation {
  onCancel(listener: () => void): void;
}

/**
 * When a piece of work stops being wanted: at a time, or when its caller cancels. It stands in for an
 * `AbortSignal` and its timer, because one is made for every call and this is only a number and a list.
 */
export class Deadline implements Cancellation {
  readonly #expiresAt: number;
  #cancelled = false;
  #listeners: (() => void)[] = [];

  constructor(
    readonly timeoutMs: number,
    cancellation?: Cancellation,
    allowedMs = timeoutMs,
  ) {
    this.#expiresAt = performance.now() + allowedMs;
    cancellation?.onCancel(() => this.cancel());
  }

  get remainingMs(): number {
    return this.#expiresAt - performance.now();
  }

  /** A deadline for part of the work: it gets a share of the time left, and is cancelled with this one. */
  share(fraction: number): Deadline {
    return new Deadline(Math.ceil(this.timeoutMs * fraction), this, this.remainingMs * fraction);
  }

  cancel(): void {
    if (this.#cancelled) return;
    this.#cancelled = true;
    for (const listener of this.#listeners.splice(0)) listener();
  }

  onCancel(listener: () => void): void {
    if (this.#cancelled) listener();
    else this.#listeners.push(listener);
  }

  /** Why the work was stopped. */
  reason(): ConcordError {
    return this.#cancelled
      ? new ConcordError("CANCELLED", "the caller cancelled the request")
      : new ConcordError("DEADLINE_EXCEEDED", `no answer within ${this.timeoutMs} ms`);
  }

  /** Waits for work that others share, and that goes on without this caller. */
  race<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(this.reason());
      const timer = setTimeout(giveUp, this.remainingMs);
      this.onCancel(giveUp);
      work.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  throwIfOver(): void {
    if (this.#cancelled || this.remainingMs <= 0) throw this.reason();
  }
}

/** For a write, or for one step of something long. */
export function stepDeadline(cancellation?: Cancellation): Deadline {
  return new Deadline(DEFAULTS.writeTimeoutMs, cancellation);
}
