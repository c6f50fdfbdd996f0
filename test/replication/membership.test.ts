import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { LocalCluster } from "../../cluster/local-cluster.ts";
import { recordKey } from "../../core/replication/set-record.ts";
import { BODY_ONLY, createCollection } from "../support/documents.ts";
import { expectFailure } from "../support/expectations.ts";
import { FaultyDirectory } from "../support/faulty-directory.ts";
import { gate } from "../support/local-clusters.ts";
import { eventually, until } from "../support/processes.ts";
import { ReplicatedCluster, unreachable } from "../support/replicas/replicated-cluster.ts";
import { useSteadyClock } from "../support/replicas/steady-clock.ts";
import { DOCUMENTS, startStocked, untilLogged } from "../support/replicas/stocked-cluster.ts";
import { afterSuite } from "../support/scratch.ts";

const defer = afterSuite();
useSteadyClock(defer);
const start = (options = {}) => startStocked(options, defer);

async function fixedCluster() {
  const directories = [new FaultyDirectory(), new FaultyDirectory()];
  const fixed = await LocalCluster.open({ partitions: 2, directories });
  const collection = await createCollection(fixed.broker, BODY_ONLY, DOCUMENTS);
  await fixed.close();
  return { directories, collection };
}

async function folderWithCollection() {
  const directory = new FaultyDirectory();
  const alone = await LocalCluster.open({ partitions: 1, directories: [directory] });
  await alone.broker.putCollection("own", BODY_ONLY);
  await alone.broker.writeDocuments("own", Buffer.from('{"id":1,"body":"mine"}'));
  await alone.close();
  return directory;
}

test.concurrent("a new replica catches up under writes, a reindex and new collections, and answers nothing until it has", async () => {
  const { cluster, collection } = await start({ replicas: 1 });
  const [comparing, compare] = [gate(), gate()];
  cluster.handle = (call) => {
    if (call.name !== "matches") return sleep(1).then(call.proceed);
    comparing.open();
    return compare.opened.then(call.proceed);
  };
  const added = await cluster.add(0, 1);
  await comparing.opened;
  await collection.reindex({ fields: { body: { type: "text", analyzer: "english" } } });
  await createCollection(cluster.broker, BODY_ONLY, DOCUMENTS.slice(0, 5));
  await expectFailure(added.replica.probe(), "UNAVAILABLE", "catching up");
  await eventually(async () =>
    expect((await cluster.broker.status()).partitions[0].replicas).toEqual([
      { address: "backend 0", role: "primary", up: true },
      { address: "backend 1", role: "joining", up: false, error: "it is catching up" },
    ]),
  );
  compare.open();
  for (let step = 0; (await cluster.inSync()).length < 2; step++) {
    await collection.write([{ id: (step * 7) % 300, body: `step ${step}` }]);
    await collection.deleteMany({ ids: [(step * 11) % 300] });
  }
  await cluster.expectEqualReplicas();
});

test.concurrent("a reindex builds on every replica, and goes on through a failover", async () => {
  const { cluster, collection, replicas } = await start({ replicas: 3 });
  let killing: Promise<void> | undefined;
  cluster.handle = (call) => {
    if (call.name === "rebuild" && call.from === replicas[0].name) killing ??= replicas[0].kill();
    return call.proceed();
  };
  await collection.reindex({ fields: { body: { type: "text", analyzer: "english" } } });
  expect(killing).toBeDefined();
  expect(await collection.total({ text: "beans" })).toBe(150);
  await replicas[0].start();
  await cluster.expectEqualReplicas();
});

test.concurrent("neither a stale replica nor an emptied folder takes the place of the last one in sync", async () => {
  const { cluster, collection, replicas } = await start();
  const [last, stale] = replicas;
  await stale.stop();
  await collection.write([{ id: 3, body: "only on the last" }]);
  await last.stop();
  const folder = last.directory;
  last.directory = new FaultyDirectory();
  await Promise.all([last.start(), stale.start()]);
  await sleep(cluster.leaseMs);
  await expectFailure(collection.search({ timeoutMs: 200 }), "UNAVAILABLE", "partition 0");
  await expectFailure(cluster.broker.checkHealth(), "UNAVAILABLE", "partition 0");

  await cluster.add(0, 1, folder);
  await cluster.expectEqualReplicas();
  expect((await eventually(() => collection.get(3))).body).toBe("only on the last");
});

test.concurrent("folders of two clusters do not make one", async () => {
  const [ours, theirs] = await Promise.all([fixedCluster(), fixedCluster()]);
  const cluster = new ReplicatedCluster(500, defer);
  await cluster.add(0, 2, ours.directories[0]);
  const foreign = await cluster.add(1, 2, theirs.directories[1]);
  await cluster.untilAllInSync();
  await expectFailure(cluster.newBroker(), "FAILED_PRECONDITION", "different clusters", `1/2 at ${foreign.name}`);
  await foreign.stop();
  cluster.etcd.keys.delete(recordKey(foreign.place));
  await cluster.add(1, 2, ours.directories[1]);
  expect(await ours.collection.through(await cluster.newBroker()).total()).toBe(DOCUMENTS.length);
});

test.concurrent("when every replica restarts at once, they find each other again", async () => {
  const { cluster, collection, replicas } = await start({ replicas: 3 });
  await Promise.all(replicas.map((backend) => backend.kill()));
  await Promise.all(replicas.map((backend) => backend.start()));
  expect(await collection.total()).toBe(DOCUMENTS.length);
  await cluster.expectEqualReplicas();
});

test.concurrent("an outage of etcd that outlasts the leases holds requests, and evicts nobody", async () => {
  const { cluster, collection, replicas } = await start({ leaseMs: 1000 });
  cluster.cut(({ to }) => to === "etcd");
  await sleep(1.2 * cluster.leaseMs);
  const waiting = [collection.total({ text: "cocoa" }), collection.write([{ id: 500, body: "meanwhile" }])];
  const calls: string[] = [];
  cluster.handle = (call) => call.proceed(calls.push(call.name));
  expect(await Promise.all(waiting)).toEqual([DOCUMENTS.length, undefined]);
  expect(await cluster.inSync()).toEqual(replicas);
  expect(calls).not.toContain("follow");
});

test.concurrent("a folder with collections of its own can found a set, and is never overwritten by one", async () => {
  const { cluster, replicas } = await start();
  const foreign = await cluster.add(0, 1, await folderWithCollection());
  await untilLogged(replicas[0], "holds collections of its own");
  expect((await foreign.contents()).collections[0].documents).toEqual(['{"id":1,"body":"mine"}']);

  const other = new ReplicatedCluster(cluster.leaseMs, defer);
  await foreign.stop();
  await other.add(0, 1, foreign.directory);
  expect(await (await other.newBroker()).getDocument("own", "1")).toContain("mine");
  await replicas[1].stop();
  await untilLogged(await other.add(0, 1, replicas[1].directory), "another cluster");
});

test.concurrent("an empty folder that starts first does not stand in for a partition of a fixed cluster", async () => {
  const { directories, collection } = await fixedCluster();
  const cluster = new ReplicatedCluster(500, defer);
  await cluster.add(0, 2, directories[0]);
  const empty = await cluster.add(1, 2);
  await cluster.untilAllInSync();
  await cluster.add(1, 2, directories[1]);
  await expectFailure(cluster.newBroker(), "FAILED_PRECONDITION", "1/2 began on an empty folder", empty.name);
  await empty.stop();
  await cluster.untilAllInSync();
  expect(await collection.through(await cluster.newBroker()).total()).toBe(DOCUMENTS.length);
});

test.concurrent("a copy of a running replica's folder is kept out", async () => {
  const { cluster, replicas } = await start();
  const copy = await cluster.add(0, 1, new FaultyDirectory(replicas[0].directory.contentsAfter("a killed process")));
  await untilLogged(copy, "a copy of the folder is running");
  await expectFailure(copy.replica.probe(), "UNAVAILABLE");
});

test.concurrent("a backend that was started by mistake does not keep its place from a later one", async () => {
  const cluster = new ReplicatedCluster(500, defer);
  await cluster.addLayout(1, 1);
  await cluster.backends[0].stop();
  await cluster.addLayout(1, 2);
  await createCollection(await cluster.newBroker(), BODY_ONLY, DOCUMENTS);
  await cluster.expectEqualReplicas();
});

test.concurrent("a new folder that last heard of an abandoned set is not tied to it by its successor's primary", async () => {
  const cluster = new ReplicatedCluster(500, defer);
  await cluster.addLayout(1, 1);
  await cluster.backends[0].stop();
  const key = recordKey(cluster.backends[0].place);
  const abandoned = await cluster.etcd.read(key);
  cluster.handle = async (call) => {
    if (call.name === "follow") return call.proceed().finally(() => cluster.reset());
    if (call.from !== "backend 2") return call.proceed();
    if (call.name === "read") return new Map([...(await call.proceed()), ...abandoned]);
    return call.name === "swap" && key in call.args[0].changes ? Promise.reject(unreachable()) : call.proceed();
  };
  await cluster.addLayout(1, 2);
  await cluster.expectEqualReplicas();
  expect(await cluster.inSync()).toEqual(cluster.backends.slice(1));
});

test.concurrent("a folder with collections of its own is not overwritten by a set that it took for abandoned", async () => {
  const cluster = new ReplicatedCluster(500, defer);
  await cluster.addLayout(1, 1);
  const [{ place, folderId }] = cluster.backends;
  const invited = gate();
  // As just after an outage of etcd: the set's one replica has its lease again, but the newcomer has not seen that.
  cluster.handle = async (call) => {
    if (call.name === "follow") return call.proceed().finally(invited.open);
    if (call.from !== "backend 1") return call.proceed();
    if (call.name === "read") return new Map([...(await call.proceed())].filter(([key]) => !key.endsWith(folderId)));
    return call.name === "swap" && recordKey(place) in call.args[0].changes
      ? Promise.reject(unreachable())
      : call.proceed();
  };
  const full = await cluster.add(0, 1, await folderWithCollection());
  await invited.opened;
  await sleep(cluster.leaseMs / 4);
  expect((await full.contents()).collections).toMatchObject([{ documents: ['{"id":1,"body":"mine"}'] }]);
  cluster.reset();
  await untilLogged(full, "holds collections of its own");
});

test.concurrent("a broker refuses backends that disagree on the number of partitions", async () => {
  const cluster = new ReplicatedCluster(500, defer);
  await Promise.all([cluster.add(0, 2), cluster.add(1, 3)]);
  await until(() => cluster.etcd.keys.size === 4);
  await expectFailure(cluster.newBroker(), "FAILED_PRECONDITION", "0/2", "1/3");
});
