import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@grpc/grpc-js";
import { Deadline } from "../core/deadline.ts";
import { ConcordError, hasCode, invalid } from "../core/errors.ts";
import type { LayoutDescription } from "../core/layouts.ts";
import { type Log, NO_LOG } from "../core/log.ts";
import type { Layout } from "../core/partition.ts";
import { BACKEND_METHODS } from "../proto/backend-service.ts";
import { connect } from "../proto/channels.ts";
import type { Credentials } from "../proto/credentials.ts";
import { callUnary } from "../proto/methods.ts";
import { type CheckedConnection, type Lane, RemotePartition } from "../proto/remote-partition.ts";
import { agreedMembers, checkMember, type Described } from "./membership.ts";

const DESCRIBE_TIMEOUT_MS = { atStart: 2000, later: 10_000 };
const RETRY_MS = 100;
/** After this long, a broker for a cluster that already exists starts without the backends that are down. */
const START_WITHOUT_MS = 3000;

export interface ConnectOptions {
  readonly credentials?: Credentials;
  readonly log?: Log;
  /** With it, every backend must answer within this time. */
  readonly giveUpAfterMs?: number;
  /** More for the layout's description. */
  readonly notes?: object;
}

/** Its backends are in the order of their partitions. */
export interface FixedDescription extends LayoutDescription {
  /** Each partition's folder id. */
  readonly members: readonly string[];
}

/** A cluster whose backends are at fixed addresses, listed in any order. */
export class FixedLayout implements Layout {
  readonly partitions: readonly RemotePartition[];
  readonly #clients = new Map<string, Record<Lane, Client>>();
  /** By partition. One that has not answered yet could be at any of the addresses left over. */
  readonly #candidates: string[][] = [];
  #members: readonly string[] = [];

  private constructor(
    private readonly addresses: readonly string[],
    private readonly options: ConnectOptions,
  ) {
    const { credentials } = options;
    for (const address of new Set(addresses)) {
      this.#clients.set(address, { searches: connect(address, credentials), writes: connect(address, credentials) });
    }
    this.partitions = addresses.map((_, partition) => new RemotePartition((lane) => this.#reach(partition, lane)));
  }

  /** Waits for the backends, refuses a wrong list, and forms the cluster if they are all new. */
  static async connect(addresses: readonly string[], options: ConnectOptions = {}): Promise<FixedLayout> {
    if (addresses.length === 0) throw invalid("the list of backends is empty");
    const layout = new FixedLayout(addresses, options);
    try {
      await layout.#assemble();
    } catch (error) {
      layout.close();
      throw error;
    }
    return layout;
  }

  /** A layout that has been formed before. Each backend is checked when it is first called. */
  static of({ backends, members }: FixedDescription, options: ConnectOptions): FixedLayout {
    const layout = new FixedLayout(backends, options);
    layout.#members = members;
    layout.#candidates.push(...backends.map((address) => [address]));
    return layout;
  }

  get description(): FixedDescription {
    const members = this.#members;
    const backends = this.#candidates.map(([address]) => address);
    return { id: members[0], partitions: backends.length, backends, members, ...this.options.notes };
  }

  address(partition: number): string {
    return this.#candidates[partition].join(" or ");
  }

  close(): void {
    for (const partition of this.partitions) partition.close();
    for (const lanes of this.#clients.values()) for (const client of Object.values(lanes)) client.close();
  }

  async #assemble(): Promise<void> {
    const { log = NO_LOG, giveUpAfterMs } = this.options;
    const startedAt = performance.now();
    for (let reported = ""; ; await sleep(RETRY_MS)) {
      const answers = await Promise.allSettled(
        this.addresses.map((address) => this.#describe(address, "searches", DESCRIBE_TIMEOUT_MS.atStart)),
      );
      const backends = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
      const silent = this.addresses.filter((_, at) => answers[at].status === "rejected");
      const problems = answers.flatMap((answer, at) =>
        answer.status === "rejected" ? { address: this.addresses[at], error: ConcordError.from(answer.reason) } : [],
      );
      const refused = problems.find(({ error }) => error.code === "UNAUTHENTICATED");
      if (refused) throw new ConcordError("UNAUTHENTICATED", `${refused.address}: ${refused.error.message}`);
      this.#members = agreedMembers(backends, this.addresses.length);
      const waitedMs = performance.now() - startedAt;
      const mayStartWithout = giveUpAfterMs === undefined && this.#members.length > 0 && waitedMs > START_WITHOUT_MS;
      if (silent.length === 0 || mayStartWithout) return this.#adopt(backends, silent);
      if (waitedMs > (giveUpAfterMs ?? waitedMs)) {
        throw new ConcordError(
          "FAILED_PRECONDITION",
          `no backend answers at ${silent.join(", ")}: ${problems[0].error.message}`,
        );
      }
      if (reported !== silent.join(", "))
        log.warn({ cause: problems[0].error.message }, `waiting for ${silent.join(", ")}`);
      reported = silent.join(", ");
    }
  }

  async #adopt(backends: readonly Described[], silent: readonly string[]): Promise<void> {
    const byPartition = this.addresses.map((_, partition) => backends.find((it) => it.partition === partition));
    for (const backend of byPartition) this.#candidates.push(backend ? [backend.address] : [...silent]);
    if (this.#members.length === 0) this.#members = byPartition.map((backend) => backend?.folderId ?? "");
    // Partition 0 joins first, so of two brokers that form a cluster at once with different lists, one fails.
    for (const backend of byPartition) if (backend) await this.#join(backend, "searches");
  }

  /** Runs before every new stream, since another process may have taken a backend's address. */
  async #reach(partition: number, lane: Lane): Promise<CheckedConnection> {
    const attempts = this.#candidates[partition].map(async (address) => {
      const backend = await this.#describe(address, lane, DESCRIBE_TIMEOUT_MS.later);
      checkMember(backend, partition, this.#members);
      await this.#join(backend, lane);
      this.#candidates[partition] = [address];
      return { client: this.#client(address, lane), folderId: backend.folderId };
    });
    return Promise.any(attempts).catch(({ errors: [error] }: AggregateError) => {
      const problem = hasCode(error, "DEADLINE_EXCEEDED") ? "it does not answer" : ConcordError.from(error).message;
      throw new ConcordError("UNAVAILABLE", problem, { cause: error });
    });
  }

  async #describe(address: string, lane: Lane, timeoutMs: number): Promise<Described> {
    const described = await callUnary(
      this.#client(address, lane),
      BACKEND_METHODS.describe,
      {},
      new Deadline(timeoutMs),
    );
    const { protocolVersion, folderId, partition, partitionCount, members } = described;
    return { address, protocolVersion, folderId, partition, partitionCount, members };
  }

  async #join({ address, members }: Described, lane: Lane): Promise<void> {
    if (members.join() === this.#members.join()) return;
    const deadline = new Deadline(DESCRIBE_TIMEOUT_MS.later);
    await callUnary(this.#client(address, lane), BACKEND_METHODS.join, { members: [...this.#members] }, deadline);
  }

  #client(address: string, lane: Lane): Client {
    return (this.#clients.get(address) as Record<Lane, Client>)[lane];
  }
}
