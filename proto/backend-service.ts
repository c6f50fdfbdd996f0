import protobuf from "protobufjs/minimal.js";
import { concord } from "#wire";
import { defineMethod, defineStream } from "./methods.ts";
import type { Frame } from "./outbox.ts";

/** Raise it with any change to the backend protocol or to what its calls mean. */
export const PROTOCOL_VERSION = 6;

export const FOLDER_HEADER = "concord-folder";

// Each level of a query's brackets may take eight levels of messages, and the default allows 100 in all.
protobuf.util.recursionLimit = 400;
protobuf.Reader.recursionLimit = 400;
// Most messages fit, so they are never copied into a larger buffer.
protobuf.Writer.initialBufferSize = 1024;

export const wire = concord.backend.v1;
export type Call = concord.backend.v1.Call;
export type PlainCall = concord.backend.v1.Call.$Properties;
export type Reply = concord.backend.v1.Reply;
export type PlainReply = concord.backend.v1.Reply.$Properties;

export interface Identity {
  readonly folderId: string;
  readonly partition: number;
  readonly partitionCount: number;
  /** Each partition's folder id. Empty until the backend has joined a cluster. */
  readonly members: string[];
}

const SERVICE = "/concord.backend.v1.Backend";

export const BACKEND_METHODS = {
  describe: defineMethod(`${SERVICE}/Describe`, wire.DescribeRequest, wire.DescribeResponse),
  join: defineMethod(`${SERVICE}/Join`, wire.JoinRequest, wire.JoinResponse),
  exchange: defineStream(`${SERVICE}/Exchange`, wire.ExchangeRequest, wire.ExchangeResponse),
};

/** `rest` is more of the same call, already encoded. */
export function callFrame(call: PlainCall, rest?: Uint8Array): Frame {
  return (writer) => {
    wire.Call.encode(call, writer);
    if (rest) writer.raw(rest);
  };
}

let lastRead: { readonly body: object; readonly bytes: Uint8Array } | undefined;

/** A round sends one request to each partition in turn, so it is encoded only for the first. */
export function encodeRead(name: string, body: object): Uint8Array {
  if (lastRead?.body !== body) lastRead = { body, bytes: wire.Call.encode({ [name]: body }).finish(true) };
  return lastRead.bytes;
}

export function replyFrame(reply: PlainReply): Frame {
  return (writer) => wire.Reply.encode(reply, writer);
}
