import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { expectExact, expectFailure } from "../support/expectations.ts";
import { runs, sample } from "../support/generators/runs.ts";
import { searches } from "../support/generators/searches.ts";
import { FULL_STORIES, story } from "../support/generators/stories.ts";
import { localCluster } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";

const documents = [...new Map((await sample(story, 200)).map((document) => [String(document.id), document])).values()];
const oracle = new Oracle(FULL_STORIES, documents);

async function stories(partitions: number) {
  const cluster = await localCluster({ partitions });
  return createCollection(cluster.broker, FULL_STORIES, documents);
}

test("the random searches are not trivial: most match some documents but not all", async () => {
  const totals = (await sample(searches(), 200)).map(
    (search) => oracle.search({ ...search, count: true }).total as number,
  );
  expect(totals.filter((total) => total > 0 && total < documents.length).length).toBeGreaterThan(100);
});

test("every query means what the interface says", async () => {
  const collection = await stories(3);
  await fc.assert(
    fc.property(searches(), async (search) => void (await expectExact(collection, oracle, search))),
    runs(1500),
  );
});

test("whatever is typed is a search, and gets one answer from any layout", async () => {
  const [one, three] = [await stories(1), await stories(3)];
  const pieces = [
    ...String.raw`cocoa the co AND OR NOT TO ( ) [ ] { } " + - * ? ~ ^ : \ 2 2009 >= title: price: date: what:`.split(
      " ",
    ),
    ...[" ", " ", " ", "\n", "é", "𐌰", "\ud800", "\0"],
  ];
  const typed = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(typed, async (query) => {
      const request = { query, count: true, select: [] };
      const answer = await one.search(request);
      expect(answer.hits.every((hit) => Number.isFinite(hit.score))).toBe(true);
      expect(await three.search(request)).toEqual(answer);
    }),
    runs(1000),
  );
});

test("explanations too large for one partition to give are refused when three share them", async () => {
  const { broker } = await localCluster({ partitions: 3 });
  const collection = await createCollection(
    broker,
    BODY_ONLY,
    numbered(700, () => ({ body: "cocoa" })),
  );
  const search = {
    text: "cocoa ".repeat(2000),
    limit: 700,
    explain: true,
    disable: ["prune-by-bounds"],
    timeoutMs: 100_000,
  };
  await expectFailure(
    broker.search(collection.name, search).then(({ hits }) => hits.length),
    "INVALID_ARGUMENT",
    "256 MiB",
  );
});
