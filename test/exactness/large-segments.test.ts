/** Segments of several blocks, where pruning, skipping and the structures for common terms come into play. */
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { expectExact, expectPages } from "../support/expectations.ts";
import { sample, scaled } from "../support/generators/runs.ts";
import { searches } from "../support/generators/searches.ts";
import { FULL_STORIES, PLACES, PRICES, sentence, TIMES, WORDS, zipfian } from "../support/generators/stories.ts";
import { LAYOUTS, localCluster } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";

const COUNT = 9000;
const vocabulary = [...WORDS, ...Array.from({ length: 2000 }, (_, rank) => `w${rank.toString(36)}`)];
const word = zipfian(vocabulary);
const texts = await sample(fc.tuple(sentence(word, 1, 2), sentence(word, 10, 30)), COUNT);

function storyFields(id: number, [short, long]: string[]) {
  // On three partitions, partition 0 has all the short documents. Every fifth document is the same, so ties abound.
  const body = id % 3 === 0 ? short : id % 5 === 0 ? "the cocoa export rate and the coffee" : long;
  return {
    body: id % 997 === 1 ? `${"cocoa ".repeat(300)}${long}` : body,
    ...(id % 2 === 0 && { title: short }),
    ...(id % 4 === 1 && { summary: long.slice(0, 40).replace(/ \S*$/, ""), source: `s${id % 211}` }),
    edition: id % 11 === 0 ? null : Math.floor(id / 7),
    places: PLACES[Math.floor(id / 700) % PLACES.length],
    price: PRICES[id % PRICES.length],
    date: TIMES[Math.floor((id / COUNT) * TIMES.length)],
    ...(id % 500 === 0 && { urgent: true, author: "Fox News" }),
  };
}

// Blocks arrive in falling order of id, so that the winners of a tie come last.
const documents = numbered(COUNT, (id) => storyFields(id, texts[id])).reverse();
const replacements = numbered(600, (id) => storyFields(id, texts[COUNT - 1 - id]), 2000);
const deletedIds = documents.map(({ id }) => id).filter((id) => id < 40 || id % 61 === 0);

test("1, 2, 3 and 7 partitions prune their way to the answer of brute force", async () => {
  const clusters = await Promise.all(LAYOUTS.map((partitions) => localCluster({ partitions })));
  const collections = await Promise.all(
    clusters.map((cluster) => createCollection(cluster.broker, FULL_STORIES, documents)),
  );
  const live = new Map(documents.map((document) => [document.id, document]));
  const perPhase = scaled(50);
  const pending = await sample(searches(vocabulary, 200), 3 * perPhase + 3 * scaled(8));
  const paged = pending.splice(3 * perPhase);

  async function compare(phase: string) {
    const oracle = new Oracle(FULL_STORIES, live.values());
    for (const search of pending.splice(0, perPhase)) {
      const expected = oracle.search(search);
      const pages: unknown[] = [];
      for (const [index, collection] of collections.entries()) {
        const where = `${LAYOUTS[index]} partitions, ${phase}:`;
        pages.push((await expectExact(collection, { search: () => expected }, search, where)).hits);
      }
      // Brute force leaves the choice of passages open, but every layout has to make the same one.
      if (search.highlight) expect(pages).toEqual(LAYOUTS.map(() => pages[0]));
    }
    for (const [at, search] of paged.splice(0, scaled(8)).entries()) {
      await expectPages(() => collections[at % collections.length], oracle, search, 4);
    }
  }

  for (const cluster of clusters) await cluster.compact();
  await compare("one segment");

  for (const document of replacements) live.set(document.id, document);
  for (const id of deletedIds) live.delete(id);
  for (const collection of collections) {
    await collection.write(replacements);
    await Promise.all(deletedIds.map((id) => collection.delete(id)));
  }
  await compare("with deletes");

  for (const cluster of clusters) {
    await cluster.compact();
    await cluster.restart(0);
  }
  await compare("merged again");
});

test("bounds kept from an earlier search still hold as k1 and the average length creep", async () => {
  const cluster = await localCluster({ partitions: 2 });
  // They all tie, and the winners come last: a bound that is slightly too low skips them.
  const live = Array.from({ length: 2500 }, (_, index) => ({ id: 2 * (2500 - index), body: "cocoa bean" }));
  const collection = await createCollection(cluster.broker, BODY_ONLY, live);
  await cluster.compact();

  const oracle = new Oracle(BODY_ONLY, live);
  for (let step = 0; step < 12; step++) {
    await expectExact(collection, oracle, { text: "cocoa", bm25: { k1: 1.2 * 0.985 ** step } });
  }
  for (let step = 0; step < 12; step++) {
    const longer = { id: step * 2 + 1, body: "tea ".repeat(80) };
    live.push(longer);
    await collection.write([longer]);
    await expectExact(collection, new Oracle(BODY_ONLY, live), { text: "cocoa", bm25: { b: 1 } });
  }
});

test("a query of many words, some of them repeated, is exact and looks each document up once", async () => {
  const collection = await createCollection((await localCluster({ partitions: 2 })).broker, BODY_ONLY, documents);
  const oracle = new Oracle(BODY_ONLY, documents);
  for (const text of await sample(sentence(word, 20, 200), 6))
    await expectExact(collection, oracle, { text, limit: 30 });

  async function postingsFor(repeats: number) {
    const { explain } = await collection.search({
      text: "cocoa ".repeat(repeats),
      limit: 3000,
      select: [],
      explain: true,
    });
    return explain.partitions[0].postings;
  }
  expect(await postingsFor(80)).toBeLessThan(2.5 * (await postingsFor(40)));
});

test("a phrase is found on both sides of position 65,536, and not where its positions would wrap around", async () => {
  const filler = (count: number) => "x ".repeat(count);
  const bodies = [`cocoa export ${filler(70_000)}cocoa export`, `cocoa ${filler(65_536)}export`];
  const cluster = await localCluster({ partitions: 1 });
  const collection = await createCollection(
    cluster.broker,
    BODY_ONLY,
    numbered(2, (id) => ({ body: bodies[id] })),
  );
  const { hits } = await collection.search({ query: '"cocoa export"', explain: true, select: [] });
  expect(hits.map(({ id, explanation }) => [id, explanation[0].tf])).toEqual([["0", 2]]);
});
