import { setTimeout as sleep } from "node:timers/promises";
import type { Server } from "@grpc/grpc-js";
import type { Log } from "../core/log.ts";
import type { RequestQueue } from "../core/request-queue.ts";
import { stopAccepting } from "./channels.ts";

/** Refuses new calls, and waits at most `limitMs` for the rest to be answered. The server is still to be shut down. */
export async function drain(server: Server, queue: RequestQueue, limitMs: number, log: Log): Promise<void> {
  if (limitMs === 0) return;
  const timer = new AbortController();
  const warning = setTimeout(() => {
    const calls = Object.values(queue.held).reduce((sum, held) => sum + held.calls, 0);
    if (calls > 0) log.warn({ calls }, `cutting off the calls that did not end within ${limitMs} ms`);
  }, limitMs);
  // Callers are sent away first, so that one whose stream ends does not open the next on the same connection.
  const finished = Promise.all([stopAccepting(server, limitMs), queue.drain()]);
  await Promise.race([finished, sleep(limitMs, undefined, timer)]);
  clearTimeout(warning);
  timer.abort();
}
