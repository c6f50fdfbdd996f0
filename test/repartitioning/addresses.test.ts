/** Backends on sockets, which the operator starts and names. */
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { Deadline } from "../../core/deadline.ts";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { expectExact, expectFailure, expectPages } from "../support/expectations.ts";
import { httpService } from "../support/http-service.ts";
import { backendsOnDisk, brokerOver, networkCluster } from "../support/network-cluster.ts";
import { Oracle } from "../support/oracle/oracle.ts";
import { eventually } from "../support/processes.ts";
import { SEARCH, story } from "./moving-cluster.ts";

const DOCUMENTS = numbered(60, story);
const ORACLE = new Oracle(BODY_ONLY, DOCUMENTS);
const layoutOf = (backends) => ({ partitions: backends.length, backends: backends.map(({ address }) => address) });

test("brokers follow to the new addresses, whichever list they start with", async () => {
  const { client, backends: old, httpAddress } = await networkCluster(2);
  const news = await createCollection(client, BODY_ONLY, DOCUMENTS);
  const fresh = await backendsOnDisk(3);
  const onPage = async (page: number) => {
    if (page === 1)
      expect(await client.repartition(layoutOf(fresh.toReversed()))).toMatchObject({ moved: true, ...layoutOf(fresh) });
    return page < 2 ? news : news.through((await brokerOver(fresh)).client);
  };
  await expectPages(onPage, ORACLE, { ...SEARCH, limit: 20 });
  for (const { data } of old)
    expect(readdirSync(data).filter((name) => !name.startsWith("lock-"))).toEqual(["partition.record"]);
  expect(await client.repartition(layoutOf(fresh))).toMatchObject({ moved: false });

  // The same number of partitions on other machines, over HTTP.
  const third = await backendsOnDisk(3);
  expect(await httpService(httpAddress).repartition(layoutOf(third))).toMatchObject({ moved: true });
  await old[0].stop().then(() => old[0].start());
  const restarted = await brokerOver(old);
  await expectExact(news.through(restarted.client), ORACLE, SEARCH);
  await Promise.all([...old, ...fresh].map((backend) => backend.stop()));
  await news.through(restarted.client).delete(0);
  await expectExact(news, new Oracle(BODY_ONLY, DOCUMENTS.slice(1)), SEARCH);
  await expectFailure(
    client.repartition({ partitions: 4 }),
    "INVALID_ARGUMENT",
    "4 partitions need as many new backends",
  );
});

test("backends that are not empty, or belong elsewhere, are refused and left as they are", async () => {
  const { client, backends: own } = await networkCluster(2);
  const news = await createCollection(client, BODY_ONLY, DOCUMENTS);
  const other = await networkCluster(2);
  const theirs = await createCollection(other.client, BODY_ONLY, DOCUMENTS);
  const empty = await backendsOnDisk(2);
  await expectFailure(
    client.repartition(layoutOf(other.backends)),
    "FAILED_PRECONDITION",
    other.backends[0].address,
    "not empty",
  );
  await expectFailure(client.repartition(layoutOf([own[0], empty[1]])), "FAILED_PRECONDITION", empty[1].address);
  await expectFailure(client.repartition(layoutOf([empty[0]])), "FAILED_PRECONDITION", "partition 1 of 2 is missing");
  await expectFailure(client.repartition({ partitions: 1, backends: ["nonsense"] }), "INVALID_ARGUMENT", "HOST:PORT");
  expect((await client.status()).repartition).toBeUndefined();
  for (const collection of [news, theirs]) await expectExact(collection, ORACLE, SEARCH);
  await client.repartition(layoutOf(empty));
  await expectFailure(other.client.repartition(layoutOf(own)), "FAILED_PRECONDITION", "belongs to another cluster");
});

test("half-filled backends serve nobody, are no other cluster's to take, and can be used again after a cancel", async () => {
  const { client } = await networkCluster(1);
  const news = await createCollection(client, BODY_ONLY, DOCUMENTS);
  const fresh = await backendsOnDisk(2);
  const early = await brokerOver(fresh);
  const other = await networkCluster(1);
  await createCollection(other.client, BODY_ONLY);
  const cancellation = new Deadline(60_000);
  const moving = client.repartition(layoutOf(fresh), { cancellation }).catch(() => {});
  await expect
    .poll(() => fresh.some(({ data }) => readdirSync(data).some((name) => name.endsWith("manifest"))), { interval: 1 })
    .toBe(true);
  cancellation.cancel();
  await moving;
  await expectExact(news.through(early.client), ORACLE, SEARCH);
  await expectFailure(other.client.repartition(layoutOf(fresh)), "FAILED_PRECONDITION", "belongs to another cluster");
  await client.cancelRepartition();
  await news.delete(0);
  await eventually(() => client.repartition(layoutOf(fresh)));
  await expectExact(news.through(early.client), new Oracle(BODY_ONLY, DOCUMENTS.slice(1)), SEARCH);
});
