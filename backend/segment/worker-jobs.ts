import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { ConcordError, fromPlainError, type PlainError } from "../../core/errors.ts";
import { TaskQueue } from "../../core/task-queue.ts";
import { inputBytesOf, type JobRunner, runSegmentJob, type SegmentJob } from "./segment-jobs.ts";

/** A job this small takes a few milliseconds, which is about what handing it over would cost. */
const INLINE_BYTES = { build: 128 * 1024, merge: 512 * 1024 };
/** Larger merges get a thread of their own, so that no search waits for one. */
const QUICK_MERGE_BYTES = 4 * 1024 * 1024;
/** A thread takes a quarter of a second to start and warm up, so one that holds little memory is kept for longer. */
const IDLE_MS = { afterLargeJobs: 5000, afterSmallJobs: 60_000 };

/** Builds and merges segments off the event loop. */
export class WorkerJobs implements JobRunner {
  readonly #quick: WorkerLane;
  readonly #slow: WorkerLane;

  /** `onRest` is called when a thread has stopped for lack of work. */
  constructor(onRest: () => void) {
    this.#quick = new WorkerLane(onRest);
    this.#slow = new WorkerLane(onRest);
  }

  async run(job: SegmentJob): Promise<Uint8Array> {
    const bytes = inputBytesOf(job);
    if (bytes <= INLINE_BYTES[job.kind]) return runSegmentJob(job);
    return (job.kind === "merge" && bytes > QUICK_MERGE_BYTES ? this.#slow : this.#quick).run(job);
  }

  async close(): Promise<void> {
    await Promise.all([this.#quick.close(), this.#slow.close()]);
  }
}

/** One thread, started when there is work and stopped when there is none, which gives its memory back. */
class WorkerLane {
  readonly #queue = new TaskQueue();
  readonly #closing = new AbortController();
  #worker: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #idleMs = IDLE_MS.afterSmallJobs;

  constructor(private readonly onRest: () => void) {}

  run(job: SegmentJob): Promise<Uint8Array> {
    return this.#queue.run(async () => {
      const { signal } = this.#closing;
      signal.throwIfAborted();
      clearTimeout(this.#idleTimer);
      this.#worker ??= new Worker(createRequire(import.meta.url).resolve("#segment-worker"), { execArgv: [] });
      if (inputBytesOf(job) > QUICK_MERGE_BYTES) this.#idleMs = IDLE_MS.afterLargeJobs;
      // Copied, not transferred: once a thread has given a buffer away, V8 checks every typed array access for that.
      this.#worker.postMessage(job);
      let reply: { bytes: Uint8Array } | { error: PlainError };
      try {
        [reply] = await once(this.#worker, "message", { signal });
      } catch (error) {
        // The job's files may be closed once it has failed, so the thread must be gone first.
        await this.#stop();
        throw ConcordError.from(error);
      }
      this.#idleTimer = setTimeout(() => void this.#stop().then(this.onRest), this.#idleMs).unref();
      if ("error" in reply) throw fromPlainError(reply.error);
      return reply.bytes;
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#queue.run(() => this.#stop());
  }

  async #stop(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    this.#idleMs = IDLE_MS.afterSmallJobs;
    clearTimeout(this.#idleTimer);
    await worker?.terminate();
  }
}
