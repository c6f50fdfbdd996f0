import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** Left alone, glibc keeps what finished merges and their threads used, which doubles a backend's memory. */
export const BACKEND_ENVIRONMENT = { MALLOC_MMAP_THRESHOLD_: String(256 * 1024), MALLOC_ARENA_MAX: "1" };

/** V8 shrinks an idle heap and discards optimized code with it, which halves the speed of the next searches. */
const NO_IDLE_SHRINKING = "--no-memory-reducer";

/** V8 reads these only at start-up. A search leaves little garbage, so a small young generation will do. */
export const BACKEND_FLAGS = [NO_IDLE_SHRINKING, "--min-semi-space-size=4", "--max-semi-space-size=4"];

/** The buffers of a finished load are freed only by a full collection, which a process at rest would never make. */
export function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
}

/** Suits V8 to a server process. It changes no answer. */
export function tuneRuntimeForServing(): void {
  // A request's garbage is too little to share out, and helper threads would take cores from the other processes.
  setFlagsFromString("--no-parallel-scavenge");
  // After a lull V8 shrinks the young generation, which then cannot hold the requests under way. Regrow at once.
  setFlagsFromString("--semi-space-growth-factor=32");
  // The heap is small, since the index is not on it. Left alone, it would be collected whole every two seconds.
  setFlagsFromString("--heap-growing-percent=300");
  // Between two searches their classes have no instances. Collecting the shapes would discard the code built on them.
  setFlagsFromString("--retain-maps-for-n-gc=1000000");
  // In a process that started as usual, this is the one way to stop the shrinking, though shapes then go.
  if (!process.execArgv.includes(NO_IDLE_SHRINKING)) setFlagsFromString("--no-incremental-marking");
  // Without the middle tier of later versions, code that runs once for a request stays slow for 50,000 of them.
  if (process.version.startsWith("v20.")) setFlagsFromString("--interrupt-budget=16000");
}
