import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:https";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Deadline } from "../../core/deadline.ts";
import { BACKEND_METHODS } from "../../proto/backend-service.ts";
import { connect } from "../../proto/channels.ts";
import { callUnary } from "../../proto/methods.ts";
import { ANY_PORTS, concord, file, start } from "../cli/processes.ts";
import { privateAuthority } from "../support/certificates.ts";
import { expectFailure } from "../support/expectations.ts";

/** Every key has it, and no output may. */
const MARK = "0123456789hush";
const [ADMIN, SEARCH, WRONG] = ["admin", "search", "wrong"].map((name) => `${name}-${MARK}`);

test("serve, with keys and TLS: commands work, SIGTERM drains, and no key is ever shown", async () => {
  const { ca, certificate } = await privateAuthority();
  const server = start(["serve", "--data", "data", ...ANY_PORTS, "--search-key-file", file("search.keys", SEARCH)], {
    env: {
      CONCORD_PARTITIONS: "1",
      CONCORD_ADMIN_KEY: ADMIN,
      CONCORD_TLS_CERT: file("server.pem", certificate.cert),
      CONCORD_TLS_KEY: file("server.key", certificate.key),
      CONCORD_LOG_LEVEL: "debug",
      CONCORD_SLOW_MS: "0",
      CONCORD_DRAIN_MS: "100000",
    },
  });
  const [, backend, pid, broker, url] = await server.printed(/0 +(\S+) +pid (\d+)\n +gRPC +(\S+)\n +HTTP +(\S+)\n/);
  const send = (method, path, key, headers = {}) =>
    request(url + path, { method, ca, agent: false, headers: { authorization: `Bearer ${key}`, ...headers } });
  const answerTo = async (sent) => text((await once(sent, "response"))[0]);
  const env = { CONCORD_BROKER: broker, CONCORD_TLS_CA: file("ca.pem", ca), CONCORD_COLLECTION: "news" };
  const run = (key, ...args) => concord(args, { env: { ...env, CONCORD_KEY: key } });

  const imported = await run(ADMIN, "import", file("news.jsonl", '{"id": 1, "title": "cocoa exports rise"}'));
  const results = await Promise.all([
    run(SEARCH, "search", "cocoa"),
    run(WRONG, "delete", "1", "--dry-run", "--key-file", file("admin.key", ADMIN)),
    run(SEARCH, "export"),
    run(WRONG, "status"),
    run(ADMIN, "status", "--key", ADMIN),
    run(ADMIN, "status", "--key-file", ADMIN),
    run(ADMIN, "status", `--admin-key=${ADMIN}`),
    run(ADMIN, "status", "--help"),
  ]);
  expect([imported, ...results]).toMatchObject([
    { status: 0 },
    { status: 0, stdout: expect.stringContaining("cocoa exports rise") },
    { status: 0, stdout: "Would delete 1 document.\n" },
    { status: 1, stdout: "", stderr: expect.stringContaining("needs an admin key") },
    { status: 1, stderr: expect.stringContaining("does not accept the key") },
    { status: 1, stderr: expect.stringContaining("set CONCORD_KEY") },
    { status: 1, stderr: expect.stringContaining("cannot be read") },
    { status: 1, stderr: expect.stringContaining("unknown option '--admin-key'") },
    { status: 0, stdout: expect.stringContaining("--key-file") },
  ]);
  const reports = await Promise.all(
    ["/v1/status", "/metrics"].map((path) => answerTo(send("GET", path, SEARCH).end())),
  );
  expect(reports).toEqual([expect.stringContaining('"documents":1'), expect.stringContaining("UNAUTHENTICATED")]);

  // The backend wants a secret, which is not among its arguments.
  const channel = connect(backend);
  onTestFinished(() => channel.close());
  await expectFailure(callUnary(channel, BACKEND_METHODS.describe, {}, new Deadline(30_000)), "UNAUTHENTICATED");
  const args = execFileSync("ps", ["-ww", "-o", "args=", "-p", pid], { encoding: "utf8" });
  expect(args.slice(args.indexOf("{"))).not.toMatch(/[\w-]{40}/);

  // A service manager signals every process at once, here while a write is still on its way in.
  const writing = send("POST", "/v1/collections/news/documents", ADMIN, { expect: "100-continue" });
  await once(writing, "continue");
  server.child.kill("SIGTERM");
  await server.printed(/stopping/);
  process.kill(Number(pid), "SIGTERM");
  expect(await answerTo(send("GET", "/healthz", "").end())).toContain("shutting down");
  expect(await answerTo(writing.end('{"id": 2}'))).toContain('"written":1');

  const { status, stdout, stderr } = await server.ended;
  const entries = stderr
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(status).toBe(0);
  expect(entries).toContainEqual(expect.objectContaining({ level: "debug", code: "UNAUTHENTICATED" }));
  expect(entries).toContainEqual(expect.objectContaining({ level: "warn", msg: "slow query", collection: "news" }));
  const shown = JSON.stringify([stdout, stderr, imported, results, reports, args]);
  for (const secret of [MARK, certificate.key.split("\n")[1]]) expect(shown).not.toContain(secret);
});

test("a log for people is one line an entry, which a query cannot use to drive the terminal", async () => {
  const server = start([
    "serve",
    "--data",
    "plain",
    ...ANY_PORTS,
    "--partitions",
    "1",
    "--log-format",
    "text",
    "--slow-ms",
    "0",
  ]);
  const [, url] = await server.printed(/HTTP +(\S+)\n/);
  const body = JSON.stringify({ query: "a\n\u001b[2J\u009b\u202e" });
  await fetch(`${url}/v1/collections/news/search`, { method: "POST", body });
  const [line] = await server.printed(/^\[.*slow query.*\n/m);
  expect(line).toMatch(/^\[[\d:.]+\] WARN: slow query \{/);
  expect(line).toContain(String.raw`"query":"a\n\u001b[2J\u009b\u202e"`);
});
