import * as fc from "fast-check";
import { expect, test } from "vitest";
import { firstPageSize } from "../../broker/facets/top-values.ts";
import { createCollection, numbered } from "../support/documents.ts";
import { answerTo, expectExact } from "../support/expectations.ts";
import { facet } from "../support/generators/result-features.ts";
import { sample, scaled } from "../support/generators/runs.ts";
import { FULL_STORIES, storyFields, ZONES } from "../support/generators/stories.ts";
import { Interceptor, LAYOUTS, localCluster } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";

const TAGGED = { fields: { tags: { type: "keyword" }, codes: { type: "number" }, half: { type: "boolean" } } } as const;

/** A collection, and the number of facet values in each request and each reply about it. */
async function watched(partitions: number, documents: object[]) {
  const interceptor = new Interceptor();
  const cluster = await localCluster({ partitions, wrap: interceptor.wrap });
  const collection = await createCollection(cluster.broker, TAGGED, documents);
  const calls: { name: string; partition: number; values: string[] }[] = [];
  interceptor.handle = async ({ name, partition, args, proceed }) => {
    const reply = await proceed();
    const values = { collect: reply?.result?.facets?.[0], listValues: reply?.result, countValues: args[0] }[name]
      ?.values;
    if (values) calls.push({ name, partition, values });
    return reply;
  };
  return { cluster, collection, calls };
}

test.each([2, 3, 7])("a value that is on the first page of none of %i partitions comes first", async (partitions) => {
  const documents = numbered(10 * partitions, (id) => ({
    tags: [
      ...Array.from({ length: 100 }, (_, tag) => `${id % partitions} ${tag}`),
      ...(id < 6 * partitions ? ["shared"] : []),
    ],
  }));
  const { collection, calls } = await watched(partitions, documents);
  const search = { facets: [{ field: "tags", limit: 3 }], limit: 0 };
  const { facets } = await expectExact(collection, new Oracle(TAGGED, documents), search);
  expect(facets?.tags[0]).toEqual({ value: "shared", count: 6 * partitions });
  expect(calls.find(({ values }) => values.includes("shared"))?.name).toBe("listValues");
});

test("a value that no partition sends at first still wins a tie", async () => {
  const own = (id: number) => Array.from({ length: firstPageSize(1) }, (_, tag) => `z${id % 2} ${tag}`);
  const documents = numbered(4, (id) => ({ tags: id < 2 ? ["a", ...own(id)] : own(id) }));
  const { collection } = await watched(2, documents);
  const { facets } = await answerTo(collection, { facets: [{ field: "tags", limit: 1 }] });
  expect(facets?.tags).toEqual([{ value: "a", count: 2 }]);
});

test.each(LAYOUTS)("%i partitions count skewed values as one index does", async (partitions) => {
  const draws = await sample(fc.array(fc.nat(9999), { maxLength: 12, size: "max" }), 900);
  // Common values that every partition has, and others that crowd onto one.
  const code = (draw: number, id: number) =>
    draw % 3 === 0 ? Math.floor(draw ** 2 / 4e5) : 1000 * (id % partitions) + (draw % 150) - 3000;
  const documents = draws.map((all, id) => {
    const codes = all.map((draw) => code(draw, id));
    return { id, codes, tags: codes.map((it) => `t${it}`), half: id % 5 < 2 };
  });
  const { cluster, collection, calls } = await watched(partitions, documents.slice(0, 600));
  await cluster.compact();
  await collection.write(documents.slice(500));
  const oracle = new Oracle(TAGGED, documents);
  for (const limit of [1, 2, 3, 5, 10, 17, 30, 60, 100, 2000]) {
    for (const filter of [undefined, { field: "half", equals: true }, { field: "codes", gte: 200 }]) {
      const facets = ["tags", "codes"].map((field) => ({ field, limit }));
      await expectExact(collection, oracle, { facets, filter, limit: 0 });
    }
  }
  const rounds = partitions === 1 ? ["collect"] : ["collect", "countValues", "listValues"];
  expect([...new Set(calls.map(({ name }) => name))].sort()).toEqual(rounds);
});

test("a facet on very many values takes them a bounded page at a time", async () => {
  const PARTITIONS = 3;
  // Two partitions have few values, so their pages run ahead of the other's. The winners are spread through the pages.
  const documents = numbered(300, (id) => ({
    tags: [
      ...Array.from({ length: id % PARTITIONS === 0 ? 350 : 50 }, (_, tag) => `${tag}-${id}`),
      ...(id < 2 ? ["150-twice", "99-twice"] : id < 5 ? ["98-thrice"] : []),
    ],
  }));
  const { collection, calls } = await watched(PARTITIONS, documents);
  const search = { facets: [{ field: "tags", limit: 5 }], limit: 0 };
  const { facets } = await expectExact(collection, new Oracle(TAGGED, documents), search);
  expect(facets?.tags.map(({ count }) => count)).toEqual([3, 2, 2, 1, 1]);
  expect(calls.filter(({ name, partition }) => name === "listValues" && partition === 0).length).toBeGreaterThan(2);
  expect(Math.max(...calls.map(({ values }) => values.length))).toBeLessThanOrEqual(30_000 / PARTITIONS);
});

test("filtering by a bucket gives its count", async () => {
  const documents = (await sample(storyFields, 150)).map((fields, id) => ({ id, ...fields }));
  const stories = await createCollection((await localCluster({ partitions: 3 })).broker, FULL_STORIES, documents);
  let checked = 0;
  for (const [request, timeZone] of await sample(fc.tuple(facet, fc.constantFrom(...ZONES)), scaled(80))) {
    const { field, ranges, interval } = request;
    // As a filter, a bare day takes in the times of that day too, and they are values of their own.
    if (field === "date" && !ranges && !interval) continue;
    const { facets } = await answerTo(stories, { text: "cocoa", facets: [request], timeZone, limit: 0 });
    for (const { value, count, from, to } of facets?.[field] ?? []) {
      const test =
        from !== undefined || to !== undefined ? { gte: from, lt: to } : ranges ? { exists: true } : { equals: value };
      const search = { text: "cocoa", filter: { field, ...test }, timeZone };
      expect(await stories.total(search), JSON.stringify(search)).toBe(count);
      checked++;
    }
  }
  expect(checked).toBeGreaterThan(300);
});

test("numbers too many to sort in one go are counted exactly", async () => {
  const documents = numbered(3000, (id) => ({
    codes: Array.from({ length: 9 }, (_, at) => ((id * at * 7919) % 9001) / 4 - 99),
  }));
  const { collection } = await watched(1, documents);
  await expectExact(collection, new Oracle(TAGGED, documents), {
    facets: [{ field: "codes", limit: 10_000 }],
    limit: 0,
  });
});

test.each([
  ["Pacific/Apia", "2011-12-30", "skips a day"],
  ["America/Sao_Paulo", "2009-10-18", "skips midnight"],
  ["America/St_Johns", "2009-11-01", "goes back across midnight"],
  ["America/Juneau", "1867-10-19", "repeats a day"],
])("a histogram agrees with filters in %s around %s, when it %s", async (timeZone, day) => {
  const documents = numbered(300, (id) => ({ date: new Date(Date.parse(day) + (id - 150) * 1_200_000).toISOString() }));
  const stories = await createCollection((await localCluster({ partitions: 3 })).broker, FULL_STORIES, documents);
  const { facets } = await answerTo(stories, { facets: [{ field: "date", interval: "day" }], timeZone, limit: 0 });
  let counted = 0;
  for (const { value, count } of facets?.date ?? []) {
    expect(await stories.total({ filter: `date:${value}`, timeZone })).toBe(count);
    counted += count;
  }
  expect(counted).toBe(documents.length);
});
