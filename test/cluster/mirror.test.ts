import { expect, onTestFinished, test } from "vitest";
import { LocalPartition } from "../../backend/local-partition.ts";
import { MemoryDirectory } from "../../backend/storage/memory-directory.ts";
import { Deadline } from "../../core/deadline.ts";
import { partitionOf } from "../../core/ids.ts";
import { Mirror } from "../../core/mirror.ts";
import { readOnce, writeInOrder } from "../../core/partition.ts";
import { SeededRandom } from "../../tools/evaluation/seeded-random.ts";
import { BODY_ONLY, jsonLines } from "../support/documents.ts";
import { expectFailure } from "../support/expectations.ts";
import { Interceptor, TINY } from "../support/local-clusters.ts";

const collection = { id: "0123456789abcdef", revision: 1 };
const step = () => new Deadline(60_000);

async function open(tuning = {}) {
  const options = { partition: 0, partitionCount: 1, tuning: { ...TINY, feedPageBytes: 200, ...tuning } };
  const partition = await LocalPartition.open({ directory: new MemoryDirectory(), ...options });
  onTestFinished(() => partition.close());
  await partition.putCatalog({ revision: 1, collections: [{ ...collection, name: "a", definition: BODY_ONLY }] }, true);
  return partition;
}

function write(partition, id: string, body?: string) {
  const jsonLines = Buffer.from(body === undefined ? "" : JSON.stringify({ id, body }));
  return writeInOrder(
    partition,
    { collection, action: body === undefined ? "delete" : "put", ids: [id], jsonLines },
    step(),
  );
}

async function documentsOf(partition): Promise<string[]> {
  const { jsonLines } = await readOnce(partition, collection, "scan", { position: "" }, step());
  return jsonLines.toString().split("\n").filter(Boolean).sort();
}

function mirror(sources, targets, interceptor = new Interceptor()) {
  const ends = (partitions) => partitions.map((it, at) => ({ partition: interceptor.wrap(it, at), collection }));
  const targetOf = (id) => partitionOf(id, targets.length, "mod");
  return new Mirror({ sources: ends(sources), targets: ends(targets), targetOf, step });
}

test.each([1, 2, 3])("targets with leftovers come to equal sources under writes, seed %i", async (seed) => {
  const random = new SeededRandom(seed);
  const sources = [await open(), await open()];
  const targets = [await open(), await open(), await open()];
  const change = (at = random.integer(0, 80), to = sources[at % 2]) =>
    write(to, `${at}`, random.oneIn(4) ? undefined : `café ${"x".repeat(random.integer(0, 3) * 900)}`);
  for (let count = 0; count < 120; count++) await change();
  for (let count = 0; count < (seed % 3) * 40; count++) await change(random.integer(0, 90), random.pick(targets));
  const checksums = (partitions) =>
    Promise.all(partitions.map((it) => readOnce(it, collection, "checksum", { partitionCount: 3 }, step())));
  await checksums([...sources, ...targets]);

  const interceptor = new Interceptor();
  interceptor.handle = async (call) => {
    if (random.oneIn(5)) await change();
    return call.proceed();
  };
  const copy = mirror(sources, targets, interceptor);
  await copy.catchUp();
  interceptor.reset();
  await copy.catchUp();

  const wanted = (await Promise.all(sources.map(documentsOf))).flat().sort();
  const [left, right] = await checksums(sources);
  for (const [at, { documents, sums }] of (await checksums(targets)).entries()) {
    const own = wanted.filter((json) => JSON.parse(json).id % 3 === at);
    expect(await documentsOf(targets[at])).toEqual(own);
    expect(documents).toEqual([0, 0, 0].with(at, own.length));
    expect(sums).toEqual([0, 0, 0].with(at, (left.sums[at] + right.sums[at]) % 2 ** 32));
  }
});

test("a second mirror writes only what differs", async () => {
  const [source, target] = [await open(), await open()];
  for (let id = 0; id < 30; id++) await write(source, `${id}`, "same");
  await mirror([source], [target]).catchUp();
  await Promise.all([write(source, "3", "other"), write(source, "4"), write(source, "99", "new")]);
  const written: string[] = [];
  const interceptor = new Interceptor();
  interceptor.handle = (call) => {
    if (call.name === "write") written.push(...call.args[0].ids);
    return call.proceed();
  };
  await mirror([source], [target], interceptor).catchUp();
  expect(written.sort()).toEqual(["3", "4", "99"]);
  expect(await documentsOf(target)).toEqual(await documentsOf(source));
});

test("a feed refuses a token that was used, and a reader that fell too far behind", async () => {
  const source = await open({ feedIds: 3 });
  const read = (token: string) => source.changes({ collection, token }, step());
  const first = await read("");
  const second = await read(first.token);
  await expectFailure(read(first.token), "FAILED_PRECONDITION", "lost its place");
  for (const id of "abcd") await write(source, id, "text");
  await expectFailure(read(second.token), "FAILED_PRECONDITION", "lost its place");
});

test("a long comparison keeps up with its feed, and deletes nothing that it has copied", async () => {
  const roomy = { flushBytes: 2 ** 24, cacheBytes: 2 ** 24, feedPageBytes: 2 ** 16, feedIds: 150 };
  const [source, target] = [await open(roomy), await open(roomy)];
  const put = (partition, ids: string[]) =>
    writeInOrder(
      partition,
      { collection, action: "put", ids, jsonLines: jsonLines(ids.map((id) => ({ id }))) },
      step(),
    );
  const ids = Array.from({ length: 4000 }, (_, id) => `${id}`);
  await put(target, ids);
  await put(
    source,
    ids.filter((id) => Number(id) % 2 === 0),
  );
  const interceptor = new Interceptor();
  let pages = 0;
  interceptor.handle = async (call) => {
    const reply = await call.proceed();
    if (call.name !== "fetch") return reply;
    pages++;
    // Some of each page come back just after they were judged surplus.
    await put(source, call.args[0].ids.slice(0, 100));
    return reply;
  };
  const copy = mirror([source], [target], interceptor);
  await copy.catchUp();
  expect(pages).toBe(4);
  expect(await documentsOf(target)).toEqual(await documentsOf(source));
});
