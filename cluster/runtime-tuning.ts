import { spawnSync } from "node:child_process";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

export const BACKEND_ENVIRONMENT = {
  // Left alone, glibc keeps what finished merges and their threads used, which doubles a backend's memory.
  MALLOC_MMAP_THRESHOLD_: String(256 * 1024),
  MALLOC_ARENA_MAX: "1",
  // Searches leap about in the cached lists, and huge pages make each leap cheaper.
  GLIBC_TUNABLES: "glibc.malloc.hugetlb=1",
};

/** V8 reads these only at start-up. A search leaves little garbage, so a small young generation will do. */
export const BACKEND_FLAGS = ["--no-memory-reducer", "--min-semi-space-size=4", "--max-semi-space-size=4"];

/** The buffers of a finished load are freed only by a full collection, which a process at rest would never make. */
export function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
}

/**
 * For a broker and the backends that it will start on the same cores. Linux lets a process that a message wakes push
 * the sender aside, which cuts the batches of both short. Its batch policy does not. Without `chrt`, nothing changes.
 */
export function useBatchScheduling(): void {
  const chrt = (...flags: string[]) => spawnSync("chrt", [...flags, `${process.pid}`], { encoding: "utf8" }).stdout;
  // Any other policy is an operator's choice.
  if (chrt("--pid")?.includes("SCHED_OTHER")) chrt("--batch", "--pid", "0");
}

/** Suits V8 to a server process. It changes no answer. Call it before the heap has grown by loading other modules. */
export function tuneRuntimeForServing(): void {
  // V8 shrinks an idle heap and discards optimized code with it, which halves the speed of the next searches. Only
  // a start-up flag turns that off, but it can be put off for weeks.
  setFlagsFromString(`--gc-memory-reducer-start-delay-ms=${2 ** 31 - 1}`);
  // A request's garbage is too little to share out, and helper threads would take cores from the other processes.
  setFlagsFromString("--no-parallel-scavenge");
  // After a lull V8 shrinks the young generation, which then cannot hold the requests under way. Regrow at once.
  setFlagsFromString("--semi-space-growth-factor=32");
  // The heap is small, since the index is not on it. Left alone, it would be collected whole every two seconds.
  setFlagsFromString("--heap-growing-percent=300");
  // Between two searches their classes have no instances. Collecting the shapes would discard the code built on them.
  setFlagsFromString("--retain-maps-for-n-gc=1000000");
  // Code that runs once for a request would stay in the middle tier for thousands of them.
  setFlagsFromString("--invocation-count-for-turbofan=600");
}
