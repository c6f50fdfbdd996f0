import { expect, onTestFinished, test, vi } from "vitest";
import { DEFAULTS } from "../../core/limits.ts";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { expectFailure } from "../support/expectations.ts";
import { localCluster } from "../support/local-clusters.ts";

/** The first page has been read, and every partition has been written to since. */
async function afterOnePage() {
  const cluster = await localCluster({ partitions: 3 });
  const documents = numbered(6, () => ({ body: "cocoa" }));
  const news = await createCollection(cluster.broker, BODY_ONLY, documents);
  const { nextCursor } = await news.search({ text: "cocoa", cursor: "start", limit: 3 });
  for (const id of [3, 4, 5]) await news.delete(id);
  return { cluster, news, next: { text: "cocoa", cursor: nextCursor } };
}

test("a cursor goes on through another broker, and after its segments were merged away", async () => {
  const { cluster, news, next } = await afterOnePage();
  await cluster.compact();
  expect(await news.through(cluster.newBroker()).ids(next)).toEqual(["3", "4", "5"]);
});

test("each use renews a cursor, and one left idle is FAILED_PRECONDITION", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const { news, next } = await afterOnePage();
  for (let use = 0; use < 2; use++) {
    await vi.advanceTimersByTimeAsync(DEFAULTS.snapshotIdleMs - 1);
    expect(await news.ids(next)).toEqual(["3", "4", "5"]);
  }
  await vi.advanceTimersByTimeAsync(DEFAULTS.snapshotIdleMs);
  await expectFailure(news.search(next), "FAILED_PRECONDITION", "snapshot is gone");
});

test("a cursor whose backend has restarted is FAILED_PRECONDITION", async () => {
  const { cluster, news, next } = await afterOnePage();
  await cluster.restart(1);
  await expectFailure(news.search(next), "FAILED_PRECONDITION", "snapshot is gone");
});

test("a later page takes cached statistics only while they are those of its snapshot", async () => {
  const { news, next } = await afterOnePage();
  const cached = await news.search({ ...next, explain: true });
  expect(cached.explain.strategies).toContain("cached-statistics");
  await news.search({ text: "cocoa" });
  const gathered = await news.search({ ...next, explain: true });
  expect(gathered.explain.strategies).not.toContain("cached-statistics");
  expect(gathered.hits).toEqual(cached.hits);
  expect(gathered.explain.statistics).toEqual(cached.explain.statistics);
});
