import { expect, test } from "vitest";
import { BODY_ONLY, createCollection, jsonLines, numbered } from "../support/documents.ts";
import { expectFailure } from "../support/expectations.ts";
import { gate, localCluster } from "../support/local-clusters.ts";
import { movingCluster, stepOf, story, unreachable } from "./moving-cluster.ts";

const WITH_NUMBER = { fields: { ...BODY_ONLY.fields, n: { type: "number" } } };

test("a second command resumes, and copies only what the first did not", async () => {
  const { cluster, broker, fresh, news, live, put, interrupt, expectWhole } = await movingCluster();
  await interrupt(2);
  expect((await broker.status()).repartition).toEqual({ partitions: 2, backends: [] });
  await put(1, "changed meanwhile");
  await news.delete(0).then(() => live.delete(0));
  await expectWhole(3);
  await expectFailure(broker.repartition({ partitions: 4 }), "FAILED_PRECONDITION", "to 2 partitions", "cancel");
  await expectFailure(broker.repartition({ partitions: 3 }), "FAILED_PRECONDITION", "to 2 partitions", "cancel");
  const written: string[] = [];
  fresh.handle = (call) => {
    if (call.name === "write") written.push(...call.args[0].ids);
    return call.proceed();
  };
  await cluster.newBroker().repartition({ partitions: 2 });
  expect(written).toEqual(expect.arrayContaining(["0", "1"]));
  expect(written.length).toBeLessThan(35);
  await expectWhole(2);
  expect((await broker.status()).repartition).toBeUndefined();
  expect(await broker.repartition({ partitions: 2 })).toEqual({
    moved: false,
    partitions: 2,
    backends: [],
    pauseMs: 0,
  });
});

test.each([
  [4, 4],
  [4, 2],
])("of two commands at once, for %i and %i partitions, one succeeds", async (...counts) => {
  const { cluster, expectWhole } = await movingCluster();
  const outcomes = await Promise.allSettled(
    counts.map((partitions) => cluster.newBroker().repartition({ partitions })),
  );
  const winner = outcomes.findIndex(({ status }) => status === "fulfilled");
  expect(outcomes[1 - winner]).toMatchObject({ reason: { code: "FAILED_PRECONDITION" } });
  await expectWhole(counts[winner]);
});

test.each(["copying", "frozen"])(
  "cancelling while %s stops the command, and empties the new partitions",
  async (step) => {
    const { cluster, broker, old, fresh, put, expectWhole } = await movingCluster();
    const catalogs = new Map();
    let cancelling: Promise<unknown> | undefined;
    const cancelOnce = (isTime) => async (call) => {
      if (isTime(call)) {
        cancelling ??= cluster.newBroker().cancelRepartition();
        await cancelling;
      }
      if (stepOf(call) === "staged") catalogs.set(call.partition, call.args[0].collections);
      return call.proceed();
    };
    old.handle = cancelOnce((call) => stepOf(call) === "moved");
    fresh.handle = cancelOnce((call) => step === "copying" && call.name === "write");
    await expectFailure(broker.repartition({ partitions: 2 }), "FAILED_PRECONDITION", "was cancelled");
    expect(await cancelling).toEqual({ cancelled: true });
    expect([...catalogs.values()]).toEqual([[], []]);
    await put(1, "goes on");
    await expectWhole(3);
    old.reset();
    fresh.reset();
    await broker.repartition({ partitions: 5 });
    await expectWhole(5);
  },
);

test("a repartition whose new backends are gone can still be cancelled", async () => {
  const { broker, fresh, interrupt, expectWhole } = await movingCluster();
  await interrupt(2);
  fresh.handle = unreachable;
  expect(await broker.cancelRepartition()).toEqual({
    cancelled: true,
    warning: expect.stringContaining("may still hold"),
  });
  await expectWhole(3);
});

const SABOTAGE = {
  "loses a document": [
    ({ ids, jsonLines: lines }) => ({ ids: ids.slice(1), jsonLines: lines.subarray(lines.indexOf(10) + 1) }),
    "documents of",
  ],
  "changes a letter": [
    ({ jsonLines: lines }) => ({ jsonLines: Buffer.from(`${lines}`.replace("cocoa", "cacao")) }),
    "other documents",
  ],
  "adds a document": [
    ({ ids, jsonLines: lines }) => ({ ids: ["x", ...ids], jsonLines: jsonLines([{ id: "x" }, `${lines}`]) }),
    "documents of",
  ],
};

test.each(Object.keys(SABOTAGE))("a copy that %s fails the check, and the next command repairs it", async (how) => {
  const { broker, fresh, put, expectWhole } = await movingCluster();
  const [spoil, mention] = SABOTAGE[how];
  fresh.handle = (call) => {
    if (call.name !== "write") return call.proceed();
    fresh.reset();
    return call.proceed({ ...call.args[0], ...spoil(call.args[0]) }, call.args[1]);
  };
  await expectFailure(
    broker.repartition({ partitions: 2 }),
    "DATA_LOSS",
    "nothing was switched",
    "new partition",
    mention,
  );
  await put(50, "writes go on");
  await expectWhole(3);
  await broker.repartition({ partitions: 2 });
  await expectWhole(2);
});

test("new backends that count tokens differently fail the check", async () => {
  const { broker, fresh } = await movingCluster();
  fresh.handle = async (call) => {
    const reply = await call.proceed();
    return call.name === "statistics" ? { ...reply, result: { ...reply.result, fieldTokens: [1] } } : reply;
  };
  await expectFailure(broker.repartition({ partitions: 2 }), "DATA_LOSS", "analyze the text");
});

test.each(["copying", "frozen"])("collections that change while %s arrive as they then are", async (step) => {
  const { broker, old, fresh, news, expectWhole } = await movingCluster();
  const doomed = await createCollection(broker, BODY_ONLY, numbered(5, story));
  const [reached, changed] = [gate(), gate()];
  const [interceptor, isTime] =
    step === "copying" ? [fresh, (call) => call.name === "write"] : [old, (call) => stepOf(call) === "moved"];
  interceptor.handle = async (call) => {
    if (isTime(call)) await Promise.resolve(reached.open()).then(() => changed.opened);
    return call.proceed();
  };
  const moving = broker.repartition({ partitions: 2 });
  await reached.opened;
  const added = await createCollection(broker, BODY_ONLY, numbered(9, story));
  await broker.deleteCollection(doomed.name);
  await broker.putCollection(news.name, { ...BODY_ONLY, synonyms: [["chai", "tea"]] });
  await expectFailure(news.reindex(WITH_NUMBER), "FAILED_PRECONDITION", "repartition");
  const collections = await broker.listCollections();
  changed.open();
  await moving;
  expect(await broker.listCollections()).toEqual(collections);
  expect(await added.total()).toBe(9);
  expect(await news.total({ text: "chai" })).toBe(34);
  await news.reindex(WITH_NUMBER);
  await broker.repartition({ partitions: 4 });
  await expectWhole(4);
});

test("a cluster with no collection moves, and so does one with many", async () => {
  const { broker } = await localCluster({ partitions: 2 });
  await broker.repartition({ partitions: 1 });
  const collections = [];
  while (collections.length < 20)
    collections.push(await createCollection(broker, BODY_ONLY, numbered(collections.length, story)));
  await broker.repartition({ partitions: 3 });
  expect((await broker.status()).partitions).toHaveLength(3);
  expect(await Promise.all(collections.map((collection) => collection.total()))).toEqual([...collections.keys()]);
});

test("a pending reindex, and a number of partitions out of range, are refused", async () => {
  const { broker, old, news } = await movingCluster();
  for (const partitions of [0, 1.5, 1025])
    await expectFailure(broker.repartition({ partitions }), "INVALID_ARGUMENT", "partitions");
  old.handle = async (call) => {
    if (call.name !== "rebuild") return call.proceed();
    old.reset();
    await expectFailure(broker.repartition({ partitions: 2 }), "FAILED_PRECONDITION", "is being reindexed");
    return call.proceed();
  };
  await news.reindex(WITH_NUMBER);
});

test("a copy that falls too far behind compares again, and loses nothing", async () => {
  const { broker, fresh, news, live, expectWhole } = await movingCluster(1, 40, { tuning: { feedIds: 5 } });
  const flood = numbered(30, () => ({ body: "flood" }), 20);
  fresh.handle = async (call) => {
    if (call.name === "write") await Promise.resolve(fresh.reset()).then(() => news.write(flood));
    return call.proceed();
  };
  for (const document of flood) live.set(document.id, document);
  await broker.repartition({ partitions: 3 });
  await expectWhole(3);
});
