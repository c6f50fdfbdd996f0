import type { SearchResponse } from "../../core/api.ts";
import { invalid, toPlainError } from "../../core/errors.ts";
import { type PlainSearchReply, type SearchCall, wire } from "../../proto/broker-service.ts";
import { searchRequestFromWire } from "../../proto/mapping/requests.ts";
import { searchResponseToWire } from "../../proto/mapping/responses.ts";
import { type Frame, MESSAGE_BYTES } from "../../proto/outbox.ts";
import { type ServingStream, serveCalls } from "../../proto/serving-stream.ts";
import { SUCCESS, Visit } from "../serving/gate.ts";
import { operationNamed } from "../serving/operations.ts";
import type { Serving } from "../serving/serving.ts";

const SEARCH = operationNamed("search");

export function serveSearchStream({ broker, gate }: Serving, stream: ServingStream<SearchCall>): void {
  serveCalls<SearchCall>(stream, gate.queue, async ({ tag, search }, deadline, bytes) => {
    const visit = new Visit(gate, SEARCH);
    try {
      const refusal = visit.admit(bytes);
      if (refusal) throw refusal;
      if (!search) throw invalid("the call has no search");
      const frames = encodeAnswer(tag, await broker.search(search.collection, searchRequestFromWire(search), deadline));
      visit.end(SUCCESS);
      return frames;
    } catch (thrown) {
      const error = toPlainError(thrown);
      visit.end(error);
      return [replyFrame({ tag, error })];
    }
  });
}

function replyFrame(reply: PlainSearchReply): Frame {
  return (writer) => wire.SearchReply.encode(reply, writer);
}

function encodeAnswer(tag: number, answer: SearchResponse<string>): Frame[] {
  const response = searchResponseToWire(answer);
  const whole = wire.SearchReply.encode({ tag, response }).finish(true);
  if (whole.length <= MESSAGE_BYTES) return [(writer) => writer.raw(whole)];
  const bytes = wire.SearchResponse.encode(response).finish();
  const frames: Frame[] = [];
  for (let start = 0; start < bytes.length; start += MESSAGE_BYTES) {
    const end = start + MESSAGE_BYTES;
    frames.push(replyFrame({ tag, fragment: bytes.subarray(start, end), more: end < bytes.length }));
  }
  return frames;
}
