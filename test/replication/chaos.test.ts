import { setTimeout as sleep } from "node:timers/promises";
import { test } from "vitest";
import { SeededRandom } from "../../tools/evaluation/seeded-random.ts";
import { SEED, scaled } from "../support/generators/runs.ts";
import { type Message, ReplicatedCluster, unreachable } from "../support/replicas/replicated-cluster.ts";
import { Traffic } from "../support/replicas/traffic.ts";
import { afterSuite } from "../support/scratch.ts";

const defer = afterSuite();
const LEASE_MS = 300;

test.concurrent.each([2, 3])(
  "%i replicas keep the promise through crashes, cuts, delays and lost replies",
  async (replicas) => {
    const random = new SeededRandom(SEED + replicas);
    const cluster = await ReplicatedCluster.start({ partitions: 2, replicas, leaseMs: LEASE_MS }, defer);
    const brokers = [cluster.broker, await cluster.newBroker()];
    const traffic = await Traffic.start(() => brokers, { layouts: [2], seed: SEED, restMs: 4, timeoutMs: LEASE_MS });

    const cuts = new Set<(message: Message) => boolean>();
    const weather = new SeededRandom(SEED);
    cluster.handle = async (message) => {
      if ([...cuts].some((isCut) => isCut(message))) throw unreachable();
      const luck = weather.integer(0, 200);
      if (luck === 0) {
        // The caller gives up, and the call lands all the same.
        setTimeout(() => message.proceed().catch(() => {}), weather.integer(0, LEASE_MS));
        throw unreachable();
      }
      if (luck < 20) await sleep(weather.integer(0, 10));
      const reply = await message.proceed();
      if (luck === 1) throw unreachable();
      return reply;
    };

    const busy = new Set();
    async function strike(): Promise<void> {
      const backend = random.pick(cluster.backends);
      const { name } = backend;
      const lasting = sleep(random.integer(0, 3 * LEASE_MS));
      const cut = random.pick([
        undefined,
        undefined,
        ({ from, to }) => from === name || to === name,
        ({ from, to }) => to === "etcd" && [name, "broker 1"].includes(from),
        ({ from, to }) => to === name && from.startsWith("backend"),
        ({ to }) => to === "etcd",
      ]);
      if (cut) await lasting.then(() => cuts.delete(cut), cuts.add(cut));
      else if (!busy.has(backend)) {
        busy.add(backend);
        await Promise.all([backend.kill(), lasting]);
        await backend.start();
        busy.delete(backend);
      }
    }

    const strikes: Promise<void>[] = [];
    for (let count = scaled(6); count > 0; count--) {
      strikes.push(strike());
      await sleep(random.integer(0, LEASE_MS));
      if (count % 2 === 1) await traffic.progress(6);
    }
    await Promise.all(strikes);
    cluster.reset();
    await traffic.stop();
    await sleep(LEASE_MS);
    await cluster.expectEqualReplicas();
    await traffic.expectNothingLost();
  },
);
