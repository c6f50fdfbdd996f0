import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../core/errors.ts";

export interface Flood {
  readonly sent: number;
  /** Of the calls that succeeded, from when each was due. */
  readonly latenciesMs: number[];
  readonly shed: number;
  readonly failures: Error[];
  /** The sending takes longer than was asked if this process cannot keep up. */
  readonly sendingSeconds: number;
  /** From the last call to the last reply. */
  readonly clearingSeconds: number;
}

/** Without a limit, a sender that has fallen behind would never stop to read its replies. */
const MOST_AT_ONCE = 100;

/** An open loop: calls go out at a fixed rate, whatever has become of the earlier ones. */
export async function flood(
  call: (index: number) => Promise<void>,
  perSecond: number,
  seconds: number,
): Promise<Flood> {
  const outcomes = { latenciesMs: [] as number[], shed: 0, failures: [] as Error[] };
  const calls: Promise<unknown>[] = [];
  const total = Math.ceil(perSecond * seconds);
  const start = performance.now();
  const dueAt = (index: number) => start + (index * 1000) / perSecond;
  while (calls.length < total) {
    const end = Math.min(total, calls.length + MOST_AT_ONCE);
    for (let index = calls.length; index < end && dueAt(index) <= performance.now(); index++) {
      const settled = call(index).then(
        () => outcomes.latenciesMs.push(performance.now() - dueAt(index)),
        (error: Error) => (isShed(error) ? outcomes.shed++ : outcomes.failures.push(error)),
      );
      calls.push(settled);
    }
    await sleep(1);
  }
  const end = performance.now();
  await Promise.all(calls);
  const clearingSeconds = (performance.now() - end) / 1000;
  return { ...outcomes, sent: total, sendingSeconds: (end - start) / 1000, clearingSeconds };
}

function isShed(error: Error): boolean {
  return hasCode(error, "RESOURCE_EXHAUSTED") || error.message.includes("answered 429");
}
