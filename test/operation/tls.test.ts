import { once } from "node:events";
import { get } from "node:https";
import { connect as connectTcp } from "node:net";
import { expect, test } from "vitest";
import { ConcordClient } from "../../client/index.ts";
import { Deadline } from "../../core/deadline.ts";
import { BACKEND_METHODS } from "../../proto/backend-service.ts";
import { connect } from "../../proto/channels.ts";
import { callUnary } from "../../proto/methods.ts";
import { privateAuthority } from "../support/certificates.ts";
import { BODY_ONLY } from "../support/documents.ts";
import { expectFailure } from "../support/expectations.ts";
import { http } from "../support/http-service.ts";
import { backendsOnDisk, brokerOver } from "../support/network-cluster.ts";
import { afterTest } from "../support/scratch.ts";

test("a certificate for another address is refused", async () => {
  const { ca, certificate } = await privateAuthority("127.0.0.2");
  const [{ address }] = await backendsOnDisk(1, afterTest, { certificate });
  const channel = connect(address, { ca });
  afterTest(() => channel.close());
  const describing = callUnary(channel, BACKEND_METHODS.describe, {}, new Deadline(30_000));
  await expectFailure(describing, "UNAVAILABLE", "127.0.0.1 is not in the cert's list");
});

test("connections that never shake hands hold up a stop no longer than its drain", async () => {
  const { certificate } = await privateAuthority();
  const { grpcAddress, httpAddress, stop } = await brokerOver(await backendsOnDisk(1, afterTest), afterTest, {
    certificate,
    drainMs: 50,
  });
  const sockets = [grpcAddress, httpAddress].map((address) => connectTcp(Number(address.split(":")[1]), "127.0.0.1"));
  for (const socket of sockets) afterTest(() => socket.destroy());
  await Promise.all(
    sockets.map((socket) =>
      once(
        socket.on("error", () => {}),
        "connect",
      ),
    ),
  );
  // The server has accepted them by the time that it has turned away a later one.
  await expect(http(httpAddress, "GET", "/healthz")).rejects.toThrow();
  await stop();
  await expect.poll(() => sockets[1].closed).toBe(true);
});

test("an address with a login is refused without repeating it", () => {
  expect(() => connect("root:hunter2@127.0.0.1:2379")).toThrow(/^(?!.*hunter2).*cannot hold a login/);
});

test("every port speaks TLS, only to callers who trust its authority", async () => {
  const [{ ca, certificate }, other] = await Promise.all([privateAuthority(), privateAuthority()]);
  const backends = await backendsOnDisk(1, afterTest, { certificate, secrets: ["secret"] });
  const options = { certificate, adminKeys: ["admin"], backendCredentials: { ca, key: "secret" } };
  const { grpcAddress, httpAddress } = await brokerOver(backends, afterTest, options);
  function clientWith(credentials) {
    const client = new ConcordClient(grpcAddress, { key: "admin", ...credentials });
    afterTest(() => client.close());
    return client;
  }

  const news = clientWith({ ca }).collection("news");
  await news.create(BODY_ONLY);
  await news.write([{ id: 1, body: "cocoa" }]);
  expect((await news.search({ query: "cocoa" })).hits).toHaveLength(1);
  const [response] = await once(get(`https://${httpAddress}/healthz`, { ca, agent: false }), "response");
  expect(response.resume().statusCode).toBe(200);

  await expectFailure(clientWith({ ca: other.ca }).status(), "UNAVAILABLE", /certificate/i);
  await expectFailure(clientWith({ tls: true }).status(), "UNAVAILABLE", /certificate/i);
  await expectFailure(clientWith({}).status(), "UNAVAILABLE", "TLS");
  await expect(http(httpAddress, "GET", "/healthz")).rejects.toThrow();
  for (const trust of [{}, { ca: other.ca }]) {
    const channel = connect(backends[0].address, { key: "secret", ...trust });
    afterTest(() => channel.close());
    await expectFailure(callUnary(channel, BACKEND_METHODS.describe, {}, new Deadline(30_000)), "UNAVAILABLE");
  }
});
