/** CONCORD_FAULTS sets the least number of faults, and CONCORD_SEED their kinds, targets and times. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { SeededRandom } from "../../tools/evaluation/seeded-random.ts";
import { SEED } from "../support/generators/runs.ts";
import { Traffic } from "../support/replicas/traffic.ts";
import { startEtcd } from "./etcd.ts";
import { Faults } from "./faults.ts";
import { concord, ProcessCluster } from "./process-cluster.ts";

const FAULTS = Number(process.env.CONCORD_FAULTS ?? 13);
const LEASE_SECONDS = 2;
/** Faults come in bursts, and last up to three leases. The next burst waits only until the cluster works again. */
const BURST = { most: 8, gapMs: 1000, progress: 20 };
const LAYOUTS = [
  { partitions: 3, replicas: 2 },
  { partitions: 5, replicas: 2 },
  { partitions: 2, replicas: 3 },
];

function tally(names: readonly string[]): Record<string, number> {
  return Object.fromEntries([...new Set(names)].sort().map((name) => [name, names.filter((it) => it === name).length]));
}

/** As an operator would: starts the new backends, runs the command until it succeeds, and stops the old ones. */
async function repartition(cluster: ProcessCluster, faults: Faults, { partitions, replicas }): Promise<number> {
  await cluster.addBackends(partitions, replicas);
  let runs = 0;
  const run = () => {
    const broker = cluster.brokers.find(({ announced }) => announced)?.announced?.[1];
    runs++;
    return concord("repartition", "--partitions", `${partitions}`, "--broker", `${broker}`);
  };
  await vi.waitFor(run, { timeout: 300_000, interval: 500 });
  const old = cluster.backends.filter(({ partitionCount }) => partitionCount !== partitions);
  cluster.backends = cluster.backends.filter((backend) => !old.includes(backend));
  await faults.ended();
  await Promise.all(old.map((backend) => backend.stop()));
  return runs;
}

test(
  `${FAULTS} faults and two repartitions lose no acknowledged write and change no answer`,
  async () => {
    const etcd = await startEtcd(3);
    const cluster = new ProcessCluster(etcd.endpoints, { backendFlags: ["--lease-seconds", `${LEASE_SECONDS}`] });
    const [first, ...later] = LAYOUTS;
    await Promise.all([cluster.addBackends(first.partitions, first.replicas), cluster.addBroker()]);
    await cluster.addBroker();
    await cluster.untilWhole(first.partitions, first.replicas);

    const startedAt = performance.now();
    const layouts = LAYOUTS.map(({ partitions }) => partitions);
    const traffic = await Traffic.start(cluster.services, { layouts, seed: SEED, restMs: 30, timeoutMs: 1000 });
    const faults = new Faults(cluster, etcd.members, SEED, LEASE_SECONDS * 1000);
    const commandRuns: number[] = [];
    let isMoving = true;
    const moving = (async () => {
      for (const [at, layout] of later.entries()) {
        while (isMoving && faults.struck.length < (FAULTS * (at + 1)) / 3 - 3) await sleep(100);
        if (isMoving) commandRuns.push(await repartition(cluster, faults, layout));
      }
    })().finally(() => {
      isMoving = false;
    });
    moving.catch(() => {});

    const gaps = new SeededRandom(SEED + 1);
    try {
      while (faults.struck.length < FAULTS || isMoving) {
        for (let left = gaps.integer(1, BURST.most); left > 0; left--) {
          await faults.strike();
          await sleep(gaps.integer(0, BURST.gapMs));
        }
        await traffic.progress(BURST.progress);
        traffic.expectNoViolation();
      }
      await moving;
    } finally {
      isMoving = false;
      await faults.ended();
      await traffic.stop();
    }
    const last = LAYOUTS[LAYOUTS.length - 1];
    await cluster.untilWhole(last.partitions, last.replicas);
    // Each search goes to the next replica.
    for (let again = 0; again < last.replicas; again++) await traffic.expectNothingLost();

    const codes = (errors: Error[]) => tally(errors.map((error) => error.code ?? error.name));
    console.log({
      seed: SEED,
      seconds: Math.round((performance.now() - startedAt) / 1000),
      faults: faults.struck.length,
      kinds: tally(faults.struck),
      commandRuns,
      ...traffic.counts,
      failedSearches: codes(traffic.failed.searches),
      failedWrites: codes(traffic.failed.writes),
    });
    expect(faults.crashes).toEqual([]);
    const mayFail = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "ECONNRESET", "ECONNREFUSED", "EPIPE"];
    expect(
      Object.values(traffic.failed)
        .flat()
        .filter(({ code }) => !mayFail.includes(code)),
    ).toEqual([]);
  },
  600_000 + FAULTS * 10_000,
);
