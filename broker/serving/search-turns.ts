import type { Deadline } from "../../core/deadline.ts";
import type { ConcordError } from "../../core/errors.ts";

/**
 * Lets only so many searches run at once, and the rest wait in order. Backends share their time among all that they
 * are sent, so without this an overload would make every search late instead of some searches fail.
 */
export class SearchTurns {
  #running = 0;
  readonly #waiting = new Set<() => void>();

  constructor(
    private readonly limit: number,
    private readonly overloaded: ConcordError,
  ) {}

  get waiting(): number {
    return this.#waiting.size;
  }

  /** Returns nothing when a turn was free. A search that has waited half of its time is shed. */
  take(deadline: Deadline): Promise<void> | undefined {
    if (this.#running < this.limit) return void this.#running++;
    return new Promise((resolve, reject) => {
      const giveUp = (reason: ConcordError) => {
        clearTimeout(timer);
        if (this.#waiting.delete(start)) reject(reason);
      };
      const start = () => {
        clearTimeout(timer);
        resolve();
      };
      const timer = setTimeout(giveUp, deadline.timeoutMs / 2, this.overloaded);
      this.#waiting.add(start);
      deadline.onCancel(() => giveUp(deadline.reason()));
    });
  }

  giveBack(): void {
    if (this.#waiting.size === 0) return void this.#running--;
    const [start] = this.#waiting;
    this.#waiting.delete(start);
    start();
  }
}
