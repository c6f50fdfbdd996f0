import { cpSync, readdirSync, rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { RemoteBroker } from "../../client/remote-broker.ts";
import { ANY_PORTS, concord, eventually, inScratch, serve, start } from "../cli/processes.ts";
import { BODY_ONLY, numbered, TestCollection } from "../support/documents.ts";
import { Ledger } from "../support/ledger.ts";
import { story } from "./moving-cluster.ts";

const isRunning = (pid: number) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

async function served(...flags: string[]) {
  const server = await serve("data", ...flags);
  const broker = new RemoteBroker(server.address);
  onTestFinished(() => broker.close());
  const command = (...args: string[]) => [...args, "--broker", server.address];
  return {
    server,
    broker,
    command,
    news: new TestCollection(broker, "news"),
    bulk: new TestCollection(broker, "bulk"),
  };
}

test("serve is killed in the middle, resumes, and from then on opens the new folders", async () => {
  const ledger = new Ledger();
  let step = 0;
  const first = await served("--partitions", "1");
  for (const name of ["news", "bulk"]) await first.broker.putCollection(name, BODY_ONLY);
  await first.bulk.write(numbered(5000, story));
  const answer = await first.bulk.search({ text: "bean tea", count: true });
  const killed = start(first.command("repartition", "--partitions", "2"));
  while (!(await first.broker.status()).repartition) await ledger.play(first.news, step++);
  first.server.child.kill("SIGKILL");
  await Promise.all([killed.ended, first.server.ended]);
  cpSync(inScratch("data/partition-0"), inScratch("before"), {
    recursive: true,
    filter: (path) => !path.includes("lock-"),
  });

  const second = await served("--partitions", "1");
  await ledger.check(second.news, "after the kill");
  let isDone = false;
  const resumed = concord(second.command("repartition", "--partitions", "2")).finally(() => (isDone = true));
  while (!isDone) {
    await ledger.play(second.news, step++);
    expect(await second.bulk.search({ text: "bean tea", count: true, cache: false })).toEqual(answer);
  }
  expect(await resumed).toMatchObject({ status: 0, stdout: expect.stringContaining("has 2 partitions") });
  // The export of the check above keeps the old process.
  expect(readdirSync(inScratch("data/partition-0")).filter((name) => !name.startsWith("lock-"))).toEqual([
    "partition.record",
  ]);
  const refused = await concord(second.command("repartition", "--partitions", "1", "--backends", "127.0.0.1:1"));
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("starts its own backends") });
  second.server.child.kill("SIGKILL");
  await second.server.ended;

  // As if it had died before it could remove the old documents.
  cpSync(inScratch("before"), inScratch("data/partition-0"), { recursive: true });
  const third = await served("--partitions", "1");
  expect(third.server.pids).toHaveLength(2);
  expect(readdirSync(inScratch("data"))).toEqual(["layout-1"]);
  expect(await third.broker.repartition({ partitions: 1 })).toMatchObject({ moved: true, partitions: 1 });
  expect(readdirSync(inScratch("data"))).toEqual(["layout-2"]);
  await eventually(() => expect(third.server.pids.filter(isRunning)).toEqual([]));
  await ledger.check(third.news, "at the end");
  expect(await third.bulk.search({ text: "bean tea", count: true })).toEqual(answer);
  third.server.child.kill();
  expect(await third.server.ended).toMatchObject({ status: 0 });

  rmSync(inScratch("data/layout-2/in-use"));
  const unmarked = await concord(["serve", "--data", "data", ...ANY_PORTS]);
  expect(unmarked).toMatchObject({ status: 1, stderr: expect.stringContaining("layout-2/in-use") });
});
