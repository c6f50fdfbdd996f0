import protobuf, { type Writer } from "protobufjs/minimal.js";
import { LIMITS } from "../core/limits.ts";

/** Messages are filled up to this size, well under the 4 MiB that gRPC clients accept by default. */
export const MESSAGE_BYTES = 1024 * 1024;
/** Every message of a multiplexed stream is a list of frames in field 1. */
const FRAMES_TAG = 10;

/** Writes the fields of one call or reply. */
export type Frame = (writer: Writer) => void;

/**
 * Sends what was queued in one turn of the event loop as one gRPC message, since a message costs far more than a
 * call inside it. Frames are encoded straight into that message.
 */
export class Outbox {
  #writer: Writer | undefined;
  #frames = 0;
  #scheduled = false;

  constructor(private readonly write: (message: Uint8Array) => void) {}

  send(frame: Frame): void {
    this.sendWithNext(frame);
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.flush();
    });
  }

  /** Queues a frame that is not worth a message of its own. */
  sendWithNext(frame: Frame): void {
    if (this.#frames === LIMITS.streamCalls) this.flush();
    this.#frames++;
    this.#writer ??= protobuf.Writer.create();
    const writer = this.#writer;
    const start = writer.pos;
    try {
      frame(writer.uint32(FRAMES_TAG).fork());
    } catch (error) {
      this.#sendUpTo(start);
      throw error;
    }
    if (writer.ldelim().pos <= MESSAGE_BYTES) return;
    this.#sendUpTo(start);
    this.write(writer.buf.subarray(start, writer.pos));
  }

  flush(): void {
    this.#sendUpTo(this.#writer?.pos ?? 0);
  }

  #sendUpTo(end: number): void {
    const writer = this.#writer;
    this.#writer = undefined;
    this.#frames = 0;
    if (writer && end > 0) this.write(writer.buf.subarray(0, end));
  }
}
