import type { Deadline } from "../../core/deadline.ts";
import type { ConcordError } from "../../core/errors.ts";

interface Waiter {
  readonly since: number;
  start(): void;
}

/** Once a search has waited this long, the newest goes first. In order, every search would wait as long as it may. */
const CONGESTED_AFTER_MS = 500;

/**
 * Lets only so many searches run at once, while the rest wait. Backends share their time among all that they are
 * sent, so without this an overload would make every search late instead of some searches fail.
 */
export class SearchTurns {
  #running = 0;
  /** Oldest first. */
  readonly #waiters: Waiter[] = [];

  constructor(
    private readonly limit: number,
    private readonly overloaded: ConcordError,
  ) {}

  get waiting(): number {
    return this.#waiters.length;
  }

  /** Returns nothing when a turn was free. A search that has waited half of its time is shed. */
  take(deadline: Deadline): Promise<void> | undefined {
    if (this.#running < this.limit) return void this.#running++;
    return new Promise((resolve, reject) => {
      const start = () => {
        clearTimeout(timer);
        resolve();
      };
      const waiter = { since: performance.now(), start };
      const giveUp = (reason: ConcordError) => {
        const at = this.#waiters.indexOf(waiter);
        if (at < 0) return;
        this.#waiters.splice(at, 1);
        clearTimeout(timer);
        reject(reason);
      };
      const timer = setTimeout(giveUp, deadline.timeoutMs / 2, this.overloaded);
      this.#waiters.push(waiter);
      deadline.onCancel(() => giveUp(deadline.reason()));
    });
  }

  giveBack(): void {
    if (this.#waiters.length === 0) return void this.#running--;
    const isCongested = performance.now() - this.#waiters[0].since > CONGESTED_AFTER_MS;
    (isCongested ? this.#waiters.pop() : this.#waiters.shift())?.start();
  }
}
