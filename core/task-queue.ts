function forget(): void {}

/** Runs asynchronous tasks one at a time, in the order in which they were added. */
export class TaskQueue {
  #last: Promise<unknown> = Promise.resolve();

  run<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(task);
    // Keeping the result itself would keep it in memory until the next task.
    this.#last = result.then(forget, forget);
    return result;
  }
}

/** A failure is reported only once the rest have ended, so that a retry does not race them. */
export async function allEnded(tasks: readonly Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(tasks);
  await Promise.all(tasks);
}
