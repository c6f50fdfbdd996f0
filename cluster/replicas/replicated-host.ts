import { setTimeout as sleep } from "node:timers/promises";
import type { Deadline } from "../../core/deadline.ts";
import { ConcordError } from "../../core/errors.ts";
import type { LayoutDescription, LayoutHost, WantedLayout } from "../../core/layouts.ts";
import type { Log } from "../../core/log.ts";
import type { Layout } from "../../core/partition.ts";
import { Poller } from "../../core/poller.ts";
import type { Coordinator } from "../../core/replication/coordinator.ts";
import type { Dial } from "../../core/replication/peer.ts";
import { readSet, type SetRecord, swapRecord, viewsOf } from "../../core/replication/set-record.ts";
import {
  announcedCount,
  assemble,
  checkOneOrigin,
  LAYOUT_KEY,
  placesOf,
  type SetsDescription,
  type Views,
  viewIn,
} from "./layout-record.ts";
import { ReplicaLinks } from "./replica-links.ts";
import { ReplicaSet } from "./replica-set.ts";

/** A broker looks again sooner whenever a call finds no replica to go to. */
const POLL_MS = 500;
const RETRY_MS = 100;
/** How long a repartition waits for its new backends to announce themselves. */
const NEW_BACKENDS_MS = 10_000;

/** A broker's layouts of replica sets. Backends announce themselves to the coordinator, and this follows what it holds. */
export class ReplicatedHost implements LayoutHost {
  readonly #layouts = new Map<string, { description: SetsDescription; partitions: readonly ReplicaSet[] }>();
  readonly #poller = new Poller(POLL_MS, () => this.#refresh().catch((error) => this.#warn(error.message)));
  #views: Views = new Map();
  /** The cluster's layout, as far as the coordinator or this broker knows. */
  #latest: SetsDescription | undefined;
  #hasRead = false;
  #lastWarning = "";

  constructor(
    private readonly coordinator: Coordinator,
    private readonly dial: Dial,
    private readonly log: Log,
  ) {}

  /** The layout that a broker starts in. A new cluster gets one once each partition has a backend. */
  async connect(): Promise<Layout> {
    for (; !this.#latest; await sleep(RETRY_MS)) {
      const count = announcedCount(this.#views);
      const first = count === undefined ? ["every partition"] : assemble(this.#views, count, 0);
      if (!Array.isArray(first)) {
        checkOneOrigin(this.#views, first);
        await this.#found(first).catch((error) => this.#warn(error.message));
      } else if (this.#hasRead) this.#warn(`waiting for a backend of ${first.join(", ")}`);
      this.#poller.hurry();
    }
    return this.open(this.#latest);
  }

  async create({ partitions }: WantedLayout, deadline: Deadline): Promise<Layout> {
    const giveUpAt = performance.now() + Math.min(NEW_BACKENDS_MS, deadline.remainingMs);
    for (; ; await sleep(RETRY_MS)) {
      const wanted = assemble(await this.#read(), partitions, (this.#latest?.sequence ?? 0) + 1);
      if (!Array.isArray(wanted)) {
        if (await this.#mark(wanted, undefined)) return this.open(wanted);
      } else if (performance.now() > giveUpAt) {
        const advice = "start one for each on an empty folder, with --etcd";
        throw new ConcordError("FAILED_PRECONDITION", `no new backend is running for ${wanted.join(", ")}; ${advice}`);
      }
    }
  }

  async open(given: LayoutDescription): Promise<Layout> {
    const description = given as SetsDescription;
    // A catalog from before the cluster had replicas may name one.
    if (!description.setIds) throw new ConcordError("NOT_FOUND", "the layout was not one of replicas");
    const hurry = () => this.#poller.hurry();
    const partitions =
      this.#layouts.get(description.id)?.partitions ??
      description.setIds.map((_, partition) => {
        const links = new ReplicaLinks(this.dial, hurry);
        links.follow(viewIn(this.#views, description, partition));
        return new ReplicaSet(links);
      });
    const layout = {
      description,
      partitions,
      address: (partition: number) => partitions[partition].links.addresses,
      replicas: (partition: number) => partitions[partition].links.statuses(),
      promotedAt: (partition: number) => partitions[partition].links.promotedAt,
    };
    this.#layouts.set(description.id, layout);
    return layout;
  }

  async adopt(description: LayoutDescription): Promise<void> {
    this.#noteLayout(description as SetsDescription);
    await this.#read();
  }

  async release(given: LayoutDescription): Promise<void> {
    const description = given as SetsDescription;
    await this.#read();
    const { id, sequence } = this.#latest as SetsDescription;
    if (id !== description.id) await this.#mark(description, description.sequence < sequence ? "retired" : "unused");
  }

  successorOf(description: LayoutDescription): LayoutDescription | undefined {
    const latest = this.#latest as SetsDescription;
    return latest.sequence > (description as SetsDescription).sequence ? latest : undefined;
  }

  async close(): Promise<void> {
    await this.#poller.stop();
    for (const { partitions } of this.#layouts.values()) for (const { links } of partitions) links.close();
  }

  async #refresh(): Promise<void> {
    this.#views = await this.#read();
    this.#hasRead = true;
    if (this.#latest) this.#lastWarning = "";
    for (const { description, partitions } of this.#layouts.values()) {
      for (const [at, { links }] of partitions.entries()) {
        links.follow(viewIn(this.#views, description, at));
      }
    }
  }

  /** Also brings the stored layout up to this broker's, whose earlier attempt may have failed. */
  async #read(): Promise<Views> {
    const keys = await this.coordinator.read("");
    const stored = keys.get(LAYOUT_KEY);
    const description: SetsDescription | undefined = stored && JSON.parse(stored.value);
    if (description) this.#noteLayout(description);
    if (this.#latest && this.#latest.sequence > (description?.sequence ?? -1)) {
      const changes = { [LAYOUT_KEY]: JSON.stringify(this.#latest) };
      await this.coordinator.swap({ expected: { [LAYOUT_KEY]: stored?.version ?? 0 }, changes });
    }
    return viewsOf(keys);
  }

  #noteLayout(description: SetsDescription): void {
    if (description.sequence > (this.#latest?.sequence ?? -1)) this.#latest = description;
  }

  async #found(first: SetsDescription): Promise<void> {
    if (!(await this.#mark(first, undefined))) return;
    await this.coordinator.swap({ expected: { [LAYOUT_KEY]: 0 }, changes: { [LAYOUT_KEY]: JSON.stringify(first) } });
  }

  /** False if one of the sets has been retired or replaced. */
  async #mark({ setIds }: SetsDescription, release: SetRecord["release"]): Promise<boolean> {
    const marking = placesOf(setIds.length).map(async (place) => {
      for (;;) {
        const view = await readSet(this.coordinator, place);
        const { record } = view;
        if (record?.id !== setIds[place.partition] || record.release === "retired") return false;
        if (record.release === release || (await swapRecord(this.coordinator, place, view, { ...record, release })))
          return true;
      }
    });
    return (await Promise.all(marking)).every(Boolean);
  }

  #warn(message: string): void {
    if (message !== this.#lastWarning) this.log.warn({}, message);
    this.#lastWarning = message;
  }
}
