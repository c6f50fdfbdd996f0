import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { LocalPartition } from "../../backend/local-partition.ts";
import { promote } from "../../cluster/replicas/promote.ts";
import { BODY_ONLY, createCollection } from "../support/documents.ts";
import { expectFailure } from "../support/expectations.ts";
import { eventually, until } from "../support/processes.ts";
import { ReplicatedCluster } from "../support/replicas/replicated-cluster.ts";
import { useSteadyClock } from "../support/replicas/steady-clock.ts";
import { DOCUMENTS, startStocked, untilLogged } from "../support/replicas/stocked-cluster.ts";
import { afterSuite } from "../support/scratch.ts";

const defer = afterSuite();
useSteadyClock(defer);
const start = (options = {}) => startStocked(options, defer);

/** Destroys the only replica that has `change`, and promotes the other. */
async function loseChange({ cluster, replicas: [last, stale] }, change) {
  await stale.stop();
  const result = await change();
  await last.stop();
  await stale.start();
  await eventually(() => promote(cluster.etcd, stale.place, stale.name));
  await cluster.untilAllInSync();
  return result;
}

test.concurrent("an operator can promote a stale replica once the last is gone, and no sooner", async () => {
  const { cluster, collection, replicas } = await start();
  const [last, stale] = replicas;
  await expectFailure(promote(cluster.etcd, stale.place, stale.name), "FAILED_PRECONDITION", "needs no promotion");
  await stale.stop();
  await collection.write([{ id: 3, body: "lost" }]);
  await last.stop();
  await stale.start();
  const empty = await cluster.add(0, 1);
  await untilLogged(empty, "waits for a replica that has them all");
  await expectFailure(promote(cluster.etcd, empty.place, empty.name), "FAILED_PRECONDITION", "never been a replica");
  await eventually(() => promote(cluster.etcd, stale.place, stale.name));
  expect(await eventually(() => collection.get(3))).toEqual(DOCUMENTS[3]);
  await cluster.expectEqualReplicas();
});

test.concurrent.each([
  { missed: "later revisions", isForked: false },
  { missed: "a revision whose number it has used itself", isForked: true },
])("a promoted replica of partition 0 that missed $missed undoes none", async ({ isForked }) => {
  const { cluster, collection, replicas } = await start({ partitions: 2 });
  const later = await loseChange({ cluster, replicas }, async () => {
    if (isForked) {
      const alone = await LocalPartition.open({ directory: replicas[1].directory, ...replicas[1].place });
      await alone.putCatalog({ ...alone.savedCatalog, revision: alone.savedCatalog.revision + 1 }, true);
      await alone.close();
    } else await collection.reindex({ fields: { body: { type: "text", analyzer: "english" } } });
    return createCollection(cluster.broker, BODY_ONLY, DOCUMENTS);
  });

  const restarted = await cluster.newBroker();
  for (const name of ["a", "b", "c", "d", "e"]) await eventually(() => restarted.putCollection(name, BODY_ONLY));
  expect(await later.through(restarted).total()).toBe(DOCUMENTS.length / 2);
  expect(await collection.through(restarted).total({ text: "beans" })).toBe(isForked ? 0 : 150);

  // From then on, partition 0 is trusted by itself.
  for (const backend of await cluster.inSync(1)) await backend.stop();
  const partial = await collection.through(await cluster.newBroker()).search({ allowPartial: true, timeoutMs: 2000 });
  expect(partial.missingPartitions).toEqual([1]);
});

test.concurrent("a promoted replica follows a reindex that its outdated documents do not fit", async () => {
  const { cluster, collection, replicas } = await start({ partitions: 2 });
  await collection.write([{ id: 2, body: "cocoa", year: "unknown" }]);
  await loseChange({ cluster, replicas }, async () => {
    await collection.deleteMany({ ids: [2] });
    await collection.reindex({ fields: { body: { type: "text" }, year: { type: "number" } } });
  });
  await eventually(() => cluster.broker.putCollection("later", BODY_ONLY));
  expect(await collection.total()).toBe(DOCUMENTS.length - 1);
});

test.concurrent("revisions that only a broker remembers do not replace those made after a promotion", async () => {
  const { cluster, collection, replicas } = await start();
  await loseChange({ cluster, replicas }, async () => {
    for (const name of ["a", "b", "c"]) await cluster.broker.putCollection(name, BODY_ONLY);
  });
  const later = await createCollection(await cluster.newBroker(), BODY_ONLY, DOCUMENTS);
  await expectFailure(cluster.broker.search("c", {}), "NOT_FOUND");
  await cluster.broker.putCollection("d", BODY_ONLY);
  expect([await collection.total(), await later.total()]).toEqual([DOCUMENTS.length, DOCUMENTS.length]);
});

test.concurrent("a replica that was down when etcd lost its data counts as older than any since", async () => {
  const { cluster, replicas } = await start();
  const [first, second] = replicas;
  await second.stop();
  for (let round = 0; round < 3; round++) {
    const passing = await cluster.add(0, 1);
    await cluster.untilAllInSync();
    await passing.stop();
  }
  await first.stop();
  cluster.etcd.wipe();
  await second.start();
  await eventually(() => promote(cluster.etcd, second.place, second.name));
  await cluster.untilAllInSync();
  await second.stop();
  cluster.etcd.wipe();
  for (const backend of [first, second]) await backend.start();
  await until(() => [...cluster.etcd.keys.keys()].filter((key) => key.startsWith("sets/")).length === 2);
  await expectFailure(promote(cluster.etcd, first.place, first.name), "FAILED_PRECONDITION", `${second.name} was in`);
});

test.concurrent("when etcd loses its data, a stale replica is not promoted over a whole one", async () => {
  const { cluster, collection, replicas } = await start();
  const [whole, stale] = replicas;
  await stale.stop();
  await collection.write([{ id: 3, body: "only on one" }]);
  await whole.stop();
  cluster.etcd.wipe();
  await Promise.all(replicas.map((backend) => backend.start()));
  for (const backend of replicas) await untilLogged(backend, "etcd has no record");
  await expectFailure(promote(cluster.etcd, stale.place, stale.name), "FAILED_PRECONDITION", `${whole.name} was in`);
  await promote(cluster.etcd, whole.place, whole.name);
  expect((await eventually(() => collection.get(3))).body).toBe("only on one");
  await cluster.expectEqualReplicas();
});

test.concurrent("when etcd loses its data, no folder is overwritten and an operator says which to trust", async () => {
  const { cluster, collection, replicas } = await start();
  cluster.etcd.wipe();
  for (const backend of replicas) await untilLogged(backend, "etcd has no record of partition 0/1");
  await untilLogged(await cluster.add(0, 1), "etcd has no record of partition 0/1");
  await promote(cluster.etcd, replicas[1].place, replicas[1].name);
  expect(await eventually(() => collection.total())).toBe(DOCUMENTS.length);
  await cluster.expectEqualReplicas();
});

test.concurrent("an empty folder does not stand in for a partition whose replicas were down when etcd lost its data", async () => {
  const cluster = new ReplicatedCluster(500, defer);
  await cluster.addLayout(2, 1);
  const collection = await createCollection(await cluster.newBroker(), BODY_ONLY, DOCUMENTS);
  const [up, down] = cluster.backends;
  await down.stop();
  cluster.cut(({ from }) => from === "broker 0");
  await sleep(0);
  cluster.etcd.wipe();
  const empty = await cluster.add(1, 2);
  await eventually(() => promote(cluster.etcd, up.place, up.name));
  await Promise.all([cluster.inSync(0), cluster.inSync(1)]);
  await expectFailure(cluster.newBroker(), "FAILED_PRECONDITION", "1/2 began on an empty folder");
  await Promise.all([empty.stop(), down.start()]);
  await eventually(() => promote(cluster.etcd, down.place, down.name));
  expect(await collection.through(await cluster.newBroker()).total()).toBe(DOCUMENTS.length);
});
