import type { Readable } from "node:stream";
import type { ServerInterceptingCallInterface } from "@grpc/grpc-js";

/** A gRPC message starts with a byte that says whether it is compressed, and four of length. */
const PREFIX_BYTES = 5;

/**
 * Tells of each message of a call as soon as its length has arrived, for as long as `onMessage` returns true.
 * grpc-js shows an interceptor only whole messages, so this looks at the HTTP/2 stream under the call. That is a
 * private member, which is why package.json admits only patch releases.
 */
export function watchMessageSizes(
  call: ServerInterceptingCallInterface,
  onMessage: (bytes: number, isCompressed: boolean) => boolean,
): void {
  const { stream } = call as unknown as { stream: Readable };
  const prefix = Buffer.allocUnsafe(PREFIX_BYTES);
  let filled = 0;
  /** Where the rest of the next prefix lies, counted from the start of the next chunk. */
  let at = 0;
  stream.prependListener("data", function watch(chunk: Buffer) {
    while (at < chunk.length) {
      prefix[filled++] = chunk[at++];
      if (filled < PREFIX_BYTES) continue;
      const bytes = prefix.readUInt32BE(1);
      if (!onMessage(bytes, prefix[0] !== 0)) return void stream.off("data", watch);
      filled = 0;
      at += bytes;
    }
    at -= chunk.length;
  });
}
