import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { SeededRandom } from "../../tools/evaluation/seeded-random.ts";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { answerTo, expectExact } from "../support/expectations.ts";
import { sample, scaled } from "../support/generators/runs.ts";
import { searches } from "../support/generators/searches.ts";
import { FULL_STORIES, PLACES, story } from "../support/generators/stories.ts";
import { randomVector } from "../support/generators/vectors.ts";
import { Interceptor, localCluster, TINY } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";

const STORIES = await sample(story, 200);
const SEARCHES = await sample(searches(), 60);
const VECTORS = { fields: { body: { type: "text" }, v: { type: "vector", dimensions: 6 } } };
const NEAR = { text: "cocoa", vector: { field: "v", values: randomVector(6, 99) }, count: true };

/** One writer of every kind, who knows after each step what the collection must hold. */
async function writer(brokers, partitioning: string, random: SeededRandom) {
  const first = await createCollection(brokers[0], { ...FULL_STORIES, partitioning }, STORIES.slice(0, 80));
  const live = new Map(STORIES.slice(0, 80).map((document) => [String(document.id), document]));
  const some = () => Array.from({ length: random.integer(1, 6) }, () => random.pick(STORIES));
  const kinds = [
    async (stories, documents = some()) => {
      const ids = documents.map(({ id }) => String(id));
      const replaced = ids.filter((id, at) => live.has(id) || ids.indexOf(id) < at).length;
      expect(await stories.tryWrite(documents)).toEqual({ written: ids.length, replaced, rejected: [] });
      for (const document of documents) live.set(String(document.id), document);
    },
    async (stories, rows = some()) => {
      expect(await stories.merge(rows)).toMatchObject({ written: rows.length });
      for (const row of rows) live.set(String(row.id), { ...live.get(String(row.id)), ...row });
    },
    async (stories, id = random.pick([...live.keys()]), { id: _, ...fields } = random.pick(STORIES)) => {
      live.set(id, { ...live.get(id), ...fields });
      expect(await stories.patch(id, fields)).toEqual(live.get(id));
    },
    async (stories, id = random.pick([...live.keys()])) => {
      expect(await stories.delete(id)).toEqual(live.get(id));
      live.delete(id);
    },
    async (stories, source = random.pick(PLACES)) => {
      const doomed = [...live].filter(([, document]) => document.source === source);
      expect(await stories.deleteMany({ filter: `source:"${source}"` })).toBe(doomed.length);
      for (const [id] of doomed) live.delete(id);
    },
  ];
  return {
    async step() {
      await random.pick(kinds)(first.through(random.pick(brokers)));
      const oracle = new Oracle(FULL_STORIES, live.values());
      await expectExact(first.through(random.pick(brokers)), oracle, random.pick(SEARCHES));
    },
    async expectWhole(broker) {
      const exported = await first.through(broker).export();
      expect(exported).toHaveLength(live.size);
      expect(new Map(exported.map((document) => [String(document.id), document]))).toEqual(live);
    },
  };
}

test.each(Array.from({ length: scaled(2) }, (_, seed) => seed))(
  "3 to 5 to 2 to 1 to 4 partitions, under searches and every kind of write through three brokers, seed %i",
  async (seed) => {
    const random = new SeededRandom(seed);
    const interceptor = new Interceptor();
    const cluster = await localCluster({
      partitions: 3,
      wrap: interceptor.wrap,
      tuning: { ...TINY, feedPageBytes: 800 },
    });
    const brokers = [cluster.broker, cluster.newBroker(), cluster.newBroker()];
    const writers = [await writer(brokers, "mod", random), await writer(brokers, "hash", random)];
    const embedded = numbered(30, (id) => ({ body: id % 2 ? "cocoa" : "tea", v: randomVector(6, id) }));
    const vectors = await createCollection(cluster.broker, VECTORS, embedded);
    const near = await expectExact(vectors, new Oracle(VECTORS, embedded), NEAR);
    await createCollection(cluster.broker, BODY_ONLY);
    const collections = await cluster.broker.listCollections();
    const sleeper = cluster.newBroker();
    await answerTo(vectors.through(sleeper), NEAR);
    // Calls overtake each other, on their way there and back.
    const dawdle = async () => {
      while (random.oneIn(3)) await nextTurn();
    };
    interceptor.handle = (call) => dawdle().then(() => call.proceed().finally(dawdle));

    for (const partitions of [5, 2, 1, 4]) {
      let isDone = false;
      let steps = 0;
      const repeat = async (step: () => Promise<unknown>) => {
        for (; !isDone; steps++) await step().then(() => nextTurn());
      };
      const [result] = await Promise.all([
        random
          .pick(brokers)
          .repartition({ partitions })
          .finally(() => (isDone = true)),
        ...writers.map(({ step }) => repeat(step)),
        repeat(async () => expect(await answerTo(vectors.through(random.pick(brokers)), NEAR)).toEqual(near)),
      ]);
      expect(result).toEqual({ moved: true, partitions, backends: [], pauseMs: expect.any(Number) });
      expect(steps).toBeGreaterThan(10);
      await cluster.restart(partitions - 1);
      for (const { expectWhole } of writers) await expectWhole(random.pick(brokers));
    }

    expect(await answerTo(vectors.through(sleeper), NEAR)).toEqual(near);
    expect(await cluster.newBroker().listCollections()).toEqual(collections);
    const { partitions } = await sleeper.status();
    const shares = partitions.map((it) => it.collections.find(({ name }) => name === vectors.name)?.documents);
    expect(shares).toEqual([8, 8, 7, 7]);
  },
);
