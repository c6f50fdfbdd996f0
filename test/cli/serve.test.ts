import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { ConcordClient } from "../../client/index.ts";
import { ANY_PORTS, concord, eventually, inScratch, serve, start } from "./processes.ts";

/** An orphan that has ended stays listed as a zombie where process 1 does not collect it, as in a container. */
function isRunning(pid) {
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
}

function notes(address) {
  const client = new ConcordClient(address);
  onTestFinished(() => client.close());
  return client.collection("notes");
}

async function fill(collection) {
  await collection.create({ fields: { title: { type: "text" } } });
  await collection.write([0, 1, 2, 3].map((id) => ({ id, title: `cocoa ${"bean ".repeat(id)}` })));
  return collection.search({ query: "cocoa" });
}

describe("concord serve", () => {
  it("survives the death of a backend and its own, and leaves no process behind", async () => {
    const first = await serve("data", "--partitions", "2");
    const collection = notes(first.address);
    const answer = await fill(collection);
    expect(answer.hits).toHaveLength(4);
    expect(first.pids.map(isRunning)).toEqual([true, true]);

    process.kill(first.pids[1], "SIGKILL");
    const [, restarted] = await first.printed(/partition 1 is back \(pid (\d+)\)/);
    expect(await eventually(() => collection.search({ query: "cocoa" }))).toEqual(answer);

    first.child.kill("SIGKILL");
    await eventually(() => expect([...first.pids, restarted].filter(isRunning)).toEqual([]));

    expect(await concord(["serve", "--data", "data", "--partitions", "3", ...ANY_PORTS])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^error: data holds 2 partitions, not 3;.*\n$/),
    });
    expect(readdirSync(inScratch("data"))).toEqual(["partition-0", "partition-1"]);

    const second = await serve("data", "--slow-ms", "100000");
    expect(second.pids).toHaveLength(2);
    expect(await notes(second.address).search({ query: "cocoa" })).toEqual(answer);

    process.kill(second.pids[0], "SIGSTOP");
    second.child.kill("SIGTERM");
    expect(await second.ended).toMatchObject({ status: 0, stderr: expect.stringMatching(/^.*"stopping.*\n$/) });
    expect(second.pids.filter(isRunning)).toEqual([]);
  });

  it("gives up in one line when its folder or its port is taken", async () => {
    const { address } = await serve("taken", "--partitions", "1");
    const port = address.split(":")[1];
    // A command has ended only once its backends, which share its output, have too.
    const [folder, listener] = await Promise.all([
      concord(["serve", "--data", "taken", ...ANY_PORTS]),
      concord(["serve", "--data", "free", "--partitions", "1", "--grpc-port", port, "--http-port", "0"]),
    ]);
    expect(folder).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^error: partition 0 cannot start: .*\n$/),
    });
    expect(listener).toMatchObject({ status: 1, stderr: expect.stringMatching(`^error: .*${address}.*\n$`) });
  });
});

describe("concord backend and concord broker", () => {
  it("make a cluster, whose status and searches name a partition that is down", async () => {
    const backends = [0, 1].map((index) =>
      start(["backend", "--data", `own-${index}`, "--partition", `${index}/2`, "--listen", "127.0.0.1:0"]),
    );
    const addresses = await Promise.all(backends.map(async ({ printed }) => (await printed(/ on (\S+)\n/))[1]));
    const [, address] = await start(["broker", "--backends", addresses.join(), ...ANY_PORTS]).printed(/gRPC +(\S+)\n/);
    await fill(notes(address));

    backends[1].child.kill("SIGINT");
    expect((await backends[1].ended).status).toBe(0);
    const search = ["search", "cocoa", "--collection", "notes", "--broker", address];
    const [status, whole, partial] = await Promise.all([
      concord(["status", "--broker", address]),
      concord(search),
      concord([...search, "--allow-partial", "--json"]),
    ]);
    expect(status).toMatchObject({ status: 1, stdout: expect.stringMatching(/\n0 .* (up|busy) +2 .*\n1 .* down\n/) });
    expect(whole).toMatchObject({ status: 1, stdout: "", stderr: expect.stringMatching(/^error: partition 1 .*\n$/) });
    expect(JSON.parse(partial.stdout)).toMatchObject({ hits: [{ id: "0" }, { id: "2" }], missingPartitions: [1] });
  });
});
