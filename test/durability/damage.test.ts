import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { LocalCluster } from "../../cluster/local-cluster.ts";
import { TestCollection } from "../support/documents.ts";
import { failure } from "../support/expectations.ts";
import { FaultyDirectory } from "../support/faulty-directory.ts";
import { sample, scaled } from "../support/generators/runs.ts";
import { STORIES, storyFields } from "../support/generators/stories.ts";

/** Between them they read documents, postings, positions, dictionaries and every kind of column. */
const PROBES = [
  (news) => news.export().then((documents) => documents.sort((left, right) => left.id - right.id)),
  (news) => news.get(7),
  ...["the cocoa export coffee", '"the cocoa"~2', "*o* trade~2"].map((query) => searching({ query })),
  ...["places:u*", "price:>1", "date:2009-03", "urgent:true", "author:Fox*", "title:*"].map((filter) =>
    searching({ filter }),
  ),
];

function searching(request) {
  return (news) => news.search({ ...request, select: [], limit: 300, count: true, cache: false });
}

let files: Map<string, Uint8Array>;
let intactAnswers: unknown[];

beforeAll(async () => {
  const directory = new FaultyDirectory();
  const tuning = { flushBytes: 4000, mergeFactor: 10, idleMs: 600_000 };
  const cluster = await LocalCluster.open({ partitions: 1, directories: [directory], tuning });
  await cluster.broker.putCollection("news", STORIES);
  const news = new TestCollection(cluster.broker, "news");
  const documents = (await sample(storyFields, 300)).map((fields, index) => ({ id: index % 280, ...fields }));
  // The second batch replaces part of the first, and the last three changes stay in the log.
  for (const batch of [documents.slice(0, 200), documents.slice(200), [{ id: 300, body: "cocoa" }], [{ id: 30 }]]) {
    await news.write(batch);
    await cluster.settle();
  }
  await news.delete(40);
  intactAnswers = await Promise.all(PROBES.map((probe) => probe(news)));
  await cluster.close();
  files = directory.contentsAfter("a killed process");
});

/** Says whether the damage was noticed. */
async function expectErrorOrNoHarm(name: string, bytes: Uint8Array | undefined, where: string): Promise<boolean> {
  const damaged = new Map(files);
  if (bytes) damaged.set(name, bytes);
  else damaged.delete(name);

  let noticed = false;
  const notice = ({ code, message }) => {
    noticed = true;
    expect({ code, message }, `${name} ${where}`).toEqual(failure("DATA_LOSS", name));
  };
  const cluster = await LocalCluster.open({ partitions: 1, directories: [new FaultyDirectory(damaged)] }).catch(notice);
  if (!cluster) return noticed;
  async function probeAll(news: TestCollection) {
    for (const [index, probe] of PROBES.entries()) {
      await probe(news).then((answer) => expect(answer, `${name} ${where}`).toEqual(intactAnswers[index]), notice);
    }
  }
  try {
    await probeAll(new TestCollection(cluster.broker, "news"));
    // A merge must not copy damage into a file with good checksums.
    await cluster.compact().catch(notice);
    await probeAll(new TestCollection(cluster.broker, "news"));
  } finally {
    await cluster.close();
  }
  return noticed;
}

async function offsetsIn(bytes: Uint8Array, count: number): Promise<number[]> {
  const offsets = [
    0,
    4,
    8,
    12,
    bytes.length - 5,
    bytes.length - 1,
    ...(await sample(fc.nat(bytes.length - 1), scaled(count))),
  ];
  return [...new Set(offsets)].filter((offset) => offset >= 0 && offset < bytes.length);
}

test("the folder under test has every kind of file, and answers the same when reopened", async () => {
  const kinds = new Set([...files.keys()].map((name) => name.split(".").at(-1)));
  expect([...kinds].sort()).toEqual(["deleted", "log", "manifest", "record", "segment"]);
  expect(await expectErrorOrNoHarm("no such file", undefined, "")).toBe(false);
});

test("a missing file is an error that names it", async () => {
  for (const name of files.keys()) expect(await expectErrorOrNoHarm(name, undefined, "missing"), name).toBe(true);
});

test("a file cut short is an error that names it", async () => {
  for (const [name, bytes] of files) {
    for (const length of await offsetsIn(bytes, 10)) {
      const where = `cut to ${length} bytes`;
      expect(await expectErrorOrNoHarm(name, bytes.slice(0, length), where), `${name} ${where}`).toBe(true);
    }
  }
});

test("a flipped bit in any file is an error that names it, or is harmless", async () => {
  for (const [name, bytes] of files) {
    for (const offset of await offsetsIn(bytes, 40)) {
      await expectErrorOrNoHarm(name, bytes.with(offset, bytes[offset] ^ (1 << (offset % 8))), `flipped at ${offset}`);
    }
  }
});
