import { expect, onTestFinished, test, vi } from "vitest";
import { INLINE_JOBS } from "../../backend/segment/segment-jobs.ts";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { localCluster } from "../support/local-clusters.ts";

test("a load that nobody searches merges many flushes at once", async () => {
  const jobs = vi.spyOn(INLINE_JOBS, "run");
  onTestFinished(() => jobs.mockRestore());
  const cluster = await localCluster({ partitions: 1, tuning: { flushBytes: 1000, idleMs: 600_000 } });
  const collection = await createCollection(cluster.broker, BODY_ONLY);
  for (let round = 0; round < 20; round++) {
    await collection.write([{ id: round, body: "cocoa ".repeat(200) }]);
    await cluster.settle();
  }
  expect(jobs.mock.calls.flatMap(([job]) => (job.kind === "merge" ? job.inputs.length : []))).toEqual([16]);
});

test("small writes between searches leave no trail of segments", async () => {
  const cluster = await localCluster({ partitions: 1, tuning: { idleMs: 600_000 } });
  const collection = await createCollection(cluster.broker, BODY_ONLY);
  for (const document of numbered(20, () => ({ body: "cocoa" }))) {
    await collection.write([document]);
    await collection.search({ text: "cocoa" });
    await cluster.settle();
    expect((await cluster.broker.status()).partitions[0].segments).toBe(1);
  }
});
