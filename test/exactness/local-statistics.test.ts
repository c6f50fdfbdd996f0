/** The comparison with brute force is only evidence if it notices the fault that Concord exists to avoid. */
import { expect, test } from "vitest";
import { scoringLocally } from "../../cluster/local-statistics.ts";
import { Schema } from "../../core/schema.ts";
import { createCollection } from "../support/documents.ts";
import { expectExact } from "../support/expectations.ts";
import { sample } from "../support/generators/runs.ts";
import { STORIES, storyFields } from "../support/generators/stories.ts";
import { localCluster } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";

const documents = (await sample(storyFields, 120)).map((fields, id) => ({ id, ...fields }));
const oracle = new Oracle(STORIES, documents);
const search = { text: "cocoa export trade", limit: 120 };

async function storiesScoredLocally(partitions: number) {
  const wrap = (partition) => ({ ...partition, pin: (pin) => scoringLocally(partition.pin(pin), new Schema(STORIES)) });
  return createCollection((await localCluster({ partitions, wrap })).broker, STORIES, documents);
}

test("on one partition, its own statistics are the global ones", async () => {
  await expectExact(await storiesScoredLocally(1), oracle, search);
});

test.each([2, 3, 7])("on %i partitions, their own statistics give the same matches in another order", async (count) => {
  const collection = await storiesScoredLocally(count);
  await expect(expectExact(collection, oracle, search)).rejects.toMatchObject({ name: "AssertionError" });

  const [found, expected] = [await collection.ids(search), oracle.search(search).hits.map((hit) => hit.id)];
  expect(found).not.toEqual(expected);
  expect(found.toSorted()).toEqual(expected.toSorted());
});
