import { expect, test } from "vitest";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { expectExact } from "../support/expectations.ts";
import { STORIES } from "../support/generators/stories.ts";
import { Interceptor, localCluster } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";

const documents = numbered(9, (id) => ({ body: `cocoa ${"bean ".repeat(id)}` }));

test("a repeated search does no scoring again, unless it sets cache to false", async () => {
  const interceptor = new Interceptor();
  const { broker } = await localCluster({ partitions: 3, wrap: interceptor.wrap });
  const news = await createCollection(broker, BODY_ONLY, documents);
  const first = await news.search({ query: "cocoa" });

  let collected = 0;
  interceptor.handle = (call) => {
    if (call.name === "collect") collected++;
    return call.proceed();
  };
  expect([await news.search({ query: "cocoa" }), collected]).toEqual([first, 0]);
  expect([await news.search({ query: "cocoa", cache: false }), collected]).toEqual([first, 3]);
});

test.each([true, false])(
  "with cache %s, another broker's write that matches nothing still moves scores",
  async (cache) => {
    const cluster = await localCluster({ partitions: 3 });
    const news = await createCollection(cluster.broker, BODY_ONLY, documents);
    const other = news.through(await cluster.newBroker());
    const live = [...documents];
    for (const document of numbered(4, () => ({ body: "tea" }), 100)) {
      await expectExact(news, new Oracle(BODY_ONLY, live), { text: "cocoa", cache });
      await other.write([document]);
      live.push(document);
    }
  },
);

test("another broker's write to a partition that had no match is found", async () => {
  const cluster = await localCluster({ partitions: 3 });
  const news = await createCollection(cluster.broker, STORIES, [{ id: 0, body: "cocoa", places: "uk" }]);
  const requests = [{ query: "cocoa" }, { query: "cocoa", filter: "places:uk" }, { filter: "places:uk" }];
  for (const request of [...requests, ...requests]) expect(await news.ids(request)).toEqual(["0"]);

  await news.through(await cluster.newBroker()).write([{ id: 1, body: "cocoa", places: "uk" }]);
  for (const request of requests) expect(await news.ids(request)).toEqual(["0", "1"]);
});

test("another broker's write to a partition that cached metadata says to skip is found", async () => {
  const cluster = await localCluster({ partitions: 3 });
  const documents = [10, 1, 1].map((price, id) => ({ id, body: "cocoa", price }));
  const news = await createCollection(cluster.broker, STORIES, documents);
  const request = { query: "cocoa", filter: "price:>5", explain: true };
  await news.search(request);
  const { strategies } = (await news.search(request)).explain;
  expect(strategies).toEqual(expect.arrayContaining(["cached-statistics", "skip-false-partition"]));

  await news.through(cluster.newBroker()).write([{ id: 1, body: "cocoa", price: 10 }]);
  expect(await news.ids(request)).toEqual(["0", "1"]);
});

test("neither a restart nor a collection made again brings back a version that a cache knows", async () => {
  const cluster = await localCluster({ partitions: 1 });
  const writer = await createCollection(cluster.broker, BODY_ONLY, [{ id: 1, body: "cocoa" }]);
  const reader = writer.through(await cluster.newBroker());
  expect(await reader.ids("cocoa")).toEqual(["1"]);

  await cluster.broker.deleteCollection(writer.name);
  await cluster.broker.putCollection(writer.name, BODY_ONLY);
  await writer.write([{ id: 2, body: "cocoa" }]);
  expect(await reader.ids("cocoa")).toEqual(["2"]);

  await cluster.restart(0);
  await writer.write([{ id: 3, body: "cocoa" }]);
  expect(await reader.ids("cocoa")).toEqual(["2", "3"]);
});

test("requests that differ in one key never share an answer", async () => {
  const stories = numbered(12, (id) => ({
    title: "cocoa ".repeat(id % 3),
    body: `cocoa ${"bean ".repeat(id % 4)}`,
    date: `2009-03-0${1 + (id % 2)}T02:00:00Z`,
  }));
  const news = await createCollection((await localCluster({ partitions: 2 })).broker, STORIES, stories);
  const oracle = new Oracle(STORIES, stories);
  const base = {
    text: "cocoa bean",
    filter: [{ sign: "", node: { kind: "word", field: "date", text: "2009-03-01" } }],
  };
  const changes = [
    ...[{}, { limit: 2 }, { offset: 2 }, { count: true }, { select: [] }, { select: ["title"] }, { match: "all" }],
    ...[{ bm25: { k1: 2 } }, { bm25: { b: 0 } }, { fields: { body: 1 } }, { fields: { body: 2 } }],
    ...[{ timeZone: "America/New_York" }, { filter: undefined }],
  ];
  for (const change of [...changes, ...changes]) await expectExact(news, oracle, { ...base, ...change });
});

test("documents come with the hits where they are small, and in a round of their own where they are not", async () => {
  const interceptor = new Interceptor();
  const cluster = await localCluster({ partitions: 3, wrap: interceptor.wrap });
  const documents = numbered(60, (id) => (id < 30 ? { body: "tea" } : { body: "cocoa", rest: "x".repeat(100_000) }));
  const stories = await createCollection(cluster.broker, BODY_ONLY, documents);
  let fetches = 0;
  interceptor.handle = (call) => {
    if (call.name === "fetch") fetches++;
    return call.proceed();
  };
  const found = async (text: string) => (await stories.search({ text })).hits.map(({ document }) => document);
  expect([await found("tea"), fetches]).toEqual([documents.slice(0, 10), 0]);
  expect([await found("cocoa"), fetches]).toEqual([documents.slice(30, 40), 3]);
});
