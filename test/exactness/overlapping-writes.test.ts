import { setImmediate } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { partitionOf } from "../../core/ids.ts";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { answerTo, expectAnswer, expectExact } from "../support/expectations.ts";
import { sample, scaled } from "../support/generators/runs.ts";
import { searches } from "../support/generators/searches.ts";
import { FULL_STORIES, story } from "../support/generators/stories.ts";
import { Interceptor, LAYOUTS, localCluster, TINY } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";
import { toRequest } from "../support/oracle/query-tree.ts";

/** An index for each way in which the batch may have reached some partitions and not yet the others. */
function possibleIndexes(before: Map<string, object>, batch, partitions: number): Oracle[] {
  let states = [before];
  for (let partition = 0; partition < partitions; partition++) {
    const share = batch.filter(({ id }) => partitionOf(String(id), partitions, "mod") === partition);
    const entries = share.map((document) => [String(document.id), document]);
    if (share.length > 0) states = states.flatMap((state) => [state, new Map([...state, ...entries])]);
  }
  return states.map((state) => new Oracle(FULL_STORIES, state.values()));
}

function isAnswerOf(oracle: Oracle, search, answer): boolean {
  const expected = oracle.search(search);
  try {
    expectAnswer(answer, expected, search);
    return true;
  } catch {
    return false;
  }
}

test.each(LAYOUTS)("a search that overlaps a write sees each of %i partitions at one moment", async (partitions) => {
  const interceptor = new Interceptor();
  const cluster = await localCluster({ partitions, tuning: TINY, wrap: interceptor.wrap });
  const writer = await createCollection(cluster.broker, FULL_STORIES);
  const reader = writer.through(await cluster.newBroker());
  const live = new Map<string, object>();

  const delays = await sample(fc.nat(6), 997);
  let calls = 0;
  interceptor.handle = async (call) => {
    for (let turns = delays[calls++ % delays.length]; turns > 0; turns--) await setImmediate();
    return call.proceed();
  };

  const round = fc.tuple(
    fc.array(story, { minLength: 1, maxLength: 4 }),
    fc.array(searches(), { minLength: 4, maxLength: 4 }),
  );
  for (const [batch, asked] of await sample(round, scaled(30))) {
    const indexes = possibleIndexes(live, batch, partitions);
    // Half of the searches are in the caches when the write begins.
    for (const search of asked.slice(2)) await expectExact(reader, indexes[0], search);

    const [answers] = await Promise.all([
      Promise.all(asked.map((search) => answerTo(reader, search))),
      writer.write(batch),
    ]);
    for (const [index, search] of asked.entries()) {
      const isPossible = indexes.some((oracle) => isAnswerOf(oracle, search, answers[index]));
      expect(isPossible, JSON.stringify({ request: toRequest(search), answer: answers[index] })).toBe(true);
      await expectExact(reader, indexes[indexes.length - 1], search, "once acknowledged:");
    }
    for (const document of batch) live.set(String(document.id), document);
  }
});

test.each(["collect", "fetch"])(
  "a write and a merge just before the %s round do not show in the answer",
  async (round) => {
    const interceptor = new Interceptor();
    const cluster = await localCluster({ partitions: 3, tuning: TINY, wrap: interceptor.wrap });
    const documents = numbered(300, (id) => ({ body: `cocoa ${"bean ".repeat(id % 7)}` }));
    const collection = await createCollection(cluster.broker, BODY_ONLY, documents);

    let change: Promise<void> | undefined;
    interceptor.handle = async (call) => {
      if (call.name !== round) return call.proceed();
      change ??= collection.write(numbered(300, () => ({ body: "coffee" }))).then(() => cluster.compact());
      return change.then(() => call.proceed());
    };
    // With an offset, no documents come along with the hits.
    const search = { text: "cocoa bean", offset: 1, limit: 200, count: true };
    await expectExact(collection, new Oracle(BODY_ONLY, documents), search);
    expect(await collection.total({ text: "coffee" })).toBe(300);
  },
);

test("steady writes cannot starve a search", async () => {
  const interceptor = new Interceptor();
  const cluster = await localCluster({ partitions: 3, wrap: interceptor.wrap });
  const collection = await createCollection(cluster.broker, BODY_ONLY, [{ id: "first", body: "cocoa" }]);
  await collection.ids("cocoa");

  let written = 0;
  interceptor.handle = async (call) => {
    if (["statistics", "collect", "fetch"].includes(call.name)) {
      await collection.write(numbered(3, () => ({ body: "coffee" }), 3 * written++));
    }
    return call.proceed();
  };
  expect(await collection.ids("cocoa")).toEqual(["first"]);
  expect(written).toBeGreaterThan(0);
});
