import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AuthClient } from "etcd3";
import { expect, test, vi } from "vitest";
import { EtcdCoordinator } from "../../cluster/replicas/etcd-coordinator.ts";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { expectFailure } from "../support/expectations.ts";
import { http } from "../support/http-service.ts";
import { eventually } from "../support/processes.ts";
import { afterTest, scratchFolder } from "../support/scratch.ts";
import { startEtcd } from "./etcd.ts";
import { concord, ProcessCluster } from "./process-cluster.ts";

const PASSWORD = "pass word:with spaces";
const DOCUMENTS = numbered(10, () => ({ body: "cocoa" }));

function selfSigned() {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(scratchFolder(), name));
  const subject = ["-subj", "/CN=root", "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, "-out", cert, "-keyout", key], {
    stdio: "ignore",
  });
  return { cert, key };
}

test("replicas work over TLS with a secret and etcd's password, through a compaction and a restart of etcd", async () => {
  const { cert, key } = selfSigned();
  // At the usual cost, logging in on a busy machine takes longer than a call may.
  const etcd = await startEtcd(1, ["--cert-file", cert, "--key-file", key, "--bcrypt-cost", "4"]);
  const etcdctl = (...args: string[]) =>
    eventually(
      async () =>
        `${execFileSync("etcdctl", ["--endpoints", etcd.endpoints[0], "--cacert", cert, ...args], { stdio: "pipe" })}`,
    );
  await etcdctl("user", "add", "root", "--new-user-password", PASSWORD);
  await etcdctl("auth", "enable");
  const login = ["--user", "root", "--password", PASSWORD];

  const cluster = new ProcessCluster(etcd.endpoints, {
    flags: ["--etcd-ca", cert, "--etcd-user", "root", "--backend-ca", cert],
    backendFlags: ["--tls-cert", cert, "--tls-key", key],
    env: { CONCORD_ETCD_PASSWORD: PASSWORD, CONCORD_SECRET: "a-secret-of-the-backends" },
  });
  await Promise.all([cluster.addBackends(1, 2), cluster.addBroker()]);
  await cluster.untilWhole(1, 2);
  const collection = await createCollection(cluster.services()[0], BODY_ONLY, DOCUMENTS);
  const [, grpc, httpAddress] = cluster.brokers[0].announced;
  await expect
    .poll(() => concord("status", "--broker", grpc))
    .toMatch(/0 +127\S+ +primary +up\n0 +127\S+ +follower +up\n/);
  await expect
    .poll(async () => JSON.parse((await http(httpAddress, "GET", "/healthz")).text))
    .toEqual({
      status: "ok",
      replicas: [{ partition: 0, up: 2, total: 2 }],
    });

  const { header } = JSON.parse(await etcdctl(...login, "get", "any", "--write-out", "json"));
  await etcdctl(...login, "compact", `${header.revision}`);
  await etcd.members[0].stop();
  await etcd.members[0].start();
  await etcdctl(...login, "get", "any");
  const [{ replicas }] = await cluster.untilWhole(1, 2);
  // A failover shows that everybody has logged in again.
  await cluster.backendAt(replicas.find(({ role }) => role === "primary").address).stop("SIGTERM");
  await eventually(() => collection.deleteMany({ ids: [3] }));
  expect(await collection.total()).toBe(DOCUMENTS.length - 1);
  for (const { output } of [...cluster.backends, ...cluster.brokers]) expect(output).not.toContain(PASSWORD);
});

test("a caller of etcd checks its certificate, shows its own, and logs in again when its token is revoked", async () => {
  const { cert, key } = selfSigned();
  const tls = ["--cert-file", cert, "--key-file", key, "--client-cert-auth", "--trusted-ca-file", cert];
  const { endpoints } = await startEtcd(1, [...tls, "--bcrypt-cost", "4"]);
  const reach = ["--endpoints", endpoints[0], "--cacert", cert, "--cert", cert, "--key", key];
  const etcdctl = (...args: string[]) => eventually(async () => execFileSync("etcdctl", [...reach, ...args]));
  await etcdctl("user", "add", "root", "--new-user-password", PASSWORD);
  await etcdctl("auth", "enable");
  const certificate = { cert: readFileSync(cert, "utf8"), key: readFileSync(key, "utf8") };
  function coordinatorWith(options) {
    const login = { username: "root", password: PASSWORD };
    const coordinator = new EtcdCoordinator({
      endpoints,
      cluster: "a",
      ca: certificate.cert,
      certificate,
      login,
      ...options,
    });
    afterTest(() => coordinator.close());
    return coordinator;
  }
  const refuses = (options, words: string) =>
    eventually(() => expectFailure(coordinatorWith(options).read(""), "UNAVAILABLE", words));

  const coordinator = coordinatorWith({});
  const lease = await eventually(() => coordinator.grant(60_000));
  await etcdctl("auth", "disable");
  await etcdctl("auth", "enable");
  expect(await coordinator.read("")).toEqual(new Map());
  expect(await coordinator.renew(lease)).toBe(true);

  // Logging in again may take longer than the call had left.
  await etcdctl("auth", "disable");
  await etcdctl("auth", "enable");
  const { authenticate } = AuthClient.prototype;
  const slowLogin = vi.spyOn(AuthClient.prototype, "authenticate").mockImplementation(async function (...args) {
    const reply = await authenticate.apply(this, args);
    return sleep(1600, reply);
  });
  expect(await eventually(() => coordinator.read(""))).toEqual(new Map());
  expect(slowLogin).toHaveBeenCalled();
  slowLogin.mockRestore();
  await refuses({ login: { username: "root", password: "wrong" } }, "authentication failed");
  await refuses({ certificate: undefined }, "etcd at");
  await refuses({ ca: readFileSync(selfSigned().cert, "utf8") }, "certificate");
});

test("a wrong set-up is named", async () => {
  const { endpoints } = await startEtcd(1);
  const cluster = new ProcessCluster(endpoints);
  await cluster.addBackends(1, 1);
  const [backend] = cluster.backends;
  await expect.poll(() => backend.output).toContain("it is the primary");
  const address = backend.announced[1];
  const refusal = (...args: string[]) =>
    concord(...args).then(
      () => "it succeeded",
      ({ stderr }) => stderr,
    );
  const anyPorts = ["--grpc-port", "0", "--http-port", "0"];

  expect(await refusal("broker", "--backends", address, ...anyPorts)).toContain("its broker needs --etcd");
  expect(await refusal("broker", ...anyPorts)).toContain("either --backends or --etcd");
  const promotion = ["promote", address, "--partition", "0/1", "--etcd", `http://${endpoints[0]}`];
  await expect.poll(() => refusal(...promotion)).toContain("needs no promotion");
  await expect
    .poll(() => refusal(...promotion, "--cluster", "other"))
    .toContain("no replica of partition 0/1 is running");
  await backend.stop();
  const alone = ["backend", "--data", /from (\S+) on/.exec(backend.output)[1], "--partition", "0/1"];
  expect(await refusal(...alone, "--listen", "127.0.0.1:0")).toContain("start it with --etcd");
});
