import { parentPort } from "node:worker_threads";
import { toPlainError } from "../../core/errors.ts";
import { runSegmentJob, type SegmentJob } from "./segment-jobs.ts";

/** A transfer slows all of this thread's later jobs, so it is kept for files whose copies would take too much memory. */
const COPIED_BYTES = 16 * 1024 * 1024;

parentPort?.on("message", (job: SegmentJob) => {
  try {
    const bytes = runSegmentJob(job);
    parentPort?.postMessage({ bytes }, bytes.length > COPIED_BYTES ? [bytes.buffer] : []);
  } catch (error) {
    parentPort?.postMessage({ error: toPlainError(error) });
  }
});
