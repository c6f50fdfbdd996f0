import { expect, test } from "vitest";
import { ConcordError } from "../../core/errors.ts";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { expectExact, expectFailure, expectPages } from "../support/expectations.ts";
import { Oracle } from "../support/oracle/oracle.ts";
import { eventually } from "../support/processes.ts";
import { never, ReplicatedCluster, unreachable } from "../support/replicas/replicated-cluster.ts";
import { useSteadyClock } from "../support/replicas/steady-clock.ts";
import { afterSuite } from "../support/scratch.ts";

const defer = afterSuite();
useSteadyClock(defer);
const DOCUMENTS = numbered(40, (id) => ({ body: `cocoa ${"bean ".repeat(id % 4)}` }));
const SEARCH = { text: "cocoa bean", limit: 50 };
const oracle = new Oracle(BODY_ONLY, DOCUMENTS);

async function start() {
  const cluster = await ReplicatedCluster.start({ partitions: 2, leaseMs: 1000 }, defer);
  const collection = await createCollection(cluster.broker, BODY_ONLY, DOCUMENTS);
  const answering = async () =>
    (await cluster.broker.status()).partitions.flatMap((it) => it.replicas?.filter(({ up }) => up));
  await eventually(async () => expect(await answering()).toHaveLength(4));
  return { cluster, collection };
}

test.concurrent("searches are spread over the replicas, which all confirm the cached statistics", async () => {
  const { cluster, collection } = await start();
  const search = () => collection.search({ ...SEARCH, cache: false });
  for (let warm = 0; warm < 2; warm++) await search();
  const calls: string[] = [];
  cluster.handle = (call) =>
    call.proceed(["statistics", "collect"].includes(call.name) && calls.push(`${call.name} ${call.to}`));
  for (let again = 0; again < 2; again++) await search();
  expect(calls.sort()).toEqual(cluster.backends.map(({ name }) => `collect ${name}`));
});

test.concurrent.each(["dies", "hangs"])(
  "a search whose replica %s between rounds starts again, statistics and all",
  async (fate) => {
    const { cluster, collection } = await start();
    const added = numbered(6, () => ({ body: "bean" }), 100);
    let victim: string | undefined;
    cluster.handle = async (call) => {
      if (call.name === "collect" && !victim) {
        victim = "";
        await collection.write(added);
        victim = call.to;
        if (fate === "dies") await cluster.backends.find(({ name }) => name === victim)?.kill();
      }
      return call.to === victim && fate === "hangs" ? never() : call.proceed();
    };
    await expectExact(collection, new Oracle(BODY_ONLY, [...DOCUMENTS, ...added]), SEARCH);
  },
);

test.concurrent.each(["DATA_LOSS", "RESOURCE_EXHAUSTED"] as const)(
  "%s on one replica is passed over, and on all is reported",
  async (code) => {
    const { cluster, collection } = await start();
    const failing = new Set([cluster.backends[0].name]);
    cluster.handle = (call) =>
      failing.has(call.to) && call.name !== "probe"
        ? Promise.reject(new ConcordError(code, "trouble"))
        : call.proceed();
    for (let again = 0; again < 3; again++) await expectExact(collection, oracle, SEARCH);
    failing.add(cluster.backends[2].name);
    await expectFailure(collection.search(SEARCH), code, "partition 0", "trouble");
  },
);

test.concurrent("damage that every replica meets in a later round is reported, and not tried until the deadline", async () => {
  const { cluster, collection } = await start();
  const damaged = (await cluster.inSync(0)).map(({ name }) => name);
  cluster.handle = (call) =>
    damaged.includes(call.to) && call.name === "collect"
      ? Promise.reject(new ConcordError("DATA_LOSS", "trouble"))
      : call.proceed();
  await expectFailure(collection.search(SEARCH), "DATA_LOSS", "partition 0", "trouble");
});

test.concurrent("a cursor keeps its snapshot through writes, another broker, and the death of its replica", async () => {
  const { cluster, collection } = await start();
  const other = collection.through(await cluster.newBroker());
  const [primary] = await cluster.inSync();
  const collectionFor = async (page: number) => {
    if (page === 2) await primary.kill();
    if (page > 0) await collection.write([{ id: page, body: "cocoa changed" }]);
    return page % 2 === 0 ? collection : other;
  };
  await expectPages(collectionFor, oracle, { ...SEARCH, limit: 9 });
});

test.concurrent("an export comes from one moment, however the replicas are chosen meanwhile", async () => {
  const { cluster, collection } = await start();
  const pages: string[] = [];
  for await (const page of cluster.broker.exportDocuments(collection.name)) {
    pages.push(Buffer.from(page).toString());
    await collection.deleteMany({ filter: "*" });
  }
  expect(pages.join("\n").match(/cocoa/g)).toHaveLength(DOCUMENTS.length);
});

test.concurrent("allowPartial leaves out a partition only when none of its replicas answers", async () => {
  const { cluster, collection } = await start();
  const search = { ...SEARCH, allowPartial: true, timeoutMs: 1000 };
  const replicas = await cluster.inSync(1);
  await replicas[0].kill();
  expect((await collection.search(search)).missingPartitions).toEqual([]);
  await replicas[1].kill();
  expect((await collection.search(search)).missingPartitions).toEqual([1]);
});

test.concurrent("a replica that has caught up counts as up only once the broker sends it searches", async () => {
  const cluster = await ReplicatedCluster.start({ replicas: 1, leaseMs: 1000 }, defer);
  await createCollection(cluster.broker, BODY_ONLY, DOCUMENTS);
  const statuses = async () => (await cluster.broker.status()).partitions[0].replicas;
  cluster.cut(({ name }) => name === "follow");
  const added = await cluster.add(0, 1);
  await eventually(async () => expect(await statuses()).toHaveLength(2));

  let probesAnswered = 0;
  cluster.handle = async (call) => {
    if (call.from === "broker 0" && call.to === "etcd") throw unreachable();
    const reply = await call.proceed();
    if (call.name === "probe" && call.to === added.name) probesAnswered++;
    return reply;
  };
  await eventually(async () => expect(probesAnswered).toBeGreaterThan(1));
  expect((await statuses())[1]).toEqual({
    address: added.name,
    role: "joining",
    up: false,
    error: "it is catching up",
  });

  cluster.reset();
  await eventually(async () => expect((await statuses())[1]).toMatchObject({ role: "follower", up: true }));
});
