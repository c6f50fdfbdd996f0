import { expect, test } from "vitest";
import { BODY_ONLY, bodies, numbered } from "../support/documents.ts";
import { expectExact } from "../support/expectations.ts";
import { sample } from "../support/generators/runs.ts";
import { searches } from "../support/generators/searches.ts";
import { FULL_STORIES, storyFields } from "../support/generators/stories.ts";
import { Oracle } from "../support/oracle/oracle.ts";
import { onEveryTransport } from "../support/transports.ts";

onEveryTransport((concord) => {
  const scores = async (collection, request) => (await collection.search(request)).hits.map((hit) => hit.score);

  test("a score is the documented formula", async () => {
    const stories = await concord.collection(BODY_ONLY, bodies("cocoa cocoa bean", "coffee", "tea leaf"));
    // N = 3, df = 1, tf = 2, len = 3 and avg = 2.
    const score = (Math.log(1 + 2.5 / 1.5) * 2) / (2 + 1.2 * (0.25 + (0.75 * 3) / 2));
    expect(await scores(stories, { query: "cocoa" })).toEqual([score]);
    expect(await scores(stories, { query: "cocoa cocoa" })).toEqual([2 * score]);
    expect(await scores(stories, { query: "cocoa", bm25: { k1: 0, b: 0 } })).toEqual([Math.log(1 + 2.5 / 1.5)]);
  });

  test("random requests arrive with their meaning, and scores return with every bit", async () => {
    const documents = (await sample(storyFields, 60)).map((fields, id) => ({ id, ...fields }));
    const [stories, oracle] = [await concord.collection(FULL_STORIES, documents), new Oracle(FULL_STORIES, documents)];
    for (const search of await sample(searches(), 80)) await expectExact(stories, oracle, search);
  });

  test("a term that is common on one partition and rare on another has one idf", async () => {
    const documents = numbered(30, (id) => ({ body: id % 3 === 0 || id === 1 ? "cocoa" : "tea" }));
    const found = await scores(await concord.collection(BODY_ONLY, documents), { query: "cocoa", limit: 30 });
    expect(found).toEqual(Array(11).fill(found[0]));
  });

  test("replacing documents with copies, or deleting and adding them again, moves no score", async () => {
    const documents = numbered(12, (id) => ({ body: `cocoa ${"bean ".repeat(id)}` }));
    const stories = await concord.collection(BODY_ONLY, documents);
    const before = await stories.search({ query: "cocoa bean" });
    await stories.write(documents.slice(0, 7));
    expect(await stories.search({ query: "cocoa bean" })).toEqual(before);

    for (const { id } of documents) await stories.delete(id);
    expect(await stories.search({ query: "cocoa bean", count: true })).toEqual({ hits: [], total: 0 });
    await stories.write(documents);
    expect(await stories.search({ query: "cocoa bean" })).toEqual(before);
  });

  test("a term in every document has a positive score", async () => {
    const stories = await concord.collection(BODY_ONLY, bodies("the", "the", "the"));
    expect((await scores(stories, { query: "the" })).map(Math.sign)).toEqual([1, 1, 1]);
  });

  test("documents without a token in a field count in neither its N nor its average length", async () => {
    const stories = await concord.collection(BODY_ONLY, bodies("cocoa bean", "tea"));
    const before = await stories.search({ query: "cocoa" });
    await stories.write([undefined, null, "", [], "?!"].map((body, index) => ({ id: 10 + index, body })));
    expect(await stories.search({ query: "cocoa" })).toEqual(before);
  });

  test("documents that a filter excludes, even a whole partition of them, still count in the statistics", async () => {
    const documents = numbered(9, (id) => ({ body: id < 7 ? "cocoa" : "tea leaf", places: `p${id % 3}` }));
    const stories = await concord.collection(FULL_STORIES, documents);
    const { hits } = await stories.search({ query: "cocoa" });
    const filtered = await stories.search({ query: "cocoa", filter: "places:p1" });
    expect(filtered.hits).toEqual(hits.filter((hit) => ["1", "4"].includes(hit.id)));
  });

  test("hundreds of equal scores are ordered by id, and pages are slices of one ranking", async () => {
    const documents = numbered(400, () => ({ body: "cocoa bean" }));
    const stories = await concord.collection(BODY_ONLY, documents.toReversed());
    for (const offset of [0, 7, 14, 395, 400]) {
      const expected = documents.slice(offset, offset + 7).map(({ id }) => String(id));
      expect(await stories.ids({ query: "cocoa bean", offset, limit: 7 })).toEqual(expected);
    }
  });

  test("a fuzzy word ranks the exact match first", async () => {
    const stories = await concord.collection(BODY_ONLY, bodies("item1", "item2", "item3", "itme3", "other"));
    expect(await stories.ids("item3~1")).toEqual(["3", "1", "2", "4"]);
  });

  test("a prefix with thousands of completions finds every document", async () => {
    const documents = numbered(3000, (id) => ({ body: `part${id}` }));
    const stories = await concord.collection(BODY_ONLY, documents);
    expect(await stories.total({ query: "part*" })).toBe(3000);
    expect(await stories.ids({ query: "part*", offset: 2999 })).toEqual(["2999"]);
  });

  test("an empty list, false and 0 differ from an absent key", async () => {
    const documents = numbered(12, () => ({ title: "a", body: "b" }));
    const stories = await concord.collection(FULL_STORIES, documents);
    expect(await stories.ids({})).toHaveLength(10);
    expect(await stories.search({ limit: 0, count: true })).toStrictEqual({ hits: [], total: 12 });
    expect(await stories.search({ query: "absent", count: true })).toStrictEqual({ hits: [], total: 0 });
    expect(await stories.search({ limit: 1, select: [], count: false })).toStrictEqual({
      hits: [{ id: "0", score: 0 }],
    });
    expect((await stories.search({ select: ["title"] })).hits[0].document).toEqual({ title: "a" });
    expect((await stories.search({ allowPartial: true })).missingPartitions).toEqual([]);
  });
});
