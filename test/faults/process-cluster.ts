import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, vi } from "vitest";
import type { PartitionStatus } from "../../core/api.ts";
import { httpService } from "../support/http-service.ts";
import { REPOSITORY, scratchFolder } from "../support/scratch.ts";
import { EtcdRoute } from "./etcd.ts";
import { FaultyProcess } from "./process.ts";

const CONCORD = [process.execPath, join(REPOSITORY, "dist/tools/cli/main.js")];

export async function concord(...args: string[]): Promise<string> {
  return (await promisify(execFile)(CONCORD[0], [CONCORD[1], ...args])).stdout;
}

export type Node = FaultyProcess & { readonly route: EtcdRoute; readonly partitionCount?: number };

/** `concord backend` and `concord broker` as an operator starts them, each with its own way to etcd. */
export class ProcessCluster {
  backends: Node[] = [];
  readonly brokers: Node[] = [];
  readonly folder = scratchFolder();
  #backendsMade = 0;

  constructor(
    private readonly etcd: readonly string[],
    private readonly options: { flags?: string[]; backendFlags?: string[]; env?: object } = {},
  ) {}

  /** Those of the brokers that are running, or paused. */
  readonly services = () => this.brokers.flatMap(({ announced }) => (announced ? httpService(announced[2]) : []));

  async addBackends(partitionCount: number, replicas: number): Promise<void> {
    const adding = Array.from({ length: partitionCount * replicas }, async (_, at) => {
      const place = `${at % partitionCount}/${partitionCount}`;
      const name = `backend ${this.#backendsMade++} (${place})`;
      const data = join(this.folder, name.replaceAll(/\W+/g, "-"));
      const args = ["backend", "--data", data, "--partition", place, "--listen", "127.0.0.1:0"];
      const node = await this.#start(name, [...args, ...(this.options.backendFlags ?? [])], /^Serving .* on (\S+)\n/m);
      this.backends.push(Object.assign(node, { partitionCount }));
    });
    await Promise.all(adding);
  }

  async addBroker(): Promise<void> {
    const args = ["broker", "--grpc-port", "0", "--http-port", "0"];
    this.brokers.push(await this.#start(`broker ${this.brokers.length}`, args, /gRPC +(\S+)\n +HTTP +\w+:\/\/(\S+)\n/));
  }

  backendAt(address: string | undefined): Node | undefined {
    return this.backends.find(({ announced }) => announced && announced[1] === address);
  }

  /** Waits until each running broker sees this many partitions, and this many answering replicas of each. */
  untilWhole(partitionCount: number, replicas: number): Promise<PartitionStatus[]> {
    const look = async () => {
      const statuses = await Promise.all(this.services().map((service) => service.status()));
      for (const { partitions } of statuses) {
        const answering = partitions.map((it) => it.replicas?.filter(({ up }) => up).length);
        expect(answering, JSON.stringify(partitions)).toEqual(Array(partitionCount).fill(replicas));
        for (const it of partitions) expect(it.replicas?.map(({ role }) => role)).toContain("primary");
      }
      return statuses[0].partitions;
    };
    return vi.waitFor(look, { timeout: 90_000, interval: 200 });
  }

  async #start(name: string, args: string[], announcement: RegExp): Promise<Node> {
    const route = await EtcdRoute.to(this.etcd);
    const command = [...CONCORD, ...args, "--etcd", route.endpoints.join(), ...(this.options.flags ?? [])];
    const node = Object.assign(new FaultyProcess(name, command, announcement, this.options.env), { route });
    await node.start();
    return node;
  }
}
