import { once } from "node:events";
import { Client, credentials } from "@grpc/grpc-js";
import { service as health } from "grpc-health-check";
import { expect, test, vi } from "vitest";
import { LocalPartition } from "../../backend/local-partition.ts";
import { Broker } from "../../broker/broker.ts";
import { Deadline } from "../../core/deadline.ts";
import { ConcordError } from "../../core/errors.ts";
import { logTo, throttled } from "../../core/log.ts";
import { callUnary } from "../../proto/methods.ts";
import { expectFailure } from "../support/expectations.ts";
import { http } from "../support/http-service.ts";
import { gate } from "../support/local-clusters.ts";
import { afterTest } from "../support/scratch.ts";
import { clusterWith } from "./guarded-cluster.ts";

test("metrics count from the start, in Prometheus's format, and follow the partitions", async () => {
  const { news, path, httpAddress, backends, metric, logged } = await clusterWith();
  await news.ids("cocoa");
  await http(httpAddress, "POST", `${path}/search`);
  await http(httpAddress, "POST", `${path}/search`, { body: "[" });

  const { headers, text } = await http(httpAddress, "GET", "/metrics");
  expect(headers["content-type"]).toContain("text/plain; version=0.0.4");
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'concord_calls_total{operation="search",code="OK"} 2',
      'concord_calls_total{operation="search",code="INVALID_ARGUMENT"} 1',
      'concord_calls_total{operation="writeDocuments",code="OK"} 1',
      "# TYPE concord_call_duration_seconds histogram",
      'concord_call_duration_seconds_bucket{operation="search",le="+Inf"} 2',
      'concord_call_duration_seconds_count{operation="search"} 2',
      "concord_documents_written_total 1",
      'concord_partition_up{partition="0"} 1',
      'concord_partition_documents{partition="0"} 1',
      expect.stringMatching(/^process_resident_memory_bytes \d+$/),
    ]),
  );
  expect(logged.filter(({ message }) => message !== "slow query")).toEqual([]);

  await backends[0].stop();
  expect(await metric('partition_up{partition="0"}')).toBe(0);
  expect(await metric('partition_documents{partition="0"}')).toBeUndefined();
  await expect.poll(() => logged.at(-1)?.message).toMatch(/^unhealthy: partition 0/);
});

test("nothing that a caller chooses becomes a label", async () => {
  const { httpAddress, client } = await clusterWith();
  for (const path of ["/chosen", "/assets/chosen.js", "/v1/collections/chosen", "/v1/status?chosen=1"]) {
    await http(httpAddress, "GET", path);
  }
  await expectFailure(client.search("chosen", {}), "NOT_FOUND");
  expect((await http(httpAddress, "GET", "/metrics")).text).not.toContain("chosen");
});

test("slow searches and faults are logged, and a long request is cut", async () => {
  const { news, logged } = await clusterWith({ slowMs: 0 });
  await news.search({ query: "cocoa" });
  await news.search({ text: "cocoa ".repeat(1000) });
  const slow = { level: "warn", message: "slow query", collection: news.name, tookMs: expect.any(Number), waitedMs: 0 };
  expect(logged).toEqual([
    { ...slow, code: "OK", request: { query: "cocoa" } },
    { ...slow, code: "OK", requestStart: expect.stringMatching(/^\{"text":"cocoa.{1986}$/) },
  ]);

  const read = () => Promise.reject(new ConcordError("DATA_LOSS", "a file is damaged"));
  const spy = vi.spyOn(LocalPartition.prototype, "pin").mockReturnValue({ read, release() {} });
  afterTest(() => spy.mockRestore());
  await expectFailure(news.search({}), "DATA_LOSS");
  expect(logged.slice(2)).toMatchObject([
    { ...slow, code: "DATA_LOSS" },
    { level: "error", operation: "search", message: expect.stringContaining("a file is damaged") },
  ]);
});

test("an export that fails midway is counted and logged as the fault that it was", async () => {
  const { path, httpAddress, metric, logged } = await clusterWith();
  const received = gate();
  const spy = vi.spyOn(Broker.prototype, "exportDocuments").mockImplementation(async function* () {
    yield Buffer.from('{"id":1}\n');
    await received.opened;
    throw new ConcordError("DATA_LOSS", "a file is damaged");
  });
  afterTest(() => spy.mockRestore());
  const response = await fetch(`http://${httpAddress}${path}/documents`);
  received.open();
  await expect(response.text()).rejects.toThrow();
  await expect.poll(() => metric('calls_total{operation="exportDocuments",code="DATA_LOSS"}')).toBe(1);
  expect(logged).toContainEqual(expect.objectContaining({ level: "error", message: "a file is damaged" }));
});

test("the health service knows the broker alone, and refuses a name that inflates past the limit", async () => {
  const { grpcAddress } = await clusterWith();
  const channel = new Client(grpcAddress, credentials.createInsecure(), { "grpc.default_compression_algorithm": 2 });
  afterTest(() => channel.close());
  const { Check, List, Watch } = health;
  const check = (service: string) => callUnary(channel, Check, { service }, new Deadline(100_000));
  const watch = (service: string) =>
    once(
      channel
        .makeServerStreamRequest(Watch.path, Watch.requestSerialize, Watch.responseDeserialize, { service })
        .on("error", () => {}),
      "data",
    );
  await expect.poll(() => check("concord.v1.Broker")).toEqual({ status: "SERVING" });
  expect(Object.keys((await callUnary(channel, List, {}, new Deadline(100_000))).statuses)).toEqual([
    "",
    "concord.v1.Broker",
  ]);
  await expectFailure(check("other"), "NOT_FOUND", "other");
  expect(await watch("other")).toEqual([{ status: "SERVICE_UNKNOWN" }]);
  await expect(watch("a".repeat(100_000))).rejects.toThrow("larger than the limit of 1 KiB");
});

test("a flood of entries is thinned, and the next one says by how many", () => {
  vi.useFakeTimers();
  afterTest(() => vi.useRealTimers());
  const entries = [];
  const log = throttled(
    logTo((_, fields) => entries.push(fields)),
    2,
    1000,
  );
  for (let number = 0; number < 7; number++) {
    if (number === 5) vi.advanceTimersByTime(1000);
    log.warn({ number }, "");
  }
  expect(entries).toEqual([{ number: 0 }, { number: 1 }, { number: 5, skipped: 3 }, { number: 6 }]);
});
