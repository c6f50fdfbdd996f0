import type { HealthReport } from "../../core/api.ts";
import { ConcordError } from "../../core/errors.ts";
import type { Log } from "../../core/log.ts";

/** Whether a broker should be sent calls. Anyone may ask, so checks that overlap share one round of the partitions. */
export class Health {
  #checking: Promise<HealthReport> | undefined;
  #isWell = true;
  #leaving: ConcordError | undefined;
  #onLeaving: (() => void) | undefined;

  /** `isDiscreet` keeps the backends' addresses from callers, who have shown no key. */
  constructor(
    private readonly checkPartitions: () => Promise<HealthReport>,
    private readonly isDiscreet: boolean,
    private readonly log: Log,
  ) {}

  /** Throws UNAVAILABLE unless every partition answers and the broker means to stay. */
  async check(): Promise<HealthReport> {
    if (this.#leaving) throw this.#leaving;
    this.#checking ??= this.#askPartitions().finally(() => {
      this.#checking = undefined;
    });
    const report = await this.#checking;
    if (this.#leaving) throw this.#leaving;
    return report;
  }

  /** Fails every later check. */
  leave(reason: ConcordError): void {
    this.#leaving = reason;
    this.#onLeaving?.();
  }

  onLeaving(listener: () => void): void {
    this.#onLeaving = listener;
  }

  async #askPartitions(): Promise<HealthReport> {
    const checking = this.checkPartitions();
    const error = await checking.then(() => undefined, ConcordError.from);
    if (error && this.#isWell && !this.#leaving) this.log.warn({}, `unhealthy: ${error.message}`);
    if (!error && !this.#isWell) this.log.info({}, "every partition answers again");
    this.#isWell = !error;
    if (!error) return checking;
    throw this.isDiscreet ? new ConcordError("UNAVAILABLE", "a partition is down; the status says which") : error;
  }
}
