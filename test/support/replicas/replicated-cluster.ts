import { setTimeout as sleep } from "node:timers/promises";
import { expect, vi } from "vitest";
import { LocalPartition } from "../../../backend/local-partition.ts";
import { Replica } from "../../../backend/replication/replica.ts";
import { Broker } from "../../../broker/broker.ts";
import { ReplicatedHost } from "../../../cluster/replicas/replicated-host.ts";
import { Deadline } from "../../../core/deadline.ts";
import { ConcordError } from "../../../core/errors.ts";
import { logTo, NO_LOG } from "../../../core/log.ts";
import type { Coordinator } from "../../../core/replication/coordinator.ts";
import type { Dial, Peer } from "../../../core/replication/peer.ts";
import { livePrimary, readSet } from "../../../core/replication/set-record.ts";
import { FaultyDirectory } from "../faulty-directory.ts";
import { TINY } from "../local-clusters.ts";
import type { Defer } from "../scratch.ts";
import { MemoryEtcd } from "./memory-etcd.ts";

/** A call from one node to another, or to "etcd". */
export interface Message {
  readonly from: string;
  readonly to: string;
  /** A method, or the name of a read. */
  readonly name: string;
  // biome-ignore lint/suspicious/noExplicitAny: each call has arguments and a reply of its own
  readonly args: any[];
  // biome-ignore lint/suspicious/noExplicitAny: as above
  proceed(): Promise<any>;
}

export const unreachable = () => new ConcordError("UNAVAILABLE", "it cannot be reached");
export const never = () => new Promise<never>(() => {});

/** Real replicas and brokers in this process. Every call between them passes through `handle`. */
export class ReplicatedCluster {
  readonly etcd = new MemoryEtcd();
  readonly backends: ReplicaBackend[] = [];
  handle: (message: Message) => Promise<unknown> = (message) => message.proceed();
  #brokers = 0;

  constructor(
    readonly leaseMs: number,
    private readonly defer: Defer,
  ) {
    defer(() => Promise.all(this.backends.map((backend) => backend.kill())));
  }

  static async start({ partitions = 1, replicas = 2, leaseMs = 500 }, defer: Defer) {
    const cluster = new ReplicatedCluster(leaseMs, defer);
    await cluster.addLayout(partitions, replicas);
    return Object.assign(cluster, { broker: await cluster.newBroker() });
  }

  async addLayout(partitionCount: number, replicas: number): Promise<void> {
    for (let at = 0; at < partitionCount * replicas; at++) await this.add(at % partitionCount, partitionCount);
    await this.untilAllInSync();
  }

  async add(partition: number, partitionCount: number, directory = new FaultyDirectory()): Promise<ReplicaBackend> {
    const backend = new ReplicaBackend(
      this,
      `backend ${this.backends.length}`,
      { partition, partitionCount },
      directory,
    );
    this.backends.push(backend);
    await backend.start();
    return backend;
  }

  /** They are called "broker 0" and so on. */
  async newBroker(): Promise<Broker> {
    const name = `broker ${this.#brokers++}`;
    const host = new ReplicatedHost(this.coordinatorFor(name), this.dialFor(name), NO_LOG);
    this.defer(() => host.close());
    return new Broker(await host.connect(), host);
  }

  reset(): void {
    this.handle = (message) => message.proceed();
  }

  /** Makes calls fail. */
  cut(isCut: (message: Message) => boolean): void {
    this.handle = (message) => (isCut(message) ? Promise.reject(unreachable()) : message.proceed());
  }

  /** A partition's in-sync replicas, the primary first, once it has one. */
  async inSync(partition = 0, partitionCount = this.backends[0].place.partitionCount): Promise<ReplicaBackend[]> {
    const view = await vi.waitUntil(
      () => readSet(this.etcd, { partition, partitionCount }).then((it) => livePrimary(it) && it),
      { timeout: 30_000, interval: 5 },
    );
    const ids = new Set([livePrimary(view), ...(view.record?.inSync ?? [])]);
    return [...ids].map((id) => this.backends.find(({ folderId }) => folderId === id) as ReplicaBackend);
  }

  async untilAllInSync(): Promise<void> {
    const running = this.backends.filter(({ replica }) => replica);
    await vi.waitFor(() => Promise.all(running.map(({ replica }) => replica?.probe())), {
      timeout: 30_000,
      interval: 10,
    });
  }

  /** Every running replica of a partition has one catalog, and of each collection one version and the same documents. */
  async expectEqualReplicas(): Promise<void> {
    await this.untilAllInSync();
    const first = new Map<string, unknown>();
    for (const backend of this.backends.filter(({ replica }) => replica)) {
      const place = JSON.stringify(backend.place);
      const contents = await backend.contents();
      if (first.has(place)) expect(contents, backend.name).toEqual(first.get(place));
      else first.set(place, contents);
    }
  }

  coordinatorFor(from: string, isAlive = () => true): Coordinator {
    return new Proxy(this.etcd, {
      get:
        (etcd, name: string) =>
        async (...args) => {
          if (!isAlive()) throw unreachable();
          return this.handle({ from, to: "etcd", name, args, proceed: () => etcd[name](...args) });
        },
    });
  }

  dialFor(from: string, isAlive = () => true): Dial {
    return (to, folderId) => {
      const backend = this.backends.find((it) => it.name === to);
      const pending = new Set<(error: unknown) => void>();
      const send = (name: string, args, replica: Replica | undefined, run: () => Promise<unknown>) =>
        new Promise((resolve, reject) => {
          if (!isAlive() || !replica || backend?.replica !== replica || backend.folderId !== folderId)
            throw unreachable();
          const deadline: Deadline = args.at(-1);
          deadline.throwIfOver();
          const timer = setTimeout(() => reject(deadline.reason()), deadline.remainingMs);
          deadline.onCancel(() => reject(deadline.reason()));
          for (const calls of [pending, backend.calls]) calls.add(reject);
          this.handle({ from, to, name, args, proceed: run })
            .then(resolve, (error) => reject(ConcordError.from(error)))
            .finally(() => {
              clearTimeout(timer);
              for (const calls of [pending, backend.calls]) calls.delete(reject);
            });
        });
      const own = {
        pin(request) {
          const replica = backend?.replica;
          const lease = replica?.pin(request);
          let reads = 0;
          let isReleased = false;
          const letGo = () => isReleased && reads === 0 && lease?.release();
          return {
            read(name, ...args) {
              reads++;
              return send(name, args, replica, () => lease.read(name, ...args)).finally(() => letGo(reads--));
            },
            release() {
              isReleased = true;
              letGo();
            },
          };
        },
        close() {
          for (const reject of pending) reject(new ConcordError("CANCELLED", "the connection was closed"));
        },
      };
      // The callee gets a deadline of its own, as it does over a network, where a cancellation may come too late.
      const call =
        (name: string) =>
        (...args) => {
          const replica = backend?.replica;
          return send(name, args, replica, () => replica[name](...args.with(-1, new Deadline(60_000))));
        };
      return new Proxy(own, { get: (_, name: string) => own[name] ?? call(name) }) as unknown as Peer;
    };
  }
}

export class ReplicaBackend {
  replica: Replica | undefined;
  folderId = "";
  readonly logged: string[] = [];
  /** Rejects each call under way. */
  readonly calls = new Set<(error: unknown) => void>();
  #local: LocalPartition | undefined;

  constructor(
    private readonly cluster: ReplicatedCluster,
    readonly name: string,
    readonly place: { partition: number; partitionCount: number },
    public directory: FaultyDirectory,
  ) {}

  async start(): Promise<void> {
    const { cluster, name, directory } = this;
    const local = await LocalPartition.open({ directory, ...this.place, tuning: { ...TINY, feedPageBytes: 600 } });
    const isAlive = () => this.#local === local;
    this.#local = local;
    this.folderId = local.identity.folderId;
    this.replica = await Replica.open(local, {
      directory,
      coordinator: cluster.coordinatorFor(name, isAlive),
      dial: cluster.dialFor(name, isAlive),
      leaseMs: cluster.leaseMs,
      log: logTo((_, __, message) => this.logged.push(message)),
    });
    this.replica.announce(name);
  }

  /** As in a power cut: it says nothing more, and what it has not synced is lost. */
  async kill(): Promise<void> {
    const [replica, local] = [this.replica, this.#local];
    this.replica = this.#local = undefined;
    this.directory = new FaultyDirectory(this.directory.contentsAfter("a power cut"));
    for (const reject of this.calls) reject(unreachable());
    await Promise.race([replica?.close().then(() => local?.close()), sleep(1000, undefined, { ref: false })]);
  }

  /** Gives up its lease first. */
  async stop(): Promise<void> {
    await this.replica?.close();
    await this.kill();
  }

  async contents() {
    const local = this.#local as LocalPartition;
    const collections = [...local.stores().values()].map(async (store) => {
      const snapshot = await store.pin({ version: "", keepMs: 0 });
      const documents = [...snapshot.ids()].sort().map((id) => snapshot.document(id));
      snapshot.release();
      return { version: snapshot.version, documents };
    });
    return { catalog: local.savedCatalog, collections: await Promise.all(collections) };
  }
}
