import { expect, test } from "vitest";
import { SEED } from "../support/generators/runs.ts";
import { Traffic } from "../support/replicas/traffic.ts";
import { startEtcd } from "./etcd.ts";
import { ProcessCluster } from "./process-cluster.ts";

const RESUME_MS = 10_000;

test("with two replicas and default settings, killing any backend fails nothing, and writes resume in 10 s", async () => {
  const cluster = new ProcessCluster((await startEtcd(1)).endpoints);
  await Promise.all([cluster.addBackends(2, 2), cluster.addBroker()]);
  await cluster.untilWhole(2, 2);
  const traffic = await Traffic.start(cluster.services, { layouts: [2], seed: SEED, restMs: 20 });

  for (const partition of [0, 1]) {
    for (const role of ["primary", "follower"]) {
      const { replicas } = (await cluster.untilWhole(2, 2))[partition];
      const victim = cluster.backendAt(replicas.find((it) => it.role === role).address);
      traffic.slowestWriteMs = traffic.slowestSearchMs = 0;
      const killedAt = performance.now();
      await victim.stop();
      await cluster.services()[0].writeDocuments("appended", Buffer.from('{"id":1000000}\n{"id":1000001}'));
      const resumedMs = Math.round(performance.now() - killedAt);
      const slowest = `the slowest search took ${Math.round(traffic.slowestSearchMs)} ms`;
      console.log(`the ${role} of partition ${partition}: writes resumed after ${resumedMs} ms; ${slowest}`);
      expect(resumedMs).toBeLessThan(RESUME_MS);
      await victim.start();
    }
  }
  await traffic.stop();
  expect(traffic.failed).toEqual({ searches: [], writes: [] });
  await traffic.expectNothingLost();
}, 300_000);
