import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { TermIndex } from "../../backend/segment/term-index.ts";
import { STRATEGY_NAMES } from "../../broker/planner/strategies.ts";
import { createCollection, numbered } from "../support/documents.ts";
import { answerTo, expectExact } from "../support/expectations.ts";
import { often } from "../support/generators/choices.ts";
import { sample, scaled } from "../support/generators/runs.ts";
import { searches } from "../support/generators/searches.ts";
import { FULL_STORIES, PERIODS, PRICES, storyFields, TIMES, WORDS } from "../support/generators/stories.ts";
import { Interceptor, localCluster } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";
import type { Search } from "../support/oracle/query-tree.ts";

// On three partitions each has its own span of dates and its own prices, so that metadata can rule it in or out.
const documents = (await sample(storyFields, 240)).map((fields, id) => ({
  ...fields,
  id,
  updated: TIMES[(id % 3) * 16 + (id % 16)],
  price: id % 3 === 2 ? null : PRICES[(id % 3) * 4 + (id % 4)],
}));

const period = fc.constantFrom(...PERIODS);
const settledByMetadata = fc.oneof(
  fc.record({ field: fc.constant("updated"), gte: period }),
  fc.record({ field: fc.constant("updated"), lt: period }),
  fc.record({ field: fc.constant("price"), gt: fc.constantFrom(...PRICES) }),
  fc.record({ field: fc.constantFrom("price", "updated"), exists: fc.boolean() }),
);
const anySearch: fc.Arbitrary<Search> = fc.oneof(
  often(4, searches()),
  often(
    4,
    fc.tuple(searches(), settledByMetadata, settledByMetadata, fc.nat(3)).map(([search, one, other, shape]) => ({
      ...search,
      filter: [one, { not: one }, { or: [one, other] }, { and: [one, other] }][shape],
    })),
  ),
  fc.constantFrom("", ...WORDS).map((text) => ({ text, fields: { body: 1 }, limit: 0, count: true })),
);

/** Whatever the seed: one partition holds all of the best hits, and no partition holds a match. */
const RARE_CASES: Search[] = [
  { sort: [{ field: "updated" }], limit: 30 },
  { text: "cocoa", filter: { field: "updated", lt: "2008" } },
];

test.each([1, 3])("no strategy changes an answer on %i partitions", async (partitions) => {
  const interceptor = new Interceptor();
  const cluster = await localCluster({ partitions, wrap: interceptor.wrap });
  const stories = await createCollection(cluster.broker, FULL_STORIES, documents.slice(0, 200));
  await cluster.compact();
  await stories.write(documents.slice(180));
  const oracle = new Oracle(FULL_STORIES, documents);

  const fired = new Set<string>();
  let collects = 0;
  let secondRequests = 0;
  interceptor.handle = (call) => {
    if (call.name === "collect" && call.partition === 0) collects++;
    return call.proceed();
  };
  const subsets = fc.array(fc.subarray(STRATEGY_NAMES), { minLength: 2, maxLength: 2 });
  const cases = [...RARE_CASES, ...(await sample(anySearch, scaled(100)))];
  for (const [at, someOff] of (await sample(subsets, cases.length)).entries()) {
    const search = cases[at];
    const expected = oracle.search(search);
    const { hits } = await expectExact(stories, { search: () => expected }, search);
    for (const disable of [...STRATEGY_NAMES.map((name) => [name]), STRATEGY_NAMES, ...someOff]) {
      const answer = await expectExact(stories, { search: () => expected }, { ...search, disable });
      expect(answer.hits).toEqual(hits);
    }
    const strategiesWith = async (disable: string[]) =>
      (await answerTo(stories, { ...search, disable, explain: true })).explain?.strategies ?? [];
    collects = 0;
    for (const name of await strategiesWith([])) fired.add(name);
    if (collects > 1) secondRequests++;
    expect((await strategiesWith(someOff[0])).filter((name) => someOff[0].includes(name))).toEqual([]);
  }
  const idle = STRATEGY_NAMES.filter((name) => !fired.has(name));
  expect([idle, secondRequests > 0]).toEqual(partitions > 1 ? [[], true] : [["ask-for-a-share"], false]);
});

test("a write through another broker to a partition that cached summaries ruled out is found", async () => {
  const cluster = await localCluster({ partitions: 3 });
  const older = numbered(30, (id) => ({ body: "cocoa", date: id % 3 === 0 ? "2009-03-07" : "2008-12-31" }));
  const stories = await createCollection(cluster.broker, FULL_STORIES, older);
  const other = stories.through(cluster.newBroker());
  const live: object[] = [...older];

  const cases: [filter: Search["filter"], strategy: string, written: object][] = [
    [{ field: "date", gte: "2009" }, "skip-false-partition", { id: 31, body: "cocoa", date: "2009-03-08" }],
    [{ field: "date", exists: true }, "drop-true-filter", { id: 32, body: "cocoa" }],
  ];
  for (const [filter, strategy, written] of cases) {
    const search = { text: "cocoa", filter, limit: 50, count: true };
    for (let warming = 0; warming < 2; warming++) await answerTo(stories, search);
    const { explain } = await answerTo(stories, { ...search, explain: true });
    expect(explain?.strategies).toEqual(expect.arrayContaining(["cached-statistics", strategy]));

    await other.write([written]);
    live.push(written);
    await expectExact(stories, new Oracle(FULL_STORIES, live), { ...search, cache: false });
  }
});

test("a backend that has just started reads no postings of the segments outside a month", async () => {
  const cluster = await localCluster({ partitions: 1, tuning: { flushBytes: 1, mergeFactor: 100, idleMs: 1e6 } });
  const stories = await createCollection(cluster.broker, FULL_STORIES);
  const months = ["2009-01", "2009-02", "2009-03", "2009-04"].map((month, at) =>
    numbered(
      2000,
      (id) => ({ body: `${"cocoa ".repeat(1 + (id % 3))}w${id % (7 + at)}`, date: `${month}-1${id % 10}` }),
      at * 2000,
    ),
  );
  for (const month of months) {
    await stories.write(month);
    await cluster.settle();
  }
  const oracle = new Oracle(FULL_STORIES, months.flat());
  const search = { text: "cocoa w1", fields: { body: 1 }, filter: { field: "date", equals: "2009-02" }, select: [] };

  async function coldStart(disable: string[]) {
    await cluster.restart(0);
    const decode = vi.spyOn(TermIndex.prototype, "postings");
    const { explain } = await expectExact(stories, oracle, { ...search, disable, explain: true });
    const segments = new Set(decode.mock.contexts.map((index) => (index as TermIndex).input)).size;
    decode.mockRestore();
    return { segments, bytes: explain?.partitions[0].bytesRead as number };
  }
  const [skipping, reading] = [await coldStart([]), await coldStart(["skip-by-metadata"])];
  expect([skipping.segments, reading.segments]).toEqual([1, 4]);
  expect(skipping.bytes).toBeLessThan(reading.bytes);
});
