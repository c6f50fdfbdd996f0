import { beforeAll, expect, test } from "vitest";
import type { TestCollection } from "../support/documents.ts";
import { expectFailure } from "../support/expectations.ts";
import { onEveryTransport } from "../support/transports.ts";

const definitionWith = (vector = {}) => ({
  fields: { body: { type: "text" }, kind: { type: "keyword" }, v: { type: "vector", dimensions: 2, ...vector } },
});
const DOCUMENTS = [
  { id: 1, body: "cocoa cocoa", kind: "a", v: [0, 2] },
  { id: 2, body: "cocoa beans", kind: "a", v: [3, 4] },
  { id: 3, body: "coffee", kind: "b", v: [1, 0] },
  { id: 4, body: "cocoa and more", kind: "b", v: [] },
  { id: 5, body: "tea", v: [-0.1, 0] },
];
const vector = { field: "v", values: [1, 0] };
const scores = async (collection: TestCollection, request) =>
  (await collection.search(request)).hits.map(({ id, score }) => [Number(id), score]);

onEveryTransport((concord) => {
  let drinks: TestCollection;
  beforeAll(async () => {
    drinks = await concord.collection(definitionWith(), DOCUMENTS);
  });

  test("a vector alone ranks by cosine, and documents come back as they were given", async () => {
    const { hits, total } = await drinks.search({ vector, count: true });
    expect(hits.map(({ score }) => score)).toEqual([1, 0.6, 0, -1]);
    expect(hits.map(({ document }) => document)).toEqual([2, 1, 0, 4].map((at) => DOCUMENTS[at]));
    expect(total).toBe(4);
    expect(await drinks.ids({ vector: { field: "v", values: [-1, 0] }, limit: 1 })).toEqual(["5"]);
    expect(await drinks.ids({ vector, query: "kind:a" })).toEqual(["2", "1"]);
    expect(await drinks.ids({ vector: { field: "v", id: 2 } })).toEqual(["1", "3", "5"]);
    expect(await drinks.ids({ vector: { field: "v", id: 2, values: [] } })).toEqual(["1", "3", "5"]);
    expect(await drinks.ids({ filter: "-v:*" })).toEqual(["4"]);
  });

  test("a query's restrictions hold for the vector's ranking too, and its words do not", async () => {
    const found = async (query: string) => (await drinks.ids({ vector, query })).sort();
    expect(await found("+beans")).toEqual(["1", "2", "3", "5"]);
    expect(await found("beans kind:a")).toEqual(["1", "2"]);
    expect(await found("beans -coffee")).toEqual(["1", "2", "5"]);
    expect(await found("tea OR (beans kind:a)")).toEqual(["1", "2", "3", "5"]);
  });

  test("words and a vector are fused by reciprocal rank, over the window's documents", async () => {
    const request = { text: "cocoa", vector, fusion: { window: 3 }, count: true, facets: [{ field: "kind" }] };
    const { hits, total, facets, explain } = await drinks.search({ ...request, highlight: ["body"], explain: true });
    expect(hits.map(({ id, score }) => [id, score])).toEqual([
      ["1", 1 / 61 + 1 / 63],
      ["2", 1 / 62 + 1 / 62],
      ["3", 1 / 61],
      ["4", 1 / 63],
    ]);
    expect([total, facets.kind.map(({ count }) => count)]).toEqual([4, [2, 2]]);
    expect(hits.map(({ highlights }) => highlights.body.length)).toEqual([1, 1, 0, 1]);
    expect(hits[0].fusion).toEqual([
      { ranking: "words", rank: 1, score: hits[0].explanation[0].score, share: 1 / 61 },
      { ranking: "vector", rank: 3, score: 0, share: 1 / 63 },
    ]);
    expect(explain.partitions.reduce((sum, { vectors }) => sum + vectors.scanned, 0)).toBe(4);
  });

  test("relative scores are weighed, and a weight of 0 is not the default", async () => {
    const weighed = (weight) => scores(drinks, { text: "tea", vector, fusion: { method: "score", weight }, limit: 2 });
    expect((await weighed(0.75)).flat()).toEqual([3, 0.75, 2, 0.75 * 0.8]);
    expect((await weighed(0)).flat()).toEqual([5, 1, 1, 0]);
    const { hits } = await drinks.search({
      text: "tea",
      vector,
      fusion: { method: "score", weight: -0 },
      explain: true,
    });
    expect(hits[1].fusion[0].share).toBe(0);
  });

  test.each([
    [{ vector: { field: "v", values: [1, 2, 3] } }, "expects 2 dimensions, not 3"],
    [{ vector: { field: "v", values: [0, 1e-60] } }, "zero vector"],
    [{ vector: { field: "v", values: [1e39, 1] } }, "float32"],
    [{ vector: { field: "v" } }, "either values or id"],
    [{ vector: { field: "v", values: [] } }, "either values or id"],
    [{ vector: { ...vector, id: 1 } }, "either values or id"],
    [{ vector: { field: "v", id: 4 } }, 'the document "4" has no value'],
    [{ vector: { ...vector, field: "body" } }, "is a text field"],
    [{ text: "tea", fusion: {} }, "no vector"],
    [{ vector, fusion: { weight: 0.2 } }, 'weight needs the method "score"'],
    [{ vector, fusion: { window: 10_001 } }, "window"],
    [{ sort: [{ field: "v" }] }, "a vector field"],
    [{ facets: [{ field: "v" }] }, "a vector field"],
    [{ filter: "v:1" }, "a vector field"],
  ])("%j is refused", (request, reason) => expectFailure(drinks.search(request), "INVALID_ARGUMENT", reason));

  test("a cursor belongs to its vector", async () => {
    const { nextCursor: cursor } = await drinks.search({ vector, limit: 1, cursor: "start" });
    const other = { field: "v", values: [0, 1] };
    await expectFailure(drinks.search({ vector: other, cursor }), "INVALID_ARGUMENT", "cursor", "vector");
  });

  test("bad vectors are rejected by line, in writes, merges and patches", async () => {
    const collection = await concord.collection(definitionWith());
    const values = ["[1]", "[0,0]", "[1,null]", '[1,"2"]', "[1e999,1]", "[4e38,1]", "[[1,2]]", '"[1,2]"', "[1,2.50]"];
    const lines = values.map((value, id) => `{"id":${id},"v":${value}}`);
    const reasons = ["not 1", "zero vector", "null at index 1", '"2" at', "Infinity", "4e+38", "not 1", "a list of 2"];
    const rejected = reasons.map((reason, at) => ({ line: at + 1, message: expect.stringContaining(reason) }));
    expect(await collection.tryWrite(lines)).toMatchObject({ written: 1, rejected });
    expect(await collection.merge(lines)).toMatchObject({ written: 1, rejected });
    await expectFailure(collection.patch(8, { v: [1] }), "INVALID_ARGUMENT", "dimensions");
    await collection.patch(8, { body: "kept" });
    expect(await concord.service.getDocument(collection.name, "8")).toContain("[1,2.50]");
    await collection.patch(8, { v: null });
    expect(await collection.ids({ vector })).toEqual([]);
  });

  test("a change that would give a nested field two vectors is refused", async () => {
    const fields = { "a.v": { type: "vector", dimensions: 2 } };
    const collection = await concord.collection({ fields }, [{ id: 1, "a.v": [1, 0] }]);
    await expectFailure(collection.patch(1, { a: { v: [0, 1] } }), "INVALID_ARGUMENT", "one vector, not 2");
    expect((await collection.merge([{ id: 1, a: { v: [0, 1] } }])).rejected).toHaveLength(1);
    expect(await scores(collection, { vector: { ...vector, field: "a.v" } })).toEqual([[1, 1]]);
  });

  test("a reindex changes the metric, and refuses dimensions that the documents lack", async () => {
    const collection = await concord.collection(definitionWith(), DOCUMENTS.slice(0, 3));
    await expectFailure(collection.reindex(definitionWith({ dimensions: 3 })), "INVALID_ARGUMENT", "3 dimensions");
    expect((await collection.reindex(definitionWith({ metric: "dot" }))).fields.v.metric).toBe("dot");
    expect((await scores(collection, { vector })).flat()).toEqual([2, 3, 3, 1, 1, 0]);
    await collection.reindex(definitionWith({ metric: "l2" }));
    expect((await scores(collection, { vector })).flat()).toEqual([3, 0, 1, -Math.sqrt(5), 2, -Math.sqrt(20)]);
  });
});
