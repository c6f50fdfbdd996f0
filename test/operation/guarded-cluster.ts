import { vi } from "vitest";
import { LocalPartition } from "../../backend/local-partition.ts";
import { RemoteBroker } from "../../client/remote-broker.ts";
import { logTo } from "../../core/log.ts";
import { connect } from "../../proto/channels.ts";
import { BODY_ONLY, bodies, createCollection } from "../support/documents.ts";
import { http } from "../support/http-service.ts";
import { gate } from "../support/local-clusters.ts";
import { backendsOnDisk, brokerOver } from "../support/network-cluster.ts";
import { afterTest } from "../support/scratch.ts";

/** One partition with one document, behind a broker with these options. */
export async function clusterWith(options = {}, backendOptions = {}, defer = afterTest) {
  const logged = [];
  const log = logTo((level, fields, message) => level === "debug" || logged.push({ level, ...fields, message }));
  const backends = await backendsOnDisk(1, defer, backendOptions);
  const broker = await brokerOver(backends, defer, { log, ...options });
  const closing = (connection) => {
    defer(() => connection.close());
    return connection;
  };
  const clientWith = (credentials) => closing(new RemoteBroker(broker.grpcAddress, credentials));
  const channelWith = (credentials = {}) => closing(connect(broker.grpcAddress, credentials));
  const news = await createCollection(clientWith({ key: options.adminKeys?.[0] }), BODY_ONLY, bodies("cocoa"));

  async function metric(series: string): Promise<number | undefined> {
    const { text } = await http(broker.httpAddress, "GET", "/metrics");
    const line = text.split("\n").find((line) => line.startsWith(`concord_${series} `));
    return line === undefined ? undefined : Number(line.split(" ").at(-1));
  }
  return { ...broker, backends, logged, news, path: `/v1/collections/${news.name}`, clientWith, channelWith, metric };
}

/** Keeps every read and write inside its backend until `release`. */
export function holdCalls() {
  const { opened, open } = gate();
  const held = { count: 0, release: open };
  const hold = () => {
    held.count++;
    return opened;
  };
  const { pin, write } = LocalPartition.prototype;
  vi.spyOn(LocalPartition.prototype, "write").mockImplementation(function (...args) {
    return hold().then(() => write.apply(this, args));
  });
  vi.spyOn(LocalPartition.prototype, "pin").mockImplementation(function (request) {
    const lease = pin.call(this, request);
    return { read: (...args) => lease.read(...args).finally(hold), release: () => lease.release() };
  });
  afterTest(() => {
    open();
    vi.restoreAllMocks();
  });
  return held;
}
