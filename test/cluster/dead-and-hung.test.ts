import { expect, test } from "vitest";
import { ConcordClient } from "../../client/index.ts";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { expectFailure } from "../support/expectations.ts";
import { http, httpService } from "../support/http-service.ts";
import { brokerOver } from "../support/network-cluster.ts";
import { Oracle } from "../support/oracle/oracle.ts";
import { backendProcesses, eventually } from "../support/processes.ts";
import { afterTest } from "../support/scratch.ts";

const documents = numbered(20, (id) => ({ body: `${id % 2 ? "cocoa" : "tea"} ${"bean ".repeat(id % 5)}` }));
const search = { text: "cocoa bean", count: true };
const whole = new Oracle(BODY_ONLY, documents).search(search);
const survivors = documents.filter(({ id }) => id % 2 === 0);
const partial = { ...new Oracle(BODY_ONLY, survivors).search(search), missingPartitions: [1] };

async function running() {
  const backends = await backendProcesses(2);
  const broker = await brokerOver(backends);
  const news = await createCollection(broker.client, BODY_ONLY, documents);
  expect(await news.search(search)).toEqual(whole);
  return { ...broker, backend: backends[1], news, overHttp: news.through(httpService(broker.httpAddress)) };
}

test("a dead backend is named by searches, writes, status and /healthz, and all is well when it returns", async () => {
  const { backend, news, overHttp, client, httpAddress } = await running();
  await backend.kill();
  for (const collection of [news, overHttp]) {
    await expectFailure(collection.search(search), "UNAVAILABLE", "partition 1", backend.address);
    await expectFailure(collection.write(documents), "UNAVAILABLE", "partition 1");
    expect(await collection.search({ ...search, allowPartial: true })).toEqual(partial);
    expect(await collection.get(0)).toEqual(documents[0]);
  }
  expect((await client.status()).partitions).toMatchObject([
    { up: true, documents: 10 },
    { up: false, error: expect.any(String) },
  ]);
  expect((await http(httpAddress, "GET", "/healthz")).status).toBe(503);

  await backend.start();
  expect(await eventually(() => news.search(search))).toEqual(whole);
  // Writes have a connection of their own, which may come back a moment later.
  await eventually(async () => expect((await http(httpAddress, "GET", "/healthz")).status).toBe(200));
});

test("a hung backend fails a search at its deadline, can be done without or cancelled, and recovers", async () => {
  const { backend, news, overHttp, grpcAddress } = await running();
  const client = new ConcordClient(grpcAddress);
  afterTest(() => client.close());
  backend.signal("SIGSTOP");

  const caller = new AbortController();
  const cancelled = client.collection(news.name).search({ timeoutMs: 600_000 }, { signal: caller.signal });
  const [answer] = await Promise.all([
    news.search({ ...search, allowPartial: true, timeoutMs: 8000 }),
    expectFailure(news.search({ ...search, timeoutMs: 4000 }), "DEADLINE_EXCEEDED", "partition 1"),
    expectFailure(overHttp.search({ ...search, timeoutMs: 4000 }), "DEADLINE_EXCEEDED", "partition 1"),
  ]);
  expect(answer).toEqual(partial);
  caller.abort();
  await expectFailure(cancelled, "CANCELLED");

  backend.signal("SIGCONT");
  expect(await eventually(() => news.search(search))).toEqual(whole);
});
