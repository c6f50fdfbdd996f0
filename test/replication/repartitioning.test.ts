import { expect, test } from "vitest";
import { readSet, swapRecord } from "../../core/replication/set-record.ts";
import { expectFailure } from "../support/expectations.ts";
import { SEED } from "../support/generators/runs.ts";
import { eventually } from "../support/processes.ts";
import { ReplicatedCluster, unreachable } from "../support/replicas/replicated-cluster.ts";
import { useSteadyClock } from "../support/replicas/steady-clock.ts";
import { Traffic } from "../support/replicas/traffic.ts";
import { afterSuite } from "../support/scratch.ts";

const defer = afterSuite();
useSteadyClock(defer);

test.concurrent("replicas repartition through a failover, and back again on new folders, while one broker hears nothing", async () => {
  const cluster = await ReplicatedCluster.start({ partitions: 2 }, defer);
  const away = await cluster.newBroker();
  const traffic = await Traffic.start(() => [cluster.broker], { layouts: [2, 3], seed: SEED, restMs: 20 });
  await away.listCollections();
  const first = [...cluster.backends];

  await cluster.addLayout(3, 2);
  const [primary] = await cluster.inSync();
  let killing: Promise<void> | undefined;
  cluster.handle = async (call) => {
    const reply = await call.proceed();
    // The primary dies with the commit on every replica, and before it can say so.
    if (call.name === "mirror" && call.args[0].steps.some(({ catalog }) => catalog.includes('"moved"'))) {
      killing ??= primary.kill();
    }
    return reply;
  };
  await eventually(() => cluster.broker.repartition({ partitions: 3 }));
  expect(killing).toBeDefined();
  await Promise.all(first.map((backend) => backend.stop()));

  await cluster.addLayout(2, 2);
  expect(await cluster.broker.repartition({ partitions: 2 })).toMatchObject({ moved: true, partitions: 2 });
  await traffic.stop();
  await traffic.expectNothingLost();
  expect(traffic.failed).toEqual({ searches: [], writes: [] });
  await cluster.expectEqualReplicas();
  for (const broker of [away, await cluster.newBroker()]) {
    expect(await broker.search("appended", { count: true })).toEqual(
      await cluster.broker.search("appended", { count: true }),
    );
  }
});

test.concurrent("a retired set is not used again, and keeps new folders out while its backends run", async () => {
  const cluster = await ReplicatedCluster.start({ replicas: 1 }, defer);
  await cluster.addLayout(2, 1);
  await cluster.broker.repartition({ partitions: 2 });
  const added = await cluster.add(0, 1);
  await eventually(async () => expect(added.logged.join()).toContain("no longer uses is still running"));
  await expectFailure(added.replica.probe(), "UNAVAILABLE");
  await cluster.backends[0].stop();
  expect(await cluster.broker.repartition({ partitions: 1 })).toMatchObject({ moved: true });
});

test.concurrent("a set that is in use takes back the release of a cancel that came late", async () => {
  const cluster = await ReplicatedCluster.start({ replicas: 1 }, defer);
  await cluster.addLayout(2, 1);
  await cluster.broker.repartition({ partitions: 2 });
  const { etcd } = cluster;
  const place = { partition: 1, partitionCount: 2 };
  await eventually(async () => {
    const view = await readSet(etcd, place);
    expect(await swapRecord(etcd, place, view, { ...view.record, release: "unused" })).toBe(true);
  });
  await eventually(async () => expect((await readSet(etcd, place)).record.release).toBeUndefined());
});

test.concurrent("an old partition that dies before it is emptied does not keep the cluster from going back", async () => {
  const cluster = await ReplicatedCluster.start({ replicas: 1 }, defer);
  await cluster.addLayout(2, 1);
  let stopping: Promise<void> | undefined;
  cluster.handle = async (call) => {
    if (call.name !== "putCatalog" || call.args[0].departure?.phase !== "retired") return call.proceed();
    stopping ??= cluster.backends[0].stop();
    await stopping;
    throw unreachable();
  };
  expect((await cluster.broker.repartition({ partitions: 2 })).warning).toContain("may still hold documents");
  cluster.reset();
  await cluster.addLayout(1, 1);
  expect(await cluster.broker.repartition({ partitions: 1 })).toMatchObject({ moved: true, partitions: 1 });
});
