/** Counts and facets that take whole lists or whole blocks at a time, and phrases that are sifted in batches. */
import * as fc from "fast-check";
import { test } from "vitest";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { expectExact } from "../support/expectations.ts";
import { sample, scaled } from "../support/generators/runs.ts";
import { localCluster } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";

const FIELDS = {
  fields: { body: { type: "text" }, one: { type: "keyword" }, some: { type: "keyword" }, date: { type: "date" } },
} as const;
const ZONES = ["UTC", "America/New_York"];
const DIVISORS = [1, 2, 3, 5, 40, 70, 300, 2000];

/** Each block of 1,024 has dates of its own kind. */
function dateOf(id: number) {
  const instant = new Date(Date.UTC(2009, 0, 1) + id * 600_000).toISOString();
  switch (id >> 10) {
    case 1:
      return id % 7 === 0 ? null : instant;
    case 2:
      return [instant, "2009-01-20T12:00:00Z"];
    case 3:
      return "2009-02-01";
    case 4:
      return id % 1024 === 1023 ? "2009-02-01T00:00:00Z" : "2009-01-31T12:00:00Z";
    case 5:
      // In New York the instant is still in January.
      return id % 2 === 0 ? "2009-02-01T02:00:00Z" : "2009-02-01";
    default:
      return instant;
  }
}

test.each([7168, 7201])("counts and facets over one segment of %i documents", async (count) => {
  const documents = numbered(count, (id) => ({
    body: DIVISORS.flatMap((divisor) => (((id * 7919) % 7207) % divisor === 0 ? `w${divisor}` : [])).join(" "),
    one: `v${id % 13}`,
    // As many values as documents, but not one each.
    some: id % 2 === 1 ? [`v${id % 3}`, `u${id % 5}`] : id === 7200 ? ["u0"] : [],
    date: dateOf(id),
  }));
  const cluster = await localCluster({ partitions: 1 });
  const collection = await createCollection(cluster.broker, FIELDS, documents);
  await cluster.compact();
  const searches = fc.record({
    text: fc.subarray(DIVISORS, { maxLength: 4 }).map((some) => some.map((it) => `w${it}`).join(" ") || undefined),
    match: fc.constantFrom("any", "any", "all"),
    timeZone: fc.constantFrom(...ZONES),
    facets: fc
      .constantFrom("month", "week", "year")
      .map((interval) => [{ field: "one" }, { field: "some" }, { field: "date", interval }]),
  });
  const byMonth = ZONES.map((timeZone) => ({ timeZone, facets: [{ field: "date", interval: "month" }] }));
  for (const deleted of [[], documents.filter(({ id }) => id % 211 === 0)]) {
    await Promise.all(deleted.map(({ id }) => collection.delete(id)));
    const oracle = new Oracle(
      FIELDS,
      documents.filter((document) => !deleted.includes(document)),
    );
    for (const search of [...byMonth, ...(await sample(searches, scaled(14)))]) {
      await expectExact(collection, oracle, { ...search, count: true, limit: 0 });
    }
  }
});

test("a phrase is found at every width that its slop allows", async () => {
  const word = fc.constantFrom(..."abcdefghijklmnopqrst").map((letter) => `w${letter}`);
  const documents = (await sample(fc.array(word, { minLength: 5, maxLength: 40, size: "max" }), 400)).map(
    (words, id) => ({
      id,
      body: words.join(" "),
    }),
  );
  const collection = await createCollection((await localCluster({ partitions: 1 })).broker, BODY_ONLY, documents);
  const oracle = new Oracle(BODY_ONLY, documents);
  const phrases = fc.tuple(fc.array(word, { minLength: 2, maxLength: 4 }), fc.constantFrom(1, 2, 3, 7, 14, 15, 16, 30));
  for (const [words, slop] of await sample(phrases, scaled(60))) {
    await expectExact(collection, oracle, { query: { phrase: words.join(" "), slop }, limit: 50 });
  }
});
