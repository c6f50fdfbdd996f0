import { expect, test } from "vitest";
import { MemoryDirectory } from "../../backend/storage/memory-directory.ts";
import { Deadline } from "../../core/deadline.ts";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { expectExact, expectFailure, expectPages } from "../support/expectations.ts";
import { gate } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";
import { isPending, movingCluster, SEARCH, stepOf, story, unreachable } from "./moving-cluster.ts";

/** Holds up the first call that `isWanted` picks, until `resume`. */
function holdFirst(interceptor, isWanted) {
  const [reached, resumed] = [gate(), gate()];
  let isFirst = true;
  interceptor.handle = async (call) => {
    if (isFirst && isWanted(call)) {
      isFirst = false;
      reached.open();
      await resumed.opened;
    }
    return call.proceed();
  };
  return { reached: reached.opened, resume: resumed.open };
}

test("a broker that slept through the switch sees later writes, by every way of asking", async () => {
  const { broker, cluster, put, idleBroker, expectWhole, news } = await movingCluster();
  const sleepers = await Promise.all(Array.from({ length: 7 }, idleBroker));
  await broker.repartition({ partitions: 2 });
  await put(3, "coffee");
  await expectWhole(2, sleepers[0]);
  expect(await sleepers[1].get(3)).toEqual({ id: 3, body: "coffee" });
  expect(await sleepers[2].search({ text: "coffee", allowPartial: true })).toMatchObject({
    hits: [{ id: "3" }],
    missingPartitions: [],
  });
  expect((await sleepers[3].service.suggest(news.name, { text: "cof" })).completions).toHaveLength(1);
  await put(4, "through a stale broker", sleepers[4]);
  await createCollection(sleepers[5].service, BODY_ONLY);
  expect((await sleepers[6].service.status()).partitions).toHaveLength(2);
  expect(await broker.listCollections()).toHaveLength(2);
  await expectWhole(2, news.through(cluster.newBroker()));
});

test("a health check is enough for an idle broker to follow, after which the old backends may go", async () => {
  const { broker, old, idleBroker, expectWhole } = await movingCluster();
  const idle = await idleBroker();
  await broker.repartition({ partitions: 2 });
  old.handle = (call) => (call.partition === 2 ? call.proceed() : unreachable());
  await idle.service.checkHealth();
  old.handle = unreachable;
  await expectWhole(2, idle);
});

test("a write that was given up before the switch never overwrites one acknowledged after it", async () => {
  const { broker, old, put, idleBroker, expectWhole, news } = await movingCluster();
  const other = await idleBroker();
  const { reached, resume } = holdFirst(old, ({ name }) => name === "write");
  const cancellation = new Deadline(60_000);
  const delayed = other.service.patchDocument(news.name, "7", '{"body": "delayed"}', cancellation);
  await reached;
  cancellation.cancel();
  await broker.repartition({ partitions: 5 });
  await put(7, "later");
  resume();
  await expectFailure(delayed, "CANCELLED");
  await expectWhole(5);
});

test("a batch that straddles the switch writes each row once", async () => {
  const { broker, old, put, live, idleBroker, expectWhole } = await movingCluster();
  const other = await idleBroker();
  const { reached, resume } = holdFirst(old, ({ name, partition }) => name === "write" && partition === 1);
  const rows = numbered(6, () => ({ body: "batch" }), 37);
  const batch = other.tryWrite([...rows, "{"]);
  await reached;
  await broker.repartition({ partitions: 2 });
  for (const row of rows) live.set(row.id, row);
  await put(39, "after its row of the batch");
  resume();
  expect(await batch).toMatchObject({ written: 6, replaced: 3, rejected: [{ line: 7 }] });
  await expectWhole(2);
});

test("writes wait while the switch is checked, and searches do not", async () => {
  const { broker, old, put, news, live, expectWhole } = await movingCluster();
  const { reached, resume } = holdFirst(old, (call) => stepOf(call) === "moved");
  const moving = broker.repartition({ partitions: 4 });
  await reached;
  const write = put(1, "held");
  expect(await isPending(write)).toBe(true);
  await expectExact(news, new Oracle(BODY_ONLY, live.values()), SEARCH);
  resume();
  await Promise.all([write, moving]);
  await expectWhole(4);
});

test("a write that is still waiting for the disk when the freeze begins is copied too", async () => {
  const directory = new MemoryDirectory();
  const openForWriting = directory.openForWriting.bind(directory);
  let sync = async () => {};
  directory.openForWriting = async (name) => ({ ...(await openForWriting(name)), sync: () => sync() });
  const { broker, old, put, expectWhole } = await movingCluster(1, 10, { directories: [directory] });
  const { reached, resume } = holdFirst(old, (call) => stepOf(call) === "frozen");
  const moving = broker.repartition({ partitions: 2 });
  await reached;
  const [syncing, synced] = [gate(), gate()];
  sync = () => Promise.resolve(syncing.open()).then(() => synced.opened);
  const write = put(1, "slow");
  await syncing.opened;
  resume();
  expect(await isPending(moving)).toBe(true);
  synced.open();
  await Promise.all([write, moving]);
  await expectWhole(2);
});

test("a command that hangs in the freeze is overruled by a waiting write, and then copies that too", async () => {
  const { broker, old, put, idleBroker, expectWhole } = await movingCluster();
  const other = await idleBroker();
  const { reached, resume } = holdFirst(old, (call) => stepOf(call) === "moved");
  const moving = broker.repartition({ partitions: 4 });
  await reached;
  await put(1, "let in", other);
  await expectWhole(3);
  resume();
  await moving;
  await expectWhole(4);
});

test("the new layout takes no write until every old partition is fenced", async () => {
  const { broker, old, fresh, put, idleBroker, expectWhole } = await movingCluster();
  const other = await idleBroker();
  old.handle = (call) => (stepOf(call) === "moved" && call.partition === 2 ? unreachable() : call.proceed());
  const steps = new Set();
  fresh.handle = (call) => steps.add(stepOf(call)) && call.proceed();
  await expectFailure(broker.repartition({ partitions: 2 }), "UNAVAILABLE", "partition 2", "the switch is decided");
  await expectFailure(put(0, "too early"), "UNAVAILABLE", "partition 2");
  expect(await other.get(2)).toEqual({ id: 2, ...story(2) });
  expect(steps).not.toContain("arrived");
  old.reset();
  await put(2, "now");
  await expectWhole(2, other);
  expect(await broker.cancelRepartition()).toEqual({ cancelled: false });
});

test("a copy from a command that was taken over cannot undo a write after the switch", async () => {
  const { broker, cluster, fresh, put, expectWhole } = await movingCluster();
  // It has read a page, and has yet to fetch its ticket.
  const { reached, resume } = holdFirst(fresh, ({ name }) => name === "ticket");
  const first = broker.repartition({ partitions: 1 });
  await reached;
  await cluster.newBroker().repartition({ partitions: 1 });
  for (let id = 0; id < 40; id++) await put(id, "later");
  resume();
  expect(await first).toMatchObject({ partitions: 1 });
  await expectWhole(1);
});

test("cursors and exports go on from their snapshots, through any broker", async () => {
  const { broker, cluster, news, live, put } = await movingCluster();
  const before = [...live.values()];
  const pieces = broker.exportDocuments(news.name);
  let exported = `${(await pieces.next()).value}`;
  const onPage = async (page: number) => {
    if (page === 1) await broker.repartition({ partitions: 3 + 2 });
    if (page > 0) await put(page, "changed");
    return page % 2 ? news : news.through(cluster.newBroker());
  };
  await expectPages(onPage, new Oracle(BODY_ONLY, before), { ...SEARCH, limit: 7 });
  for await (const piece of pieces) exported += piece;
  expect(new Set(exported.trim().split("\n"))).toEqual(new Set(before.map((document) => JSON.stringify(document))));
  await expectPages(() => news, new Oracle(BODY_ONLY, live.values()), { ...SEARCH, limit: 7 });
});
