import { syncBuiltinESMExports } from "node:module";
import FakeTimers from "@sinonjs/fake-timers";
import type { Defer } from "../scratch.ts";

/**
 * Has time pass only while the event loop turns, so that a stall of the machine ends no lease and no deadline.
 * Vitest's own fake timers would not do: every `waitFor` moves them on, and concurrent tests share them.
 */
export function useSteadyClock(defer: Defer) {
  const clock = FakeTimers.install({
    now: Date.now(),
    toFake: ["setTimeout", "clearTimeout", "Date", "performance"],
    shouldAdvanceTime: true,
    advanceTimeDelta: 2,
  });
  syncBuiltinESMExports();
  defer(() => {
    clock.uninstall();
    syncBuiltinESMExports();
  });
  return clock;
}
