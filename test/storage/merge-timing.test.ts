import { expect, onTestFinished, test, vi } from "vitest";
import { INLINE_JOBS } from "../../backend/segment/segment-jobs.ts";
import { AT_REST, chooseMerge, whileBusy } from "../../backend/store/merge-policy.ts";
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

test("a trickle rewrites a segment only once its neighbour is a quarter of its size", () => {
  const merges = (rule, ...kibs: number[]) => {
    const views = kibs.map((kib) => ({ liveCount: 1, segment: { docCount: 1, source: { size: kib * 1024 } } }));
    return chooseMerge(views, new Set(), rule, 2 ** 30) !== undefined;
  };
  expect([merges(whileBusy(2), 100, 24), merges(whileBusy(2), 100, 26)]).toEqual([false, true]);
  expect(merges(AT_REST, 100, 24)).toBe(true);
});

test.each([
  { state: "at rest", idleMs: 1, kept: 90, rewritten: 110 },
  { state: "busy", idleMs: 600_000, kept: 320, rewritten: 350 },
])("of 1,000 documents $state, $kept deletions stay and $rewritten are merged away", async ({ idleMs, ...counts }) => {
  const jobs = vi.spyOn(INLINE_JOBS, "run");
  onTestFinished(() => jobs.mockRestore());
  const cluster = await localCluster({ partitions: 1, tuning: { idleMs } });
  const documents = numbered(1000, () => ({ body: "cocoa" }));
  const collection = await createCollection(cluster.broker, BODY_ONLY, documents);
  const mergesAfterDeleting = async (count: number) => {
    await collection.total();
    await collection.deleteMany({ ids: documents.slice(0, count).map(({ id }) => id) });
    expect(await collection.total()).toBe(1000 - count);
    if (idleMs === 1) await expect.poll(async () => (await cluster.broker.status()).partitions[0].busy).toBe(false);
    await cluster.settle();
    return jobs.mock.calls.filter(([job]) => job.kind === "merge").length;
  };
  expect(await mergesAfterDeleting(counts.kept)).toBe(0);
  expect(await mergesAfterDeleting(counts.rewritten)).toBe(1);
});
