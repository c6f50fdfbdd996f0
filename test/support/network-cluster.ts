import { join } from "node:path";
import { RemoteBroker } from "../../client/remote-broker.ts";
import { startBackend } from "../../cluster/backend-node.ts";
import { startBroker } from "../../cluster/broker-node.ts";
import { parseAddress } from "../../proto/channels.ts";
import { afterTest, type Defer, scratchFolder } from "./scratch.ts";

const ANY_PORT = "127.0.0.1:0";

/** A backend on disk and on a socket, in this process. It keeps its address when it starts again. */
export class TestBackend {
  address = ANY_PORT;
  #node: Awaited<ReturnType<typeof startBackend>> | undefined;

  constructor(
    readonly data: string,
    readonly partition: number,
    readonly partitionCount: number,
    readonly options = {},
  ) {}

  async start(): Promise<void> {
    const { data, partition, partitionCount } = this;
    this.#node = await startBackend({
      data,
      partition,
      partitionCount,
      listen: parseAddress(this.address),
      ...this.options,
    });
    this.address = this.#node.address;
  }

  async stop(): Promise<void> {
    await this.#node?.close();
    this.#node = undefined;
  }
}

export async function backendsOnDisk(count: number, defer = afterTest, options = {}): Promise<TestBackend[]> {
  const folder = scratchFolder(defer);
  const backends = Array.from(
    { length: count },
    (_, index) => new TestBackend(join(folder, `${index}`), index, count, options),
  );
  defer(() => Promise.all(backends.map((backend) => backend.stop())));
  await Promise.all(backends.map((backend) => backend.start()));
  return backends;
}

export async function brokerOver(backends: { address: string }[], defer = afterTest, options = {}) {
  const addresses = backends.map((backend) => backend.address);
  const node = await startBroker({ backends: addresses, host: "127.0.0.1", grpcPort: 0, httpPort: 0, ...options });
  defer(() => node.close());
  const client = new RemoteBroker(node.grpcAddress);
  defer(() => client.close());
  return { client, grpcAddress: node.grpcAddress, httpAddress: node.httpAddress, stop: () => node.close() };
}

export async function networkCluster(partitions = 3, defer: Defer = afterTest) {
  const backends = await backendsOnDisk(partitions, defer);
  return { backends, ...(await brokerOver(backends, defer)) };
}
