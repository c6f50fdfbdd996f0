import { setTimeout } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { failure } from "../support/expectations.ts";
import { sample, scaled } from "../support/generators/runs.ts";
import { Ledger } from "../support/ledger.ts";
import { brokerOver } from "../support/network-cluster.ts";
import { BackendProcess, backendProcesses, eventually } from "../support/processes.ts";

test("kill -9 during writes and flushes loses nothing acknowledged", async () => {
  const backends = await backendProcesses(2);
  const { client } = await brokerOver(backends);
  const [news, bulk] = [await createCollection(client, BODY_ONLY), await createCollection(client, BODY_ONLY)];
  const ledger = new Ledger();
  let step = 0;
  let bulkAcknowledged = 0;

  async function writeSmall() {
    for (;;) await ledger.play(news, step++);
  }
  // Large enough to keep segment files and manifests being written.
  async function writeBulk() {
    for (;;) {
      await bulk.write(numbered(20, () => ({ body: "cocoa", padding: "x".repeat(200_000) }), bulkAcknowledged));
      bulkAcknowledged += 20;
    }
  }

  for (const [round, delayMs] of (await sample(fc.nat(300), scaled(3))).entries()) {
    const goal = bulkAcknowledged + 80;
    const writers = Promise.allSettled([writeSmall(), writeBulk()]);
    await expect.poll(() => bulkAcknowledged, { timeout: 60_000 }).toBeGreaterThanOrEqual(goal);
    await setTimeout(delayMs);
    await backends[round % 2].kill();
    for (const { reason } of (await writers) as PromiseRejectedResult[]) {
      expect({ code: reason.code, message: reason.message }).toEqual(failure("UNAVAILABLE", `partition ${round % 2}`));
    }

    await backends[round % 2].start();
    // Writes and searches reconnect separately.
    await eventually(() => bulk.write([{ id: 1_000_000 }, { id: 1_000_001 }]).then(() => news.total()));
    await ledger.check(news, `after kill ${round}`);
    const acknowledgedIds = Array.from({ length: bulkAcknowledged }, (_, id) => String(id));
    expect(await bulk.ids({ query: "cocoa", limit: bulkAcknowledged })).toEqual(acknowledgedIds);
  }
});

test("a folder stays locked while its process is paused, and is free once that is killed", async () => {
  const [first] = await backendProcesses(1);
  const second = new BackendProcess(first.data, first.place);
  first.signal("SIGSTOP");
  await expect(second.start()).rejects.toThrow(/in use/);
  await first.kill();
  await second.start();
});
