import { once } from "node:events";
import { service as health } from "grpc-health-check";
import { beforeAll, expect, test } from "vitest";
import { ROUTES } from "../../broker/http/routes.ts";
import { RemoteBroker } from "../../client/remote-broker.ts";
import { startBackend } from "../../cluster/backend-node.ts";
import { startBroker } from "../../cluster/broker-node.ts";
import { checkPorts } from "../../cluster/port-options.ts";
import { Deadline } from "../../core/deadline.ts";
import { STATUS_NAMES } from "../../core/errors.ts";
import { BACKEND_METHODS } from "../../proto/backend-service.ts";
import { BROKER_METHODS } from "../../proto/broker-service.ts";
import { connect } from "../../proto/channels.ts";
import { callUnary } from "../../proto/methods.ts";
import { expectFailure } from "../support/expectations.ts";
import { http } from "../support/http-service.ts";
import { backendsOnDisk, brokerOver } from "../support/network-cluster.ts";
import { afterSuite, afterTest } from "../support/scratch.ts";
import { clusterWith } from "./guarded-cluster.ts";

const KEYS = { adminKeys: ["admin-new", "admin-old"], searchKeys: ["search-new", "search-old"] };
const FOR_SEARCHERS = ["analyze", "getCollection", "getDocument", "getStatus", "listCollections", "search", "suggest"];

const defer = afterSuite();
let cluster: Awaited<ReturnType<typeof clusterWith>>;
beforeAll(async () => {
  cluster = await clusterWith(KEYS, {}, defer);
});

const showing = (key?: string) => ({ headers: key === undefined ? {} : { authorization: `Bearer ${key}` } });

/** Sends one empty message, which suits a method of any shape. */
async function codeOf(channel, path: string): Promise<string> {
  const call = channel.makeBidiStreamRequest(path, Buffer.from, Buffer.from);
  const status = new Promise((resolve) => call.on("error", () => {}).on("status", resolve));
  call.resume().end("");
  return STATUS_NAMES[(await status).code];
}

/** The operations that get past the gate with a key. The rest must be refused with `refusal`. */
async function reachable(key: string | undefined, refusal?: string) {
  const channel = cluster.channelWith({ key });
  const [overGrpc, overHttp] = [[], []];
  const note = (list, name, code) =>
    /^(UNAUTH|PERMISSION)/.test(code) ? expect(code, name).toBe(refusal) : list.push(name);
  for (const [name, { path }] of Object.entries(BROKER_METHODS)) note(overGrpc, name, await codeOf(channel, path));
  for (const { method, path, operationId } of ROUTES) {
    const { status } = await http(cluster.httpAddress, method, path.replaceAll(":", ""), showing(key));
    note(overHttp, operationId, { 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED" }[status] ?? "other");
  }
  return { overGrpc: overGrpc.sort(), overHttp: overHttp.sort() };
}

test.each([undefined, "wrong", "admin-ne", "admin-new2", "ADMIN-NEW"])(
  "the key %s opens only the health",
  async (key) => {
    expect(await reachable(key, "UNAUTHENTICATED")).toEqual({ overGrpc: [], overHttp: ["checkHealth"] });
  },
);

test.each(KEYS.searchKeys)("%s can search, and can neither export nor change anything", async (key) => {
  expect(await reachable(key, "PERMISSION_DENIED")).toEqual({
    overGrpc: [...FOR_SEARCHERS, "searchStream"].sort(),
    overHttp: [...FOR_SEARCHERS, "checkHealth", "getMetrics"].sort(),
  });
  expect(await cluster.news.through(cluster.clientWith({ key })).ids("cocoa")).toEqual(["1"]);
  expect((await http(cluster.httpAddress, "HEAD", `${cluster.path}/documents`, showing(key))).status).toBe(403);
});

test("any admin key can do everything", async () => {
  const { overGrpc, overHttp } = await reachable("admin-old");
  expect([overGrpc.length, overHttp.length]).toEqual([Object.keys(BROKER_METHODS).length, ROUTES.length]);
});

test("the page, the API's description and gRPC's health need no key, and reflection needs one", async () => {
  const page = await http(cluster.httpAddress, "GET", "/");
  const script = /assets\/[^"]+\.js/.exec(page.text)[0];
  const others = await Promise.all(
    [script, "openapi.json"].map((path) => http(cluster.httpAddress, "GET", `/${path}`)),
  );
  expect([page, ...others].map(({ status }) => status)).toEqual([200, 200, 200]);
  expect(await codeOf(cluster.channelWith(), health.Check.path)).toBe("OK");
  const reflection = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
  expect(await codeOf(cluster.channelWith(), reflection)).toBe("UNAUTHENTICATED");
  expect(await codeOf(cluster.channelWith({ key: "search-new" }), reflection)).toBe("OK");
});

test("a refusal says what is wrong, and never repeats the key", async () => {
  await expectFailure(cluster.clientWith({}).search("news", {}), "UNAUTHENTICATED", "needs a key");
  await expectFailure(cluster.clientWith({ key: "wrong" }).status(), "UNAUTHENTICATED", /^(?!.*wrong).*not accept/);
  expect((await http(cluster.httpAddress, "GET", "/v1/status")).headers["www-authenticate"]).toBe("Bearer");
  expect(() => new RemoteBroker(cluster.grpcAddress, { key: "secret\n" })).toThrow(/^(?!.*secret).*line breaks/);
  await expectFailure(
    brokerOver(cluster.backends, afterTest, { ...KEYS, searchKeys: ["admin-old"] }),
    "INVALID_ARGUMENT",
  );
});

test("a caller without a key cannot make the broker read much, or learn a backend's address", async () => {
  const { backends, httpAddress, channelWith } = await clusterWith(KEYS);
  const { path, requestSerialize, responseDeserialize } = health.Watch;
  const watch = channelWith().makeServerStreamRequest(path, requestSerialize, responseDeserialize, {
    service: "x".repeat(2000),
  });
  expect((await once(watch, "error"))[0].details).toContain("limit of 1 KiB");
  await backends[0].stop();
  expect(await http(httpAddress, "GET", "/healthz")).toMatchObject({
    status: 503,
    text: expect.not.stringContaining("127.0.0.1"),
  });
});

test("a backend answers only those who show one of its secrets", async () => {
  const backends = await backendsOnDisk(1, afterTest, { secrets: ["new", "old"] });
  for (const key of [undefined, "wrong"]) {
    const channel = connect(backends[0].address, { key });
    afterTest(() => channel.close());
    for (const { path } of Object.values(BACKEND_METHODS)) expect(await codeOf(channel, path)).toBe("UNAUTHENTICATED");
    await expectFailure(callUnary(channel, BACKEND_METHODS.describe, {}, new Deadline(30_000)), "UNAUTHENTICATED");
    const starting = brokerOver(backends, afterTest, { backendCredentials: { key } });
    await expectFailure(starting, "UNAUTHENTICATED", backends[0].address, "secret");
  }
  const { client } = await brokerOver(backends, afterTest, { backendCredentials: { key: "old" } });
  expect(await client.listCollections()).toEqual([]);
});

test.each(["0.0.0.0", "::", "0", "192.0.2.1", "::ffff:192.0.2.1", "search.example", "127.0.0.1.example"])(
  "%s is beyond loopback, and takes credentials and TLS",
  (host) => {
    const ports = { host, grpcPort: 0, httpPort: 0 };
    const certificate = { cert: "", key: "" };
    expect(() => checkPorts({ ...ports, certificate, allowPlaintext: true })).toThrow("--admin-key-file");
    expect(() => checkPorts({ ...ports, ...KEYS })).toThrow("--tls-cert");
    checkPorts({ ...ports, ...KEYS, certificate });
    checkPorts({ ...ports, ...KEYS, allowPlaintext: true });
  },
);

test.each(["127.0.0.1", "127.8.9.10", "::1", "::ffff:127.0.0.1", "LocalHost"])("%s takes neither", (host) => {
  expect(() => checkPorts({ host, grpcPort: 0, httpPort: 0 })).not.toThrow();
});

test("servers and clients refuse before they touch the network", async () => {
  // Past the check, each of these would fail in another way before it could bind or connect.
  const backend = { data: "\0", partition: 0, partitionCount: 1, listen: { host: "0.0.0.0", port: 0 } };
  await expectFailure(startBackend(backend), "INVALID_ARGUMENT", "0.0.0.0", "--secret-file");
  await expectFailure(startBackend({ ...backend, secrets: ["secret"] }), "INVALID_ARGUMENT", "TLS");
  const broker = { backends: [], host: "0.0.0.0", grpcPort: 0, httpPort: 0 };
  await expectFailure(startBroker(broker), "INVALID_ARGUMENT", "--admin-key-file");
  expect(() => new RemoteBroker("search.example:7700", { key: "key" })).toThrow("unencrypted");
});
