import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ConcordError } from "../../core/errors.ts";
import { backUp } from "../../tools/backup/backup.ts";
import { restore, verifiedCollections } from "../../tools/backup/restore.ts";
import { concord } from "../cli/processes.ts";
import { BODY_ONLY, createCollection, numbered, TestCollection } from "../support/documents.ts";
import { answerTo, expectFailure } from "../support/expectations.ts";
import { sample } from "../support/generators/runs.ts";
import { searches } from "../support/generators/searches.ts";
import { FULL_STORIES, story } from "../support/generators/stories.ts";
import { randomVector } from "../support/generators/vectors.ts";
import { Interceptor, localCluster } from "../support/local-clusters.ts";
import { networkCluster } from "../support/network-cluster.ts";
import { REPOSITORY, scratchFolder } from "../support/scratch.ts";

const newFolder = () => join(scratchFolder(), "backup");
const restoreAll = async (broker, folder, choice?, options?) =>
  restore(broker, folder, await verifiedCollections(folder, choice), options);
const definitionsOf = async (broker) => (await broker.listCollections()).map(({ id, ...rest }) => rest);
const namesOf = async (broker) => (await broker.listCollections()).map(({ name }) => name);

async function linesOf(broker, name: string): Promise<string[]> {
  const pieces: Uint8Array[] = [];
  for await (const piece of broker.exportDocuments(name)) pieces.push(piece);
  return Buffer.concat(pieces).toString().split("\n").filter(Boolean).sort();
}

async function filled(partitions = 3) {
  const interceptor = new Interceptor();
  const cluster = await localCluster({ partitions, wrap: interceptor.wrap });
  for (const name of ["a", "b"]) {
    await cluster.broker.putCollection(name, BODY_ONLY);
    await new TestCollection(cluster.broker, name).write(numbered(30, (id) => ({ body: `${name} ${id}` })));
  }
  return { cluster, interceptor, broker: cluster.broker };
}

async function backedUp() {
  const folder = newFolder();
  const { broker } = await filled();
  await backUp(broker, folder);
  return { folder, source: broker };
}

test("a restore into any number of partitions has the same bytes, definitions and answers", async () => {
  const { broker } = await localCluster({ partitions: 3 });
  const stories = await createCollection(broker, { ...FULL_STORIES, partitioning: "hash" }, await sample(story, 150));
  await stories.write(['{ "id" : 18446744073709551616,\t"price": 1.50, "note": [1e400, "\\ud800"] }']);
  await stories.deleteMany({ filter: "places:uk" });
  const embedded = numbered(20, (id) => ({ v: randomVector(5, id) }));
  const vectors = await createCollection(
    broker,
    { fields: { v: { type: "vector", dimensions: 5, metric: "l2" } } },
    embedded,
  );
  for (const name of ["Empty", "empty", "пусто", `${"x".repeat(127)}.`]) await broker.putCollection(name, BODY_ONLY);
  const folder = newFolder();
  await backUp(broker, folder);
  for (const name of ["", ...readdirSync(folder)]) expect(statSync(join(folder, name)).mode & 0o077).toBe(0);

  for (const partitions of [1, 5]) {
    const { broker: target } = await localCluster({ partitions });
    await restoreAll(target, folder);
    expect(await definitionsOf(target)).toEqual(await definitionsOf(broker));
    expect(await linesOf(target, stories.name)).toEqual(await linesOf(broker, stories.name));
    for (const search of await sample(searches(), 40)) {
      const plain = { ...search, explain: false };
      expect(await answerTo(stories.through(target), plain)).toEqual(await answerTo(stories, plain));
    }
    const near = { vector: { field: "v", values: randomVector(5, 77) } };
    expect(await vectors.through(target).search(near)).toEqual(await vectors.search(near));
  }
});

test.each([
  ["writes", ({ broker }) => new TestCollection(broker, "a").deleteMany({ filter: "*" })],
  ["a repartition", ({ broker }) => broker.repartition({ partitions: 2 })],
  ["a restart of a backend", ({ cluster }) => cluster.restart(2)],
])("a backup outlasts %s", async (_, disturb) => {
  const source = await filled();
  source.interceptor.handle = async (call) => {
    if (call.name === "scan" && call.partition === 1)
      await Promise.resolve(source.interceptor.reset()).then(() => disturb(source));
    return call.proceed();
  };
  const folder = newFolder();
  await backUp(source.broker, folder);
  const { broker } = await localCluster({ partitions: 1 });
  await restoreAll(broker, folder);
  expect(await linesOf(broker, "a")).toHaveLength(30);
});

test("a reindex just before the export does not pair the old definition with the new documents", async () => {
  const { broker } = await filled();
  const wider = { fields: { body: { type: "keyword" } } };
  const exportDocuments = broker.exportDocuments.bind(broker);
  broker.exportDocuments = async function* (name) {
    await broker.reindex("a", wider);
    yield* exportDocuments(name);
  };
  expect((await backUp(broker, newFolder())).collections[0].definition).toMatchObject(wider);
});

test("names that are swapped during a backup do not leave a collection out of it unnoticed", async () => {
  const { broker } = await filled();
  const exportDocuments = broker.exportDocuments.bind(broker);
  const renames = [
    { from: "a", to: "b" },
    { from: "b", to: "a" },
  ];
  broker.exportDocuments = async function* (name) {
    yield* exportDocuments(name);
    if (name === "a") await broker.renameCollections({ renames });
  };
  await expectFailure(backUp(broker, newFolder()), "ABORTED", '"b" was renamed', "incomplete");
});

test("a backup overwrites nothing, and one that failed says that it is incomplete", async () => {
  const { broker, interceptor } = await filled();
  const folder = newFolder();
  const outcomes = await Promise.allSettled([backUp(broker, folder), backUp(broker, folder)]);
  expect(outcomes.flatMap((outcome) => outcome.reason?.code ?? [])).toEqual(["ALREADY_EXISTS"]);
  await expectFailure(backUp(broker, folder), "ALREADY_EXISTS", folder);
  await expectFailure(backUp(broker, join(folder, "backup.json")), "ALREADY_EXISTS", "backup.json");
  expect(await verifiedCollections(folder)).toHaveLength(2);

  const failed = newFolder();
  await expectFailure(backUp(broker, failed, { collections: ["c"] }), "NOT_FOUND", '"c"');
  expect(existsSync(failed)).toBe(false);
  interceptor.handle = (call) =>
    call.name === "scan" ? Promise.reject(new ConcordError("UNAVAILABLE", "down")) : call.proceed();
  await expectFailure(backUp(broker, failed, { retryForMs: 0 }), "UNAVAILABLE", "partition 0", "incomplete");
  await expectFailure(verifiedCollections(failed), "DATA_LOSS", failed, "incomplete");
});

test("any changed byte, cut or missing file is an error that names it", async () => {
  const { folder } = await backedUp();
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const whole = readFileSync(path);
    const damages = [Buffer.alloc(0), whole.subarray(0, -2), Buffer.concat([whole, whole])];
    for (let at = 0; at < whole.length; at += 7) damages.push(Buffer.from(whole).fill(whole[at] ^ 1, at, at + 1));
    for (const damage of damages) {
      writeFileSync(path, damage);
      await expect(verifiedCollections(folder)).rejects.toThrow(path);
    }
    rmSync(path);
    await expect(verifiedCollections(folder)).rejects.toThrow(`${path} is missing`);
    writeFileSync(path, whole);
  }
  const manifest = join(folder, "backup.json");
  const text = readFileSync(manifest, "utf8");
  writeFileSync(manifest, `\ufeff${text.replaceAll("\n", "\r\n")}`);
  expect(await verifiedCollections(folder)).toHaveLength(2);
  writeFileSync(manifest, text.replace('"version": 1', '"version": 2'));
  await expectFailure(verifiedCollections(folder), "FAILED_PRECONDITION", manifest, "version 2");
  await expectFailure(verifiedCollections(manifest), "NOT_FOUND", "not a folder");
});

test("a restore changes no collection that exists, even one that is created meanwhile", async () => {
  const { folder } = await backedUp();
  const { broker } = await localCluster({ partitions: 2 });
  const onProgress = () => void broker.putCollection("b", BODY_ONLY);
  await expectFailure(restoreAll(broker, folder, {}, { onProgress }), "ALREADY_EXISTS", '"b"');
  await expectFailure(restoreAll(broker, folder), "ALREADY_EXISTS", '"b"', "--as");
  expect(await namesOf(broker)).not.toContain("a");
  await restoreAll(broker, folder, { collections: ["b"], as: "c" });
  expect([await linesOf(broker, "b"), await linesOf(broker, "c")].map(({ length }) => length)).toEqual([0, 30]);
  await expectFailure(restoreAll(broker, folder, { as: "d" }), "INVALID_ARGUMENT", "--only");
  await expectFailure(restoreAll(broker, folder, { collections: ["z"] }), "NOT_FOUND", '"z"');
});

test("a restore that is cut off at any change shows nothing or everything, and a second run completes it", async () => {
  const { folder, source } = await backedUp();
  for (let cutAt = 0, isCut = true; isCut; cutAt++) {
    const interceptor = new Interceptor();
    const { broker } = await localCluster({ partitions: 2, wrap: interceptor.wrap });
    let changes = 0;
    interceptor.handle = (call) =>
      ["write", "putCatalog"].includes(call.name) && changes++ >= cutAt
        ? Promise.reject(new Error("cut off"))
        : call.proceed();
    isCut = await restoreAll(broker, folder, {}, { retryForMs: 0 }).then(() => false, Boolean);
    interceptor.reset();
    if ((await namesOf(broker)).every((name) => name.startsWith("restoring-"))) await restoreAll(broker, folder);
    expect(await namesOf(broker)).toEqual(["a", "b"]);
    for (const name of ["a", "b"]) expect(await linesOf(broker, name)).toEqual(await linesOf(source, name));
  }
});

test("the commands restore a backup in the first format, and back it up again", async () => {
  const { client, grpcAddress } = await networkCluster(2);
  const first = join(REPOSITORY, "test/backup/version-1");
  const run = (...args: string[]) => concord([...args, "--broker", grpcAddress]);
  expect(await run("restore", first)).toMatchObject({ status: 0, stdout: expect.stringMatching(/news +3 /) });
  const { hits } = await client.search("news", { text: "chocolate", select: [] });
  expect(hits.map(({ id }) => id)).toEqual(["9007199254740993", "a"]);
  const folder = newFolder();
  const { stdout } = await run("backup", folder, "--json");
  expect(JSON.parse(stdout).collections).toMatchObject([
    { name: "empty", documents: 0 },
    { name: "news", documents: 3 },
  ]);
  writeFileSync(join(folder, "2-news.jsonl.gz"), "");
  expect(await run("restore", folder, "--dry-run")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("2-news.jsonl.gz is damaged"),
  });
});
