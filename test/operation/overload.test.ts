import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { connect as connectHttp2 } from "node:http2";
import { connect as connectTcp } from "node:net";
import { PassThrough } from "node:stream";
import { Client, credentials } from "@grpc/grpc-js";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { watchMessageSizes } from "../../broker/grpc/message-sizes.ts";
import { roomToInflate } from "../../broker/grpc/request-sizes.ts";
import { SearchTurns } from "../../broker/serving/search-turns.ts";
import { bulkLoad } from "../../client/bulk-loader.ts";
import { Deadline } from "../../core/deadline.ts";
import { LIMITS } from "../../core/limits.ts";
import { RequestQueue } from "../../core/request-queue.ts";
import { BROKER_METHODS, wire } from "../../proto/broker-service.ts";
import { callUnary, openStream } from "../../proto/methods.ts";
import { jsonLines, numbered } from "../support/documents.ts";
import { expectFailure } from "../support/expectations.ts";
import { runs } from "../support/generators/runs.ts";
import { http } from "../support/http-service.ts";
import { afterTest } from "../support/scratch.ts";
import { clusterWith, holdCalls } from "./guarded-cluster.ts";

const MIB = 1024 * 1024;
const SEARCH = { query: "cocoa", cache: false, timeoutMs: 100_000 };
const HELD_SEARCHES = 'queue_calls{kind="searches"}';

/** One search by each route. Each gives its code. */
function searchers({ news, path, httpAddress, channelWith }) {
  const channel = channelWith();
  const codeOf = (call) =>
    call.then(
      () => "OK",
      (error) => error.code,
    );
  return [
    () => codeOf(news.search(SEARCH)),
    () =>
      codeOf(callUnary(channel, BROKER_METHODS.search, { collection: news.name, ...SEARCH }, new Deadline(100_000))),
    async () => {
      const { text } = await http(httpAddress, "POST", `${path}/search`, { body: JSON.stringify(SEARCH) });
      return JSON.parse(text).error?.code ?? "OK";
    },
  ];
}

test("the stream, unary gRPC and HTTP share one bound, which sheds ten times its size and then recovers", async () => {
  const cluster = await clusterWith({ queueCalls: 6, parallelSearches: 2 });
  const routes = searchers(cluster);
  const send = (each: number) => routes.flatMap((search) => Array.from({ length: each }, search));
  const held = holdCalls();
  const admitted = send(2);
  await expect.poll(() => cluster.metric("searches_waiting")).toBe(4);

  expect(await Promise.all(send(20))).toEqual(Array(60).fill("RESOURCE_EXHAUSTED"));
  const shed = await http(cluster.httpAddress, "POST", `${cluster.path}/search`, { body: "{}" });
  expect([shed.status, shed.headers["retry-after"]]).toEqual([429, "1"]);
  expect([held.count, await cluster.metric(HELD_SEARCHES)]).toEqual([2, 6]);
  // Nothing else is starved.
  expect((await http(cluster.httpAddress, "GET", "/healthz")).status).toBe(200);
  const write = cluster.news.write([{ id: 2 }]);
  await expect.poll(() => held.count).toBe(3);

  held.release();
  await write;
  expect(await Promise.all(admitted)).toEqual(Array(6).fill("OK"));
  await expect.poll(() => cluster.metric(HELD_SEARCHES)).toBe(0);
  expect(await Promise.all(send(2))).toEqual(Array(6).fill("OK"));
  expect(await cluster.metric('calls_total{operation="search",code="RESOURCE_EXHAUSTED"}')).toBe(61);
  expect(cluster.logged.filter(({ message }) => message.startsWith("shedding"))[0]).toMatchObject({ level: "warn" });
});

test("a waiting search is shed at half of its time, and one that is cancelled gives up its place", async () => {
  const { news, metric } = await clusterWith({ parallelSearches: 1 });
  const held = holdCalls();
  const running = news.search(SEARCH);
  await expectFailure(news.search({ timeoutMs: 50 }), "RESOURCE_EXHAUSTED", "overloaded");
  const caller = new Deadline(100_000);
  const cancelled = expectFailure(news.search(SEARCH, caller), "CANCELLED");
  await expect.poll(() => metric("searches_waiting")).toBe(1);
  caller.cancel();
  await expect.poll(() => metric(HELD_SEARCHES)).toBe(1);
  held.release();
  await Promise.all([running, cancelled]);
  expect(await news.ids("cocoa")).toEqual(["1"]);
});

test("searches take their turns in order, until the wait grows long", async () => {
  vi.useFakeTimers();
  afterTest(() => vi.useRealTimers());
  const turns = new SearchTurns(1, new Error("shed"));
  const started = [];
  for (const name of "abcde") turns.take(new Deadline(10_000))?.then(() => started.push(name));
  for (const pauseMs of [0, 400, 200, 0]) {
    await vi.advanceTimersByTimeAsync(pauseMs);
    turns.giveBack();
  }
  await vi.runAllTimersAsync();
  expect(started.join("")).toBe("bced");
});

test("bytes count from when they are announced, and a large body is shed before it is sent", async () => {
  const { path, httpAddress, grpcAddress, metric } = await clusterWith({ queueBytes: 8 * MIB });
  const heldBytes = () => metric('queue_bytes{kind="changes"}');
  const session = connectHttp2(`http://${grpcAddress}`);
  afterTest(() => session.destroy());
  function announce(bytes?: number) {
    const sent = request(`http://${httpAddress}${path}/documents`, {
      method: "POST",
      headers: { "content-type": "application/x-ndjson", ...(bytes && { "content-length": bytes }) },
    });
    afterTest(() => sent.destroy());
    sent.on("error", () => {}).write("{");
    return sent;
  }
  function announceOverGrpc(bytes: number, isCompressed = false) {
    const headers = { ":method": "POST", ":path": BROKER_METHODS.writeDocuments.path };
    const stream = session.request({ ...headers, "content-type": "application/grpc" }).on("error", () => {});
    const prefix = Buffer.from([Number(isCompressed), 0, 0, 0, 0]);
    prefix.writeUInt32BE(bytes, 1);
    stream.write(prefix);
    return stream;
  }

  const first = [announce(5 * MIB), announceOverGrpc(4 * MIB)];
  await expect.poll(heldBytes).toBe(9 * MIB);
  expect((await once(announce(60 * MIB), "response"))[0].statusCode).toBe(429);
  expect((await once(announceOverGrpc(60 * MIB), "response"))[0]["grpc-status"]).toBe("8");
  for (const sent of first) sent.destroy();
  await expect.poll(heldBytes).toBe(0);

  // What has no known length counts as it arrives, and is shed once the others have taken all the room.
  const chunked = announce();
  announceOverGrpc(1000, true);
  await expect.poll(heldBytes).toBe(1001);
  announce(8 * MIB);
  await expect.poll(heldBytes).toBe(1001 + 8 * MIB);
  chunked.write('"id":2}');
  expect((await once(chunked, "response"))[0].statusCode).toBe(429);
  await expect.poll(heldBytes).toBe(1000 + 8 * MIB);
});

test("a chunked or a compressed write counts as what it is, and sheds no other", async () => {
  const { news, path, httpAddress, grpcAddress, metric } = await clusterWith();
  const held = holdCalls();
  const document = (id: number) => ({ id, body: randomBytes(100_000).toString("hex") });
  const chunked = request(`http://${httpAddress}${path}/documents`, { method: "POST" });
  chunked.write(jsonLines([document(2)]));
  const responding = once(chunked.end(), "response");
  const gzipping = new Client(grpcAddress, credentials.createInsecure(), { "grpc.default_compression_algorithm": 2 });
  afterTest(() => gzipping.close());
  const batch = (id: number) => ({ collection: news.name, jsonLines: jsonLines([document(id)]) });
  const compressed = [3, 4, 5].map((id) =>
    callUnary(gzipping, BROKER_METHODS.writeDocuments, batch(id), new Deadline(100_000)),
  );
  const kilobytes = async () => Math.round((await metric('queue_bytes{kind="changes"}')) / 1000);
  await expect.poll(kilobytes).toBe(800);
  held.release();
  await Promise.all([...compressed, responding]);
  expect(await news.total()).toBe(5);
});

test("the default queue lets four large messages be inflated at once, and no more", () => {
  const queue = new RequestQueue("broker");
  const refusals = Array.from({ length: 5 }, () => queue.enter("changes", roomToInflate(100_000))?.code);
  expect(refusals).toEqual([undefined, undefined, undefined, undefined, "RESOURCE_EXHAUSTED"]);
});

test("a gRPC request that arrives after its deadline starts no timer", async () => {
  const { grpcAddress } = await clusterWith();
  const session = connectHttp2(`http://${grpcAddress}`);
  const timers = vi.spyOn(globalThis, "setTimeout");
  afterTest(() => session.destroy(timers.mockRestore()));
  const headers = { ":method": "POST", ":path": BROKER_METHODS.search.path, "content-type": "application/grpc" };
  const stream = session.request({ ...headers, "grpc-timeout": "50m" });
  expect((await once(stream, "response"))[0]["grpc-status"]).toBe("4");
  await once(stream.end(Buffer.from([0, 0, 0, 0, 9])).resume(), "close");
  await new Promise((resolve) => session.ping(resolve));
  expect(timers.mock.calls.map(([, delayMs]) => delayMs)).not.toContain(LIMITS.sendingMs);
});

test("a gRPC caller that stalls loses its place", async () => {
  const { grpcAddress, metric } = await clusterWith();
  const session = connectHttp2(`http://${grpcAddress}`);
  const timers = vi.spyOn(globalThis, "setTimeout");
  afterTest(() => session.destroy(timers.mockRestore()));
  const headers = { ":method": "POST", ":path": BROKER_METHODS.search.path, "content-type": "application/grpc" };
  // One stops within its message, and one never says that it has no other.
  const replies = [9, 0].map((length) => {
    const stream = session.request(headers);
    stream.write(Buffer.from([0, 0, 0, 0, length]));
    return once(stream, "response");
  });
  await expect.poll(() => metric(HELD_SEARCHES)).toBe(2);
  for (const [expire, delayMs, ...args] of timers.mock.calls) if (delayMs === LIMITS.sendingMs) expire(...args);
  expect((await Promise.all(replies)).map(([reply]) => reply["grpc-status"])).toEqual(["4", "4"]);
  expect(await metric(HELD_SEARCHES)).toBe(0);
});

test("a stream's message with too many calls is refused, and the client sends none", async () => {
  const { news, channelWith } = await clusterWith({ queueCalls: 10 });
  const stream = openStream(channelWith(), BROKER_METHODS.searchStream);
  stream.write(wire.SearchStreamRequest.encode({ calls: Array(LIMITS.streamCalls + 1).fill({}) }).finish());
  expect((await once(stream, "error"))[0]).toMatchObject({ code: 3, details: "a message has more than 4096 calls" });

  const outcomes = await Promise.allSettled(Array.from({ length: LIMITS.streamCalls + 1 }, () => news.search(SEARCH)));
  expect(new Set(outcomes.map(({ reason }) => reason?.code))).toEqual(new Set([undefined, "RESOURCE_EXHAUSTED"]));
});

test("pipelined requests give up their places when their connection is lost", async () => {
  const { path, httpAddress, metric } = await clusterWith();
  holdCalls();
  const socket = connectTcp(Number(httpAddress.split(":")[1]), "127.0.0.1");
  socket.write(`GET ${path}/documents/1 HTTP/1.1\r\nHost: localhost\r\n\r\n`.repeat(20));
  await expect.poll(() => metric(HELD_SEARCHES)).toBe(20);
  socket.destroy();
  await expect.poll(() => metric(HELD_SEARCHES)).toBe(0);
});

test("a backend has a bound of its own", async () => {
  const { news } = await clusterWith({}, { queueCalls: 2 });
  const held = holdCalls();
  const admitted = [news.search(SEARCH), news.search(SEARCH)];
  await expect.poll(() => held.count).toBe(2);
  await expectFailure(news.search(SEARCH), "RESOURCE_EXHAUSTED", "partition 0", "backend is overloaded");
  held.release();
  await Promise.all(admitted);
  expect(await news.ids("cocoa")).toEqual(["1"]);
});

test("a bulk load that is shed backs off, and loses nothing", async () => {
  const { news } = await clusterWith({ queueCalls: 1 });
  const held = holdCalls();
  const codes = new Set();
  const onRetry = ({ code }) => {
    codes.add(code);
    held.release();
  };
  const rows = numbered(8, () => ({}), 2).map((document) => ({ json: jsonLines([document]) }));
  const { written } = await bulkLoad(news.service, news.name, [rows], { batchBytes: 1, onRetry });
  expect([written, await news.total(), [...codes]]).toEqual([8, 9, ["RESOURCE_EXHAUSTED"]]);
});

test("messages' sizes are found however the stream is cut", async () => {
  const sizes = fc.array(fc.nat(300));
  const property = fc.property(
    sizes,
    fc.iterator(fc.integer({ min: 1, max: 400 }), { minLength: Infinity }),
    (sent, cuts) => {
      const framed = sent.map((size) => Buffer.from([0, 0, 0, size >> 8, size & 255, ...Array(size).fill(1)]));
      const [stream, seen] = [new PassThrough(), []];
      watchMessageSizes(
        { stream },
        { onLength: (bytes) => seen.push(bytes) > 0, onWhole: () => seen.push("whole") > 0 },
      );
      const all = Buffer.concat(framed);
      const ends = framed.map((_, at) => Buffer.concat(framed.slice(0, at + 1)).length);
      for (let end = 0; end < all.length;) {
        const start = end;
        end += cuts.next().value;
        stream.emit("data", all.subarray(start, end));
        expect(seen.filter((it) => it === "whole")).toHaveLength(ends.filter((it) => it <= end).length);
      }
      expect(seen).toEqual(sent.flatMap((size) => [size, "whole"]));
    },
  );
  await fc.assert(property, runs(100));
});
