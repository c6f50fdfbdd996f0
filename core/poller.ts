/** The least rest between two polls, however often they are hurried. */
const REST_MS = 20;

/** Runs `poll`, which must not reject, again and again and never twice at once. */
export class Poller {
  #timer: NodeJS.Timeout | undefined;
  #running: Promise<void> | undefined;
  #isHurried = false;
  #isStopped = false;

  constructor(
    private readonly intervalMs: number,
    private readonly poll: () => Promise<void>,
  ) {
    this.#schedule(0);
  }

  /** Has a poll begin soon, and after this call. */
  hurry(): void {
    if (this.#isHurried) return;
    this.#isHurried = true;
    if (!this.#running) this.#schedule(REST_MS);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    await this.#running;
  }

  #schedule(delayMs: number): void {
    clearTimeout(this.#timer);
    if (this.#isStopped) return;
    this.#timer = setTimeout(() => {
      this.#isHurried = false;
      this.#running = this.poll().then(() => {
        this.#running = undefined;
        this.#schedule(this.#isHurried ? REST_MS : this.intervalMs);
      });
    }, delayMs);
  }
}
