import type { ServerDuplexStream } from "@grpc/grpc-js";
import { Deadline } from "../core/deadline.ts";
import { LIMITS } from "../core/limits.ts";
import type { RequestQueue } from "../core/request-queue.ts";
import { toGrpcStatus } from "./grpc-errors.ts";
import type { Calls } from "./methods.ts";
import { type Frame, Outbox } from "./outbox.ts";
import { TagTable } from "./tag-table.ts";

interface TaggedCall {
  readonly tag: number;
  readonly cancel: boolean | null;
  readonly timeoutMs?: number;
}

export type ServingStream<Call> = ServerDuplexStream<Calls<Call>, Uint8Array>;

/**
 * The serving end of a multiplexed stream. Calls run side by side, and each is cancelled with its tag or
 * with the stream. `answer` returns a call's replies, errors included, and never rejects. It is told the call's share
 * of its message's bytes, to queue it by. Once the queue drains, the stream ends with its last answer.
 */
export function serveCalls<Call extends TaggedCall>(
  stream: ServingStream<Call>,
  queue: RequestQueue,
  answer: (call: Call, deadline: Deadline, bytes: number) => Promise<Frame[]> | undefined,
): void {
  const running = new TagTable<Deadline>();
  let unanswered = 0;
  let callerIsDone = false;
  const outbox = new Outbox((message) => {
    // A caller that does not read its replies gets no more work done.
    if (stream.writable && !stream.write(message)) stream.pause();
  });

  function endIfDone(): void {
    if (unanswered > 0 || !(callerIsDone || queue.isDraining) || !stream.writable) return;
    outbox.flush();
    if (callerIsDone) stream.end();
    else stream.emit("error", toGrpcStatus(queue.stopping));
  }

  function start(call: Call, bytes: number): void {
    const deadline = new Deadline(call.timeoutMs || LIMITS.timeoutMs);
    const replies = answer(call, deadline, bytes);
    if (!replies) return;
    running.set(call.tag, deadline);
    unanswered++;
    void replies.then((frames) => {
      running.take(call.tag);
      unanswered--;
      for (const frame of frames) outbox.send(frame);
      endIfDone();
    });
  }

  stream.on("data", ({ calls, bytes }: Calls<Call>) => {
    const share = Math.ceil(bytes / calls.length);
    for (const call of calls) {
      if (call.cancel) running.get(call.tag)?.cancel();
      else start(call, share);
    }
  });
  stream.on("close", queue.onDrain(endIfDone));
  stream.on("drain", () => stream.resume());
  stream.on("end", () => {
    callerIsDone = true;
    endIfDone();
  });
  stream.on("cancelled", () => {
    for (const [, deadline] of running.entries()) deadline.cancel();
  });
}
