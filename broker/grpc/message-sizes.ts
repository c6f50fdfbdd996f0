import type { Readable } from "node:stream";
import type { ServerInterceptingCallInterface } from "@grpc/grpc-js";

/** A gRPC message starts with a byte that says whether it is compressed, and four of length. */
const PREFIX_BYTES = 5;

/** Each returns whether to go on watching. */
export interface MessageWatcher {
  onLength(bytes: number): boolean;
  /** It has all arrived, and grpc-js has not yet seen the end of it. */
  onWhole(bytes: number, isCompressed: boolean): boolean;
}

/**
 * Tells of each message of a call as it arrives. grpc-js shows an interceptor only decoded messages, so this looks at
 * the HTTP/2 stream under the call. That is a private member, which is why package.json admits only patch releases.
 */
export function watchMessageSizes(call: ServerInterceptingCallInterface, watcher: MessageWatcher): void {
  const { stream } = call as unknown as { stream: Readable };
  const prefix = Buffer.allocUnsafe(PREFIX_BYTES);
  let filled = 0;
  /** Where the message under way ends, or its prefix goes on, counted from the start of the next chunk. */
  let at = 0;
  stream.prependListener("data", function watch(chunk: Buffer) {
    for (let goesOn = true; filled === PREFIX_BYTES ? at <= chunk.length : at < chunk.length;) {
      if (filled === PREFIX_BYTES) {
        filled = 0;
        goesOn = watcher.onWhole(prefix.readUInt32BE(1), prefix[0] !== 0);
      } else {
        prefix[filled++] = chunk[at++];
        if (filled < PREFIX_BYTES) continue;
        at += prefix.readUInt32BE(1);
        goesOn = watcher.onLength(prefix.readUInt32BE(1));
      }
      if (!goesOn) return void stream.off("data", watch);
    }
    at -= chunk.length;
  });
}
