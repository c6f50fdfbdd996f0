import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { centreOf, encodeRows, QuantizedQuery } from "../../backend/vectors/quantized.ts";
import { ScanWindow } from "../../backend/vectors/scan-window.ts";
import { STRATEGY_NAMES } from "../../broker/planner/strategies.ts";
import { LIMITS } from "../../core/limits.ts";
import { createCollection, numbered } from "../support/documents.ts";
import { expectExact, expectPages } from "../support/expectations.ts";
import { given, sometimes } from "../support/generators/choices.ts";
import { runs, sample, scaled } from "../support/generators/runs.ts";
import { searches } from "../support/generators/searches.ts";
import { FULL_STORIES, story } from "../support/generators/stories.ts";
import { hostileVector, METRICS, randomVector, shape } from "../support/generators/vectors.ts";
import { LAYOUTS, localCluster, TINY } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";
import { similarityOf } from "../support/oracle/vectors.ts";

function boundsOf(metric, query: number[], vector: number[], centredOn?: number[]) {
  const centre = centredOn ? centreOf([Float32Array.from(centredOn)], metric) : new Float32Array(query.length);
  const quantized = new QuantizedQuery(Float32Array.from(query), centre, metric);
  const window = ScanWindow.shared;
  window.bytes.fill(0x7f).set(encodeRows([Float32Array.from(vector)], centre, metric));
  window.slots[0] = 0;
  window.multiply(quantized.codes, 1);
  return ([-1, 1] as const).map((side) => quantized.bound(side, window.slots[0], window.doubles, 0));
}

describe.each(METRICS)("%s", (metric) => {
  test.each([
    [[1, 2, 3, 7, 8, 9, 15, 16, 17, 33], 2500],
    [[100, 384, 516, 517, 1023], 400],
    [[LIMITS.dimensions - 1, LIMITS.dimensions], 25],
  ])("the quantized bounds hold for hostile vectors of %j dimensions", async (sizes, count) => {
    const triples = fc.tuple(fc.constantFrom(...sizes), shape, fc.boolean()).chain(([dimensions, kind, isAlike]) => {
      const vector = hostileVector(dimensions, isAlike ? fc.constant(kind) : shape);
      return fc.tuple(vector, vector, vector);
    });
    const holds = (query, vector, other) => {
      const score = similarityOf(metric, query, vector);
      const bounds = [undefined, other, vector, query].map((centre) => boundsOf(metric, query, vector, centre));
      return bounds.every(([floor, ceiling]) => floor <= score && score <= ceiling);
    };
    await fc.assert(
      fc.property(triples, ([query, vector, other]) => holds(query, vector, other) && holds(vector, vector, other)),
      runs(count),
    );
  });

  test("the greatest sum of codes fits 32 bits", () => {
    for (const dimensions of [516, 517, LIMITS.dimensions]) {
      const ones = Array(dimensions).fill(1);
      const [floor, ceiling] = boundsOf(metric, ones, ones);
      expect(floor).toBeLessThanOrEqual(similarityOf(metric, ones, ones));
      expect(floor).toBeCloseTo(ceiling, 1);
    }
  });

  test("a large component that all vectors share, and one huge vector, leave few to rescore", async () => {
    const cluster = await localCluster({ partitions: 1 });
    const definition = { fields: { v: { type: "vector", dimensions: 64, metric } } };
    const skewed = (seed: number) => randomVector(64, seed).with(5, 40);
    const documents = numbered(1000, (id) => ({ v: skewed(id).map((value) => (id === 0 ? value * 1e20 : value)) }));
    const collection = await createCollection(cluster.broker, definition, documents);
    const search = { vector: { field: "v", values: skewed(-1) }, select: [], explain: true };
    const { explain } = await expectExact(collection, new Oracle(definition, documents), search);
    expect(explain.partitions[0].vectors.rescored).toBeLessThan(250);
  });

  test("every shape of hostile vector is ranked as by brute force", async () => {
    const cluster = await localCluster({ partitions: 2 });
    for (const [at, kind] of (await sample(shape, scaled(14))).entries()) {
      const dimensions = [5, 19, 40][at % 3];
      const definition = { fields: { v: { type: "vector", dimensions, metric } } };
      const vectors = await sample(hostileVector(dimensions, at % 4 ? fc.constant(kind) : shape, 150), 154);
      const documents = numbered(150, (id) => ({
        v: id === 0 && metric !== "cosine" ? Array(dimensions).fill(0) : vectors[id],
      }));
      const collection = await createCollection(cluster.broker, definition, documents);
      const oracle = new Oracle(definition, documents);
      for (const values of [documents[0].v, ...vectors.slice(150)]) {
        await expectExact(collection, oracle, { vector: { field: "v", values }, limit: 5, select: [] });
      }
      await expectPages(() => collection, oracle, { vector: { field: "v", id: 7 }, limit: 40, select: [] });
    }
  });
});

test("a ceiling that only equals the bar can still win on id", async () => {
  const cluster = await localCluster({ partitions: 1 });
  const definition = { fields: { v: { type: "vector", dimensions: 2, metric: "dot" } } };
  // The winners come after a first batch has set the bar.
  const documents = numbered(2100, (id) => ({ v: [id, -1] })).toReversed();
  const collection = await createCollection(cluster.broker, definition, documents);
  await cluster.compact();
  // Only for a zero vector is the bound exact.
  expect(await collection.ids({ vector: { field: "v", values: [0, 0] }, limit: 2 })).toEqual(["0", "1"]);
});

const VECTOR_FIELDS = { cosine: 3, dot: 17, l2: 2 };
const WITH_VECTORS = {
  ...FULL_STORIES,
  fields: {
    ...FULL_STORIES.fields,
    ...Object.fromEntries(METRICS.map((it) => [it, { type: "vector", dimensions: VECTOR_FIELDS[it], metric: it }])),
  },
};
const vectorIn = (field: string) => hostileVector(VECTOR_FIELDS[field], fc.constantFrom(0, 0, 9, 8, 6), 12);
const vectorFields = fc.record(
  Object.fromEntries(
    METRICS.map((it) => [it, fc.oneof({ weight: 8, arbitrary: vectorIn(it) }, fc.constantFrom(null, []))]),
  ),
  { requiredKeys: ["cosine"], noNullPrototype: true },
);
const vectorKeys = given({
  vector: fc.constantFrom(...METRICS).chain((field) => vectorIn(field).map((values) => ({ field, values }))),
  fusion: fc.oneof(
    fc.constant(undefined),
    given({ window: fc.integer({ min: 1, max: 25 }), rankConstant: sometimes(2, fc.nat(3)) }),
    given({
      method: fc.constant("score"),
      window: sometimes(2, fc.integer({ min: 1, max: 25 })),
      weight: fc.constantFrom(0, 0.3, 1, undefined),
    }),
  ),
  disable: sometimes(5, fc.subarray(STRATEGY_NAMES)),
});

test.each(LAYOUTS)(
  "on %i partitions, vector and hybrid searches equal brute force as documents change",
  async (partitions) => {
    const cluster = await localCluster({ partitions, tuning: { ...TINY, vectorBytes: 1000 } });
    const collection = await createCollection(cluster.broker, WITH_VECTORS);
    const changes = await sample(fc.tuple(story, story, vectorFields, vectorFields), 400);
    const live = new Map<string, object>();
    let changed = 0;
    async function change() {
      const [written, other, vectors, merged] = changes[changed++ % changes.length];
      await collection.write([{ ...written, ...vectors }]);
      live.set(String(written.id), { ...written, ...vectors });
      const old = live.get(String(other.id));
      if (old && changed % 3 === 0) live.delete(String((await collection.delete(other.id)).id));
      else if (old) live.set(String(other.id), await collection.patch(other.id, merged));
      if (changed % 40 === 0) await cluster.compact();
    }
    while (changed < 70) await change();

    const kinds = { fused: 0, alone: 0 };
    for (const [at, [words, keys]] of (await sample(fc.tuple(searches(), vectorKeys), scaled(160))).entries()) {
      if (at % 3 === 0) await change();
      // Not between pages, since a restart ends a cursor.
      if (at % 60 === 0) await cluster.restart(at % partitions);
      const oracle = new Oracle(WITH_VECTORS, live.values());
      const { field } = keys.vector;
      const source = [...live.values()].filter((it) => it[field]?.length)[at % 20];
      const search = {
        ...words,
        ...(at % 4 === 0 && { query: undefined, text: undefined, like: undefined }),
        ...(at % 15 < 2 && { query: undefined, text: undefined, like: { id: source.id } }),
        ...keys,
        ...(at % 5 === 0 && { vector: { field, id: source.id } }),
      };
      const { hits } = await expectExact(collection, oracle, search);
      if (hits.length > 0) kinds[oracle.search({ ...search, explain: true }).hits[0].fusion ? "fused" : "alone"]++;
      if (at % 7 > 0) continue;
      const beforePage = (page: number) => (page > 0 ? change().then(() => collection) : collection);
      await expectPages(beforePage, oracle, { ...search, limit: 3 + (at % 9) }, 4);
    }
    expect(Math.min(kinds.fused, kinds.alone)).toBeGreaterThan(25);
  },
);

describe("a segment of many blocks", () => {
  const definition = {
    fields: { v: { type: "vector", dimensions: 72 }, share: { type: "number" }, kind: { type: "number" } },
  };
  const documents = numbered(7000, (id) => ({
    share: (id * 7919) % 1000,
    kind: id % 4,
    ...((id < 3000 || id % 5 > 0) && { v: randomVector(72, id % 6500) }),
  }));
  const below = (lt: number) => ({ field: "share", lt });
  const vector = { field: "v", values: randomVector(72, 77) };

  test.each([
    ["in memory", {}],
    ["read from its file each time", { vectorBytes: 1 }],
  ])("with its quantized vectors %s, is exact, and reads little more than it must", async (_, tuning) => {
    const cluster = await localCluster({ partitions: 1, tuning });
    const collection = await createCollection(cluster.broker, definition, documents);
    await cluster.compact();
    await collection.deleteMany({ filter: "share:>=900" });
    const live = documents.filter(({ share }) => share < 900);
    const oracle = new Oracle(definition, live);
    for (const share of [2, 40, 500, 1000]) {
      const search = { vector, filter: below(share), select: [], count: true, explain: true };
      const { explain, total } = await expectExact(collection, oracle, search);
      const { scanned, scannedBytes, rescored } = explain.partitions[0].vectors;
      expect([scanned, scannedBytes]).toEqual([total, total * (72 + 24)]);
      expect(rescored).toBeLessThan(50);
    }
    for (const keys of [{ collapse: "kind" }, { sort: [{ field: "share" }, { field: "_score" }] }]) {
      const { explain } = await expectExact(collection, oracle, { vector, ...keys, select: [], explain: true });
      expect(explain.partitions[0].vectors.rescored).toBeLessThan(200);
    }
    const { explain } = await collection.search({ vector, select: [], explain: true });
    expect(explain.partitions[0].bytesRead > 500_000).toBe("vectorBytes" in tuning);
    // Searches that pause share the kernel's memory.
    const others = [2, 3, 4].map((id) => ({ vector: { field: "v", id }, limit: 700 * id, select: [] }));
    await Promise.all(others.map((search) => expectExact(collection, oracle, search)));
    await expectPages(() => collection, oracle, { vector, limit: 2500, select: [] });
  });
});
