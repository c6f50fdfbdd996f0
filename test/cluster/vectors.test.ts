import { expect, onTestFinished, test, vi } from "vitest";
import { RowCache } from "../../backend/vectors/row-cache.ts";
import { Deadline } from "../../core/deadline.ts";
import { ConcordError } from "../../core/errors.ts";
import { createCollection, numbered } from "../support/documents.ts";
import { answerTo, expectAnswer, expectFailure } from "../support/expectations.ts";
import { randomVector } from "../support/generators/vectors.ts";
import { Interceptor, localCluster } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";

const DEFINITION = { fields: { body: { type: "text" }, v: { type: "vector", dimensions: 8 } } };
const ROW_BYTES = 32;
const documents = (count: number, first = 0) =>
  numbered(count, (id) => ({ body: `cocoa ${"x ".repeat(id % 7)}`, v: randomVector(8, id) }), first);
const vector = { field: "v", values: randomVector(8, 1e6) };

function controlClock() {
  const clock = { now: performance.now(), step: 0 };
  const spy = vi.spyOn(performance, "now").mockImplementation(() => (clock.now += clock.step));
  onTestFinished(() => spy.mockRestore());
  return clock;
}

test("with allowPartial, the fused ranking is exact for the partitions that are up", async () => {
  const interceptor = new Interceptor();
  const cluster = await localCluster({ partitions: 3, wrap: interceptor.wrap });
  const collection = await createCollection(cluster.broker, DEFINITION, documents(60));
  interceptor.handle = async (call) => {
    if (call.partition === 1 && call.args[0]?.nearest) throw new ConcordError("UNAVAILABLE", "gone");
    return call.proceed();
  };
  const oracle = new Oracle(
    DEFINITION,
    documents(60).filter(({ id }) => id % 3 !== 1),
  );
  for (const search of [{ vector }, { vector, text: "x", fusion: { window: 8 }, count: true }]) {
    await expectFailure(collection.search(search), "UNAVAILABLE", "partition 1");
    const { missingPartitions, ...answer } = await answerTo(collection, { ...search, allowPartial: true });
    expectAnswer(answer, oracle.search(search), search);
    expect(missingPartitions).toEqual([1]);
  }
  const fromTheLost = { vector: { field: "v", id: 1 }, allowPartial: true };
  await expectFailure(collection.search(fromTheLost), "UNAVAILABLE", 'holds the document "1"');
});

test("a partition is sent the fused scores of its own documents only", async () => {
  const interceptor = new Interceptor();
  const cluster = await localCluster({ partitions: 3, wrap: interceptor.wrap });
  const collection = await createCollection(cluster.broker, DEFINITION, documents(5));
  const sent = [];
  interceptor.handle = (call) => {
    if (call.args[0]?.given) sent[call.partition] = call.args[0].query.ids.toSorted();
    return call.proceed();
  };
  await collection.search({ vector, text: "cocoa" });
  expect(sent).toEqual([["0", "3"], ["1", "4"], ["2"]]);
});

test("a scan pauses between blocks, and stops there once its deadline is over", async () => {
  const interceptor = new Interceptor();
  const cluster = await localCluster({ partitions: 1, wrap: interceptor.wrap });
  const collection = await createCollection(cluster.broker, DEFINITION, documents(8 * 1024));
  await cluster.compact();
  const scanning = vi.spyOn(RowCache.prototype, "hold");
  onTestFinished(() => scanning.mockRestore());
  const deadline = new Deadline(1e9);
  deadline.throwIfOver = () => {
    if (scanning.mock.calls.length > 0) throw new ConcordError("DEADLINE_EXCEEDED", "too late");
  };
  interceptor.handle = (call) => (call.name === "collect" ? call.proceed(call.args[0], deadline) : call.proceed());
  controlClock().step = 4;
  await expectFailure(collection.search({ vector }), "DEADLINE_EXCEEDED");
  expect(scanning).toHaveBeenCalledTimes(1);
});

test("quantized vectors give their memory back when their segments go", async () => {
  const holding = vi.spyOn(RowCache.prototype, "hold");
  onTestFinished(() => holding.mockRestore());
  const heldBytes = () =>
    [...new Set(holding.mock.results.map(({ value }) => value.bytes.buffer))].reduce(
      (sum, { byteLength }) => sum + byteLength,
      0,
    );
  const cluster = await localCluster({ partitions: 1 });
  const collection = await createCollection(cluster.broker, DEFINITION);
  for (const first of [0, 100]) {
    await collection.write(documents(100, first));
    await collection.search({ vector });
  }
  expect(heldBytes()).toBe(200 * ROW_BYTES);
  await collection.delete(7);
  await cluster.compact();
  expect(heldBytes()).toBe(0);
  await collection.search({ vector });
  expect(heldBytes()).toBe(199 * ROW_BYTES);
  await cluster.broker.deleteCollection(collection.name);
  expect(heldBytes()).toBe(0);
});

test("rows that fit the budget keep their place through repeated scans, until they lie idle", () => {
  const clock = controlClock();
  const cache = new RowCache(250);
  const columns = [{}, {}, {}];
  const scan = (some: object[]) => some.map((column) => cache.hold(column, 100, 1) !== undefined);
  for (let pass = 0; pass < 2; pass++) expect(scan(columns)).toEqual([true, true, false]);
  clock.now += 61_000;
  expect(scan(columns.toReversed())).toEqual([true, true, false]);
});
