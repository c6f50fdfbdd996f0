import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { LocalCluster } from "../../cluster/local-cluster.ts";
import { ConcordError } from "../../core/errors.ts";
import { BODY_ONLY, TestCollection } from "../support/documents.ts";
import { FaultyDirectory } from "../support/faulty-directory.ts";
import { scaled } from "../support/generators/runs.ts";
import { Ledger } from "../support/ledger.ts";
import { Interceptor } from "../support/local-clusters.ts";

const [FROM, TO] = [2, 3];
const MAY_FAIL = ["UNAVAILABLE", "RESOURCE_EXHAUSTED", "ABORTED", "DEADLINE_EXCEEDED"];

/** Every layout's folders are in `disks`, under the layout's id and the partition's number. */
async function open(disks = new Map<string, FaultyDirectory>()) {
  const hooks = { storage: (operation) => operation.run(), calls: new Interceptor() };
  const cluster = await LocalCluster.open({
    partitions: FROM,
    tuning: { flushBytes: 600, feedPageBytes: 400 },
    wrap: (partition, index, layout) => hooks.calls.wrap(partition, layout === "" ? index : FROM + index),
    directoryOf(layout, partition) {
      const disk = disks.get(`${layout}/${partition}`) ?? new FaultyDirectory();
      disk.handle = (operation) => hooks.storage(operation);
      disks.set(`${layout}/${partition}`, disk);
      return disk;
    },
  });
  return { cluster, disks, hooks, news: new TestCollection(cluster.broker, "news") };
}

function after(crash, disks: Map<string, FaultyDirectory>) {
  return new Map([...disks].map(([name, disk]) => [name, new FaultyDirectory(disk.contentsAfter(crash))]));
}

async function filled() {
  const opened = await open();
  await opened.cluster.broker.putCollection("news", BODY_ONLY);
  const ledger = new Ledger();
  for (let step = 0; step < 6; step++) await ledger.play(opened.news, step);
  /** Repartitions while another broker writes, and gives the repartition's failure if it has one. */
  async function repartition() {
    const news = opened.news.through(opened.cluster.newBroker());
    let isDone = false;
    const moving = opened.cluster.broker.repartition({ partitions: TO }).then(() => {}, ConcordError.from);
    moving.then(() => (isDone = true));
    for (let step = 6; step < 16 && !isDone; step++) {
      await ledger.play(news, step).catch((error) => expect(MAY_FAIL).toContain(error.code));
      for (let turn = 0; turn < 2; turn++) await nextTurn();
    }
    return moving;
  }
  return { ...opened, ledger, repartition };
}

/** The cluster is whole and takes writes as it is, and again once the command has been run a second time. */
async function expectRecovery(where: string, ledger: Ledger, { cluster, disks, news }) {
  try {
    await ledger.check(news, where);
    await ledger.play(news, 1000);
    const { length } = (await cluster.broker.status()).partitions;
    expect(await cluster.broker.repartition({ partitions: TO }), where).not.toHaveProperty("warning");
    await ledger.check(news.through(cluster.newBroker()), `${where}, resumed`);
    expect((await cluster.broker.status()).partitions, where).toHaveLength(TO);
    for (let partition = 0; partition < FROM; partition++) {
      expect(await disks.get(`/${partition}`).list(), where).toEqual(["partition.record"]);
    }
    return length;
  } finally {
    await cluster.close();
  }
}

/** `npm test` tries one case in `oneIn`, and CONCORD_RUNS more. They run together, so their freezes run out together. */
function tryEach<Case, Result>(
  cases: Case[],
  oneIn: number,
  run: (each: Case) => Promise<Result>,
  isKey = (_: Case) => false,
) {
  const stride = Math.ceil(oneIn / scaled(1));
  return Promise.all(cases.filter((each, at) => at % stride === 0 || isKey(each)).map(run));
}

test.concurrent("a power cut before any storage operation leaves the old layout or the new one", async () => {
  const { cluster, disks, hooks, ledger, repartition } = await filled();
  const points: [string, Ledger, typeof disks][] = [];
  hooks.storage = (operation) => {
    const crash = points.length % 2 ? "a killed process" : "a power cut that tears writes";
    points.push([`before ${points.length}, ${operation.name} ${operation.file}`, ledger.copy(), after(crash, disks)]);
    operation.run();
  };
  expect(await repartition()).toBeUndefined();
  await cluster.close();
  const layouts = await tryEach(
    points,
    8,
    async ([where, ledger, disks]) => expectRecovery(where, ledger, await open(disks)),
    ([where]) => where.endsWith("record"),
  );
  expect(layouts.join("")).toMatch(/^2+3+$/);
});

test.concurrent("a disk that is full for any one operation, or fails after doing it, loses nothing", async () => {
  const files: string[] = [];
  async function failAt(at: number) {
    const { cluster, disks, hooks, ledger, news, repartition } = await filled();
    let count = 0;
    hooks.storage = (operation) => {
      if (at < 0) files.push(operation.file);
      if (count++ !== at) return operation.run();
      if (at % 2) operation.run();
      throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
    };
    const failure = await repartition();
    hooks.storage = (operation) => operation.run();
    if (failure) expect(failure.message).toContain("the disk is full");
    await ledger.check(news, `operation ${at}`);
    await ledger.play(news, 500);
    await cluster.close();
    await expectRecovery(`operation ${at}`, ledger, await open(after("a power cut", disks)));
  }
  await failAt(-1);
  await tryEach([...files.keys()], 15, failAt, (at) => files[at].endsWith("record"));
});

test.concurrent("a backend that restarts before any call, or whose answer is lost, only delays the command", async () => {
  const names: string[] = [];
  async function disturb(at: number) {
    const opened = await filled();
    const { cluster, disks, hooks, ledger, repartition } = opened;
    let count = 0;
    hooks.calls.handle = async (call) => {
      if (at < 0) names.push(call.name);
      if (count++ !== at) return call.proceed();
      if (at % 2)
        return call.proceed().then(() => Promise.reject(new ConcordError("UNAVAILABLE", "the connection broke")));
      const [id] = call.partition < FROM ? [""] : [...disks.keys()][FROM].split("/");
      await (await cluster.open({ id, partitions: TO })).restart(call.partition - (id ? FROM : 0));
      return call.proceed();
    };
    const failure = await repartition();
    // Only before the claim, and after the switch is decided, is a failure left to the operator.
    if (failure) expect(failure.code).toBe("UNAVAILABLE");
    count = Number.POSITIVE_INFINITY;
    await expectRecovery(`call ${at}`, ledger, opened);
  }
  await disturb(-1);
  await tryEach([...names.keys()], 9, disturb);
});
