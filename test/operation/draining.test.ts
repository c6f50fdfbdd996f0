import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { service as health } from "grpc-health-check";
import { expect, test, vi } from "vitest";
import { RemoteBroker } from "../../client/remote-broker.ts";
import { expectFailure } from "../support/expectations.ts";
import { http } from "../support/http-service.ts";
import { gate } from "../support/local-clusters.ts";
import { brokerOver } from "../support/network-cluster.ts";
import { afterTest } from "../support/scratch.ts";
import { clusterWith, holdCalls } from "./guarded-cluster.ts";

vi.mock("node:timers/promises", { spy: true });

/** Longer than a test may take, so stopping cannot have waited it out. */
const PATIENT = { drainMs: 600_000 };
const SEARCH = { query: "cocoa", cache: false, timeoutMs: 100_000 };

test("a broker that stops turns unhealthy, refuses new calls, and answers those in flight", async () => {
  const { news, path, httpAddress, stop, channelWith, clientWith } = await clusterWith(PATIENT);
  const { Watch } = health;
  const watch = channelWith().makeServerStreamRequest(
    Watch.path,
    Watch.requestSerialize,
    Watch.responseDeserialize,
    {},
  );
  const statuses = [];
  const watchEnded = once(watch, "error");
  watch.on("data", ({ status }) => statuses.push(status));
  await news.through(clientWith({})).search({});
  const held = holdCalls();
  const inFlight = Promise.all([
    news.search(SEARCH).then(({ hits }) => hits.length),
    news.tryWrite([{ id: 2 }]).then(({ written }) => written),
    http(httpAddress, "GET", `${path}/documents/1`).then(({ status }) => status),
  ]);
  await expect.poll(() => [held.count, statuses]).toEqual([3, ["SERVING"]]);

  const stopped = stop();
  await watchEnded;
  expect(statuses).toEqual(["SERVING", "NOT_SERVING"]);
  expect((await http(httpAddress, "GET", "/healthz")).status).toBe(503);
  expect(await http(httpAddress, "POST", `${path}/search`)).toMatchObject({
    status: 503,
    headers: { connection: "close" },
  });
  await expectFailure(news.search(SEARCH), "UNAVAILABLE");
  held.release();
  expect(await inFlight).toEqual([1, 1, 200]);
  await stopped;
});

test("it serves on during its notice", async () => {
  const { news, httpAddress, stop } = await clusterWith({ ...PATIENT, drainNoticeMs: 600_000 });
  const notice = gate();
  vi.mocked(sleep).mockReturnValueOnce(notice.opened);
  const stopped = stop();
  const [unhealthy, ids] = await Promise.all([http(httpAddress, "GET", "/healthz"), news.ids("cocoa")]);
  expect([unhealthy.status, ids]).toEqual([503, ["1"]]);
  notice.open();
  await stopped;
});

test("calls that outlast the limit are cut off", async () => {
  const { news, stop, logged } = await clusterWith({ drainMs: 50 });
  const held = holdCalls();
  const cut = expectFailure(news.search(SEARCH), "UNAVAILABLE");
  await expect.poll(() => held.count).toBe(1);
  await Promise.all([stop(), cut]);
  expect(logged).toContainEqual({ level: "warn", calls: 1, message: expect.stringContaining("within 50 ms") });
});

test("behind a load balancer, the client's searches move to another broker without failing", async () => {
  const first = await clusterWith(PATIENT);
  const second = await brokerOver(first.backends);
  let target = first.grpcAddress;
  const balancer = createServer((caller) => {
    const broker = connect(Number(target.split(":")[1]), "127.0.0.1");
    for (const socket of [caller, broker]) socket.on("error", () => {});
    caller.pipe(broker).pipe(caller);
  }).listen(0, "127.0.0.1");
  await once(balancer, "listening");
  afterTest(() => balancer.close());
  const client = new RemoteBroker(`127.0.0.1:${balancer.address().port}`);
  afterTest(() => client.close());

  const news = first.news.through(client);
  await news.search(SEARCH);
  target = second.grpcAddress;
  let hasStopped = false;
  const searching = Array.from({ length: 8 }, async () => {
    while (!hasStopped) expect(await news.ids("cocoa")).toEqual(["1"]);
  });
  await first.stop();
  hasStopped = true;
  await Promise.all(searching);
  expect((await second.client.status()).activity.searches).toBeGreaterThan(0);
});

test("a backend that stops finishes the write that it has", async () => {
  const { news, backends } = await clusterWith({}, PATIENT);
  const held = holdCalls();
  const writing = news.write([{ id: 2 }]);
  await expect.poll(() => held.count).toBe(1);
  const stopped = backends[0].stop();
  await expectFailure(news.tryWrite([{ id: 3 }]), "UNAVAILABLE", "shutting down");
  held.release();
  await Promise.all([writing, stopped]);
  await backends[0].start();
  await expect.poll(() => news.total()).toBe(2);
});
