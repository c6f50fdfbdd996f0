import { type ICompare, type IRequestOp, Range } from "etcd3";
import { ConcordError } from "../../core/errors.ts";
import type { Coordinator, Stored, Swap } from "../../core/replication/coordinator.ts";
import { parseAddress } from "../../proto/channels.ts";
import { checkCalling } from "../../proto/credentials.ts";
import { withoutBalancerNotes } from "../../proto/grpc-errors.ts";
import { type EtcdCall, EtcdClient } from "./etcd-client.ts";
import type { EtcdOptions } from "./etcd-options.ts";

/**
 * etcd, through its client's plain calls. The client's own leases go by the wall clock and are reported lost only
 * after twice their time, and its circuit breaker shuts a member out for longer than a lease, so neither is used.
 * Nor are watches: a read needs no care for compaction or for a stream that has silently ended.
 */
export class EtcdCoordinator implements Coordinator {
  readonly #prefix: string;
  #client: EtcdClient | undefined;
  #member = 0;

  constructor(private readonly options: EtcdOptions) {
    this.#prefix = `/concord/${options.cluster}/`;
    for (const endpoint of options.endpoints) {
      const { host } = parseAddress(endpoint);
      checkCalling(host, { ...options, key: options.login && "password" });
    }
  }

  async read(prefix: string): Promise<Map<string, Stored>> {
    const { start, end } = Range.prefix(this.#prefix + prefix);
    const { kvs } = await this.#call(({ kv }, limits) => kv.range({ key: start, range_end: end }, limits));
    return new Map(
      kvs.map(({ key, value, mod_revision }) => [
        key.toString().slice(this.#prefix.length),
        { value: value.toString(), version: Number(mod_revision) },
      ]),
    );
  }

  async swap({ expected, changes, lease }: Swap): Promise<boolean> {
    const keyOf = (name: string) => Buffer.from(this.#prefix + name);
    const compare = Object.entries(expected).map(
      ([name, version]): ICompare => ({ key: keyOf(name), target: "Mod", result: "Equal", mod_revision: version }),
    );
    const success = Object.entries(changes).map(([name, value]): IRequestOp => {
      const key = keyOf(name);
      return value === null
        ? { request_delete_range: { key } }
        : { request_put: { key, value: Buffer.from(value), lease } };
    });
    return (await this.#call(({ kv }, limits) => kv.txn({ compare, success }, limits))).succeeded;
  }

  async grant(durationMs: number): Promise<string> {
    const TTL = Math.ceil(durationMs / 1000);
    return (await this.#call(({ leaseClient }, limits) => leaseClient.leaseGrant({ TTL }, limits))).ID;
  }

  renew(ID: string): Promise<boolean> {
    return this.#call(async ({ leaseClient }, limits) => {
      const stream = await leaseClient.leaseKeepAlive(limits);
      return new Promise<boolean>((resolve, reject) => {
        stream.on("data", ({ TTL }) => resolve(Number(TTL) > 0));
        stream.on("error", reject);
        stream.on("end", () => reject(new Error("it ended the stream")));
        stream.write({ ID });
      }).finally(() => stream.end());
    });
  }

  async revoke(ID: string): Promise<void> {
    await this.#call(({ leaseClient }, limits) => leaseClient.leaseRevoke({ ID }, limits));
  }

  close(): void {
    this.#client?.close();
  }

  /** Stays with one member until it fails. The next call then connects to another, and logs in anew. */
  async #call<Result>(send: EtcdCall<Result>): Promise<Result> {
    const { endpoints } = this.options;
    const endpoint = endpoints[this.#member % endpoints.length];
    this.#client ??= new EtcdClient(endpoint, this.options);
    const client = this.#client;
    try {
      return await client.call(send);
    } catch (cause) {
      if (this.#client === client) {
        client.close();
        this.#client = undefined;
        this.#member++;
      }
      throw new ConcordError("UNAVAILABLE", `etcd at ${endpoint}: ${problemOf(cause)}`, { cause });
    }
  }
}

/** Without grpc-js's notes on its timings and its load balancer, so that a log shows an outage once. */
function problemOf(cause: unknown): string {
  const details = ConcordError.from(cause).message.replace(/^\d+ [A-Z_]+: /, "");
  if (details.startsWith("Deadline exceeded")) return "it does not answer";
  return withoutBalancerNotes(details).replace(/ \(\d{4}-[^)]*\)/, "");
}
