import * as fc from "fast-check";
import { expect, test } from "vitest";
import { LocalCluster } from "../../cluster/local-cluster.ts";
import { createCollection, type TestCollection } from "../support/documents.ts";
import { expectExact, expectFailure } from "../support/expectations.ts";
import { runs } from "../support/generators/runs.ts";
import { searches } from "../support/generators/searches.ts";
import { FULL_STORIES, id, story, storyFields } from "../support/generators/stories.ts";
import { LAYOUTS, TINY } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";

const step = (kind: string, weight: number, members = {}) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), broker: fc.nat(1), ...members }),
});

const history = fc.record({
  tuning: fc.constantFrom(TINY, { ...TINY, idleMs: 1 }, { ...TINY, flushBytes: 1, mergeFactor: 2 }, {}),
  partitioning: fc.constantFrom("mod", "hash"),
  // Each search comes up several times, so that a stale cache would be asked.
  pool: fc.array(searches(), { minLength: 40, maxLength: 40 }),
  steps: fc.array(
    fc.oneof(
      step("write", 5, { documents: fc.array(story, { minLength: 1, maxLength: 25, size: "max" }) }),
      step("patch", 2, { id, fields: storyFields }),
      step("delete", 3, { ids: fc.array(id, { maxLength: 12, size: "max" }) }),
      step("compact", 1),
      step("settle", 1),
      step("restart", 1, { partition: fc.nat(41) }),
      step("search", 6, { picks: fc.array(fc.nat(39), { minLength: 10, maxLength: 10 }) }),
    ),
    { minLength: process.env.CONCORD_SHRINK ? 0 : 30, maxLength: 40 },
  ),
});

/** Plays a history on a cluster and on a plain map, and compares every answer with brute force over the map. */
async function play(cluster: LocalCluster, partitions: number, { partitioning, pool, steps }) {
  const first = await createCollection(cluster.broker, { ...FULL_STORIES, partitioning });
  const brokers = [first, first.through(await cluster.newBroker())];
  const live = new Map<string, object>();

  const actions = {
    async write(stories: TestCollection, { documents }) {
      await stories.write(documents);
      for (const document of documents) live.set(String(document.id), document);
    },
    async patch(stories: TestCollection, { id, fields }) {
      if (!live.has(String(id))) return expectFailure(stories.patch(id, fields), "NOT_FOUND");
      live.set(String(id), { ...live.get(String(id)), ...fields });
      expect(await stories.patch(id, fields)).toEqual(live.get(String(id)));
    },
    async delete(stories: TestCollection, { ids }) {
      for (const id of ids) {
        if (live.has(String(id))) expect(await stories.delete(id)).toEqual(live.get(String(id)));
        else await expectFailure(stories.delete(id), "NOT_FOUND");
        live.delete(String(id));
      }
    },
    compact: () => cluster.compact(),
    settle: () => cluster.settle(),
    restart: (_, { partition }) => cluster.restart(partition % partitions),
    async search(stories: TestCollection, { picks }) {
      const oracle = new Oracle(FULL_STORIES, live.values());
      for (const pick of picks) await expectExact(stories, oracle, pool[pick], `${partitions} partitions:`);
    },
  };
  for (const step of steps) await actions[step.kind](brokers[step.broker], step);

  const exported = await first.export();
  expect(exported).toHaveLength(live.size);
  expect(new Map(exported.map((document) => [String(document.id), document]))).toEqual(live);
}

// The seed is the same for every layout, so they all play the same histories and equal the same answers.
test.each(LAYOUTS)("%i partitions answer as one index through writes, deletes, merges and restarts", (partitions) =>
  fc.assert(
    fc.property(fc.noBias(history), async (history) => {
      const cluster = await LocalCluster.open({ partitions, tuning: history.tuning });
      await play(cluster, partitions, history).finally(() => cluster.close());
    }),
    runs(5),
  ),
);
