import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { ReplicaLinks } from "../../cluster/replicas/replica-links.ts";
import { Deadline } from "../../core/deadline.ts";
import { readSet } from "../../core/replication/set-record.ts";
import { BODY_ONLY, createCollection, jsonLines, numbered } from "../support/documents.ts";
import { expectExact, expectFailure } from "../support/expectations.ts";
import { gate } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";
import { eventually, until } from "../support/processes.ts";
import { never, ReplicatedCluster, unreachable } from "../support/replicas/replicated-cluster.ts";
import { useSteadyClock } from "../support/replicas/steady-clock.ts";
import { afterSuite } from "../support/scratch.ts";

const defer = afterSuite();
const clock = useSteadyClock(defer);
const DOCUMENTS = numbered(20, (id) => ({ body: `cocoa ${"bean ".repeat(id % 4)}` }));
const SEARCH = { text: "cocoa bean", limit: 50, count: true };
const soon = () => new Deadline(20_000);

async function start(options = {}) {
  const cluster = await ReplicatedCluster.start(options, defer);
  const collection = await createCollection(cluster.broker, BODY_ONLY, DOCUMENTS);
  await cluster.untilAllInSync();
  const replicas = await cluster.inSync();
  const [{ id, revision }] = (await replicas[0].contents()).catalog.collections;
  const ref = { id, revision };
  /** As a broker would send it, but to one replica and only once. */
  const put = async ({ replica }, document, ticket?: string) => {
    const request = { collection: ref, action: "put", ids: [`${document.id}`], jsonLines: jsonLines([document]) };
    return replica.write({ ...request, ticket: ticket ?? (await replica.ticket()) }, soon());
  };
  const fetch = ({ replica }, id: string) =>
    replica.pin({ collection: ref, version: "", keepMs: 0 }).read("fetch", { ids: [id], select: [] }, soon());
  const holds = async (backend, text: string) => JSON.stringify(await backend.contents()).includes(text);
  return { cluster, collection, replicas, ref, put, fetch, holds };
}

/** Whether a promise is still unsettled after every other call has had time to end. */
const isPending = (promise: Promise<unknown>) => Promise.race([promise.then(() => false), sleep(60, true)]);

describe("a change is acknowledged only once every in-sync replica has it", () => {
  test.concurrent.each([
    ["a write", ({ collection }) => collection.write([{ id: 50, body: "new" }])],
    ["a new collection", ({ cluster }) => cluster.broker.putCollection("other", BODY_ONLY)],
  ])("%s", async (_, change) => {
    const started = await start({ replicas: 3, leaseMs: 5000 });
    const { cluster, replicas } = started;
    const { opened, open } = gate();
    cluster.handle = (call) =>
      call.name === "mirror" && call.to === replicas[2].name ? opened.then(call.proceed) : call.proceed();
    const changing = change(started);
    expect(await isPending(changing)).toBe(true);
    open();
    await changing;
    await cluster.expectEqualReplicas();
  });

  test.concurrent("a delete that finds its document already gone, and a catalog that is read meanwhile", async () => {
    const { cluster, collection, replicas, holds } = await start({ leaseMs: 5000 });
    const { opened, open } = gate();
    cluster.handle = (call) => (call.name === "mirror" ? opened.then(call.proceed) : call.proceed());
    const first = [collection.deleteMany({ ids: [7] }), cluster.broker.putCollection("other", BODY_ONLY)];
    await until(async () => (await holds(replicas[0], "other")) && !(await holds(replicas[0], ":7,")));
    const later = [collection.deleteMany({ ids: [7] }), cluster.broker.listCollections()];
    for (const call of later) expect(await isPending(call)).toBe(true);
    open();
    await Promise.all([...first, ...later]);
  });

  test.concurrent("a delete by filter whose matches are gone on the primary alone", async () => {
    const { cluster, collection, replicas, ref, holds } = await start({ leaseMs: 1000 });
    const [primary] = replicas;
    cluster.cut(({ from, name }) => from === primary.name && ["mirror", "swap"].includes(name));
    const ids = DOCUMENTS.filter(({ body }) => body.includes("bean")).map(({ id }) => `${id}`);
    const givenUp = { collection: ref, action: "delete", ids, jsonLines: jsonLines([]) };
    primary.replica.write({ ...givenUp, ticket: await primary.replica.ticket() }, soon()).catch(() => {});
    await eventually(async () => expect(await holds(primary, "bean")).toBe(false));
    const deleting = collection.deleteMany({ filter: "body:bean" });
    expect(await isPending(deleting)).toBe(true);
    await primary.kill();
    expect(await deleting).toBe(ids.length);
    expect(await collection.total({ text: "bean" })).toBe(0);
  });
});

test.concurrent.each([
  ["the primary", 0],
  ["a follower", 1],
])("when %s dies, searches go on, writes wait, and it catches up by itself", async (_, victim) => {
  const { cluster, collection, replicas } = await start();
  await replicas[victim].kill();
  for (let again = 0; again < 4; again++) await expectExact(collection, new Oracle(BODY_ONLY, DOCUMENTS), SEARCH);
  await cluster.broker.checkHealth();
  await collection.write([{ id: 3, body: "changed" }]);
  await collection.delete(4);
  expect(await cluster.inSync()).toEqual([replicas[1 - victim]]);
  await replicas[victim].start();
  await cluster.expectEqualReplicas();
});

test.concurrent("a replica that has lost touch is evicted only after its lease, and then answers nothing stale", async () => {
  const { cluster, collection, replicas, fetch } = await start();
  const [, lost] = replicas;
  const pinnedBefore = fetch(lost, "3");
  await pinnedBefore;
  // This broker goes on sending it searches, since it does not hear of the eviction either.
  const stale = collection.through(await cluster.newBroker());
  await stale.total();
  cluster.cut(({ from, to, name }) => (to === "etcd" ? [lost.name, "broker 1"].includes(from) : name === "mirror"));
  await collection.write([{ id: 3, body: "changed" }]);
  await expectFailure(fetch(lost, "3"), "UNAVAILABLE", "no lease");
  for (let again = 0; again < 4; again++) expect(await stale.get(3)).toEqual({ id: 3, body: "changed" });
});

test("a swap of names that is sent again after another change is not made twice", async () => {
  const { cluster, collection } = await start();
  const other = await createCollection(cluster.broker, BODY_ONLY);
  const second = await cluster.newBroker();
  cluster.handle = async (call) => {
    if (call.name !== "putCatalog" || !call.args[1]) return call.proceed();
    cluster.reset();
    await call.proceed();
    await second.putCollection("between", BODY_ONLY);
    throw unreachable();
  };
  const [from, to] = [collection.name, other.name];
  await cluster.broker.renameCollections({
    renames: [
      { from, to },
      { from: to, to: from },
    ],
  });
  expect(await collection.total()).toBe(0);
  expect(await other.total()).toBeGreaterThan(0);
});

test("a deadline that ends in the wait for a failover still names the cause", async () => {
  const waiting = new ReplicaLinks(unreachable, () => {}).awaitChange(new Deadline(200));
  clock.jump(300);
  await expectFailure(waiting, "UNAVAILABLE", "it has no primary");
});

test("a lease counts from before it was asked for, and is checked after a read", async () => {
  const { cluster, replicas, fetch } = await start({ replicas: 1 });
  const [only] = replicas;
  const reading = fetch(only, "3");
  // The process stands still between the check before the read and the answer.
  clock.jump(cluster.leaseMs);
  await expectFailure(reading, "UNAVAILABLE", "no lease");

  await cluster.untilAllInSync();
  const answered = gate();
  cluster.handle = async (call) => {
    const reply = await call.proceed();
    if (call.from !== only.name || call.name !== "renew") return reply;
    await sleep(cluster.leaseMs * 0.85);
    cluster.handle = (later) => (later.from === only.name && later.name === "renew" ? never() : later.proceed());
    setImmediate(answered.open);
    return reply;
  };
  await answered.opened;
  await expectFailure(fetch(only, "3"), "UNAVAILABLE", "no lease");
});

test.concurrent("a deposed primary is fenced even while it believes in its lease", async () => {
  const { cluster, collection, replicas, put, holds } = await start({ leaseMs: 3000 });
  const [old, next] = replicas;
  await sleep(cluster.leaseMs / 2);
  cluster.cut(({ from, to }) => from === old.name && to === "etcd");
  await cluster.etcd.revoke((await readSet(cluster.etcd, old.place)).present.get(old.folderId).lease);
  await eventually(() => next.replica.ticket());
  const late = put(old, { id: 3, body: "from the deposed" });
  await until(() => holds(old, "from the deposed"));
  expect(await isPending(late)).toBe(true);
  expect(await holds(next, "from the deposed")).toBe(false);
  cluster.reset();
  await expectFailure(late, "UNAVAILABLE", "no longer the primary");
  await cluster.expectEqualReplicas();
  expect(await collection.get(3)).toEqual(DOCUMENTS[3]);
});

test.concurrent("followers that differ by unacknowledged writes are made equal without a full comparison", async () => {
  for (const [ahead, heir] of [
    [1, 1],
    [1, 2],
  ]) {
    const { cluster, collection, replicas, put, holds } = await start({ replicas: 3 });
    const calls: string[] = [];
    cluster.handle = (call) => {
      calls.push(call.name);
      const isHeld = call.from === replicas[0].name && call.name === "mirror" && call.to !== replicas[ahead].name;
      if (isHeld) return never();
      return call.name === "swap" && call.from === replicas[3 - heir].name
        ? Promise.reject(unreachable())
        : call.proceed();
    };
    put(replicas[0], { id: 3, body: "in doubt" }).catch(() => {});
    await until(() => holds(replicas[ahead], "in doubt"));
    await replicas[0].kill();
    await collection.write([{ id: 50, body: "later" }]);
    expect(await cluster.inSync()).toEqual([replicas[heir], replicas[3 - heir]]);
    await cluster.expectEqualReplicas();
    expect((await collection.get(3)).body === "in doubt").toBe(heir === ahead);
    expect(calls).not.toContain("matches");
  }
});

test.concurrent("a catalog that a failover took back is replaced on the replica that had it", async () => {
  const { cluster, replicas } = await start();
  const [old] = replicas;
  cluster.cut(({ name }) => name === "mirror");
  const { catalog } = await old.contents();
  old.replica.putCatalog({ revision: catalog.revision + 1, collections: [] }, true).catch(() => {});
  await until(async () => (await old.contents()).collections.length === 0);
  await old.kill();
  cluster.reset();
  await cluster.broker.putCollection("other", BODY_ONLY);
  await old.start();
  await cluster.expectEqualReplicas();
  expect((await old.contents()).collections[0].documents).toHaveLength(DOCUMENTS.length);
});

test.concurrent("a delayed write overwrites no later one, even when its primary has been away and come back", async () => {
  const { cluster, collection, replicas, put } = await start();
  const [first, second] = replicas;
  const ticket = await first.replica.ticket();
  cluster.cut(({ from, to }) => from === first.name && to === "etcd");
  await until(async () => (await cluster.inSync())[0] === second);
  await collection.write([{ id: 3, body: "later" }]);
  await expectFailure(put(second, { id: 3, body: "delayed" }, ticket), "OUT_OF_RANGE");
  cluster.reset();
  await cluster.untilAllInSync();
  await second.stop();
  await eventually(() => first.replica.ticket());
  await expectFailure(put(first, { id: 3, body: "delayed" }, ticket), "OUT_OF_RANGE");
  expect((await collection.get(3)).body).toBe("later");
});

test.concurrent("a follower that has its lease but cannot be reached takes itself out, and writes go on", async () => {
  const { cluster, collection, replicas, fetch } = await start();
  cluster.cut(({ from, to }) => from === replicas[0].name && to === replicas[1].name);
  await collection.write([{ id: 3, body: "changed" }]);
  await expectFailure(fetch(replicas[1], "3"), "UNAVAILABLE", "catching up");
  cluster.reset();
  await cluster.expectEqualReplicas();
});

test.concurrent.each([
  ["the primary", 0],
  ["a follower", 1],
])("when the disk of %s fails, the other carries on alone", async (_, victim) => {
  const { cluster, collection, replicas } = await start();
  replicas[victim].directory.handle = () => {
    throw Object.assign(new Error("no space left"), { code: "ENOSPC" });
  };
  await eventually(() => collection.write([{ id: 3, body: "changed" }]));
  expect(await cluster.inSync()).toEqual([replicas[1 - victim]]);
  replicas[victim].directory.handle = (operation) => operation.run();
  await cluster.expectEqualReplicas();
});
