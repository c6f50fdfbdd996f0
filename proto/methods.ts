import { type Client, type ClientDuplexStream, Metadata, type MethodDefinition } from "@grpc/grpc-js";
import type { Writer } from "protobufjs/minimal.js";
import type { Deadline } from "../core/deadline.ts";
import { asBuffer } from "../core/json-lines.ts";
import { fromGrpcError } from "./grpc-errors.ts";

/** A generated message class: it encodes plain objects and decodes into instances. */
export interface Codec<Plain, Decoded> {
  encode(message: Plain): Writer;
  decode(bytes: Uint8Array): Decoded;
}

export interface Method<Request, DecodedRequest, Response, DecodedResponse>
  extends Omit<MethodDefinition<Request, Response>, "requestDeserialize" | "responseDeserialize"> {
  requestDeserialize(bytes: Buffer): DecodedRequest;
  responseDeserialize(bytes: Buffer): DecodedResponse;
}

export function defineMethod<Request, DecodedRequest, Response, DecodedResponse>(
  path: string,
  request: Codec<Request, DecodedRequest>,
  response: Codec<Response, DecodedResponse>,
  responseStream = false,
): Method<Request, DecodedRequest, Response, DecodedResponse> {
  return {
    path,
    requestStream: false,
    responseStream,
    requestSerialize: (message) => asBuffer(request.encode(message).finish()),
    requestDeserialize: (bytes) => request.decode(bytes),
    responseSerialize: (message) => asBuffer(response.encode(message).finish()),
    responseDeserialize: (bytes) => response.decode(bytes),
  };
}

/** One message of a multiplexed stream, with its size on the wire. */
export interface Calls<Call> {
  readonly calls: Call[];
  readonly bytes: number;
}

/** A multiplexed stream. Both ends write bytes, because an `Outbox` has already encoded what they send. */
export function defineStream<Call, DecodedResponse>(
  path: string,
  request: Codec<never, { calls: Call[] }>,
  response: Codec<never, DecodedResponse>,
): Method<Uint8Array, Calls<Call>, Uint8Array, DecodedResponse> {
  return {
    ...defineMethod(path, request, response, true),
    requestStream: true,
    requestSerialize: asBuffer,
    requestDeserialize: (bytes) => ({ calls: request.decode(bytes).calls, bytes: bytes.length }),
    responseSerialize: asBuffer,
  };
}

export function callUnary<Request, Response>(
  client: Client,
  method: Method<Request, unknown, never, Response>,
  request: Request,
  deadline: Deadline,
): Promise<Response> {
  return new Promise((resolve, reject) => {
    const call = client.makeUnaryRequest(
      method.path,
      method.requestSerialize,
      method.responseDeserialize,
      request,
      { deadline: Date.now() + deadline.remainingMs },
      (error, response) => (error ? reject(fromGrpcError(error)) : resolve(response as Response)),
    );
    deadline.onCancel(() => call.cancel());
  });
}

export function openStream<Response>(
  client: Client,
  method: Method<Uint8Array, unknown, Uint8Array, Response>,
  metadata = new Metadata(),
): ClientDuplexStream<Uint8Array, Response> {
  return client.makeBidiStreamRequest(method.path, method.requestSerialize, method.responseDeserialize, metadata);
}
