import { setTimeout as sleep } from "node:timers/promises";
import { expect, vi } from "vitest";
import type { ConcordService } from "../../../core/service.ts";
import { SeededRandom } from "../../../tools/evaluation/seeded-random.ts";
import { BODY_ONLY, TestCollection } from "../documents.ts";
import { answerTo } from "../expectations.ts";
import { documentsOf, History, idsOf, LANE_SCHEMA, LANES, realNow, WORDS } from "./history.ts";

const WRITERS = 3;
const SEARCHERS = 3;
const MOST_REPLICAS = 3;

interface TrafficOptions {
  /** The numbers of partitions that the cluster ever has. */
  readonly layouts: readonly number[];
  readonly seed: number;
  /** A client's mean rest between two calls. */
  readonly restMs: number;
  /** A short one keeps searches coming while a partition is down, and so just as it comes back. */
  readonly timeoutMs?: number;
}

/** Steady searches and writes through any of the brokers. Every answer is checked as it comes. */
export class Traffic {
  readonly counts = { searches: 0, writes: 0 };
  readonly failed = { searches: [] as Error[], writes: [] as Error[] };
  /** Answers that break the promise. */
  readonly violations: Error[] = [];
  /** The longest that any write took, whatever came of it. */
  slowestWriteMs = 0;
  slowestSearchMs = 0;
  readonly #history: History;
  /** A second collection only grows, so that no later write can hide one that was lost. */
  readonly #appended = { tried: 0, acknowledged: [] as number[] };
  readonly #random: SeededRandom;
  #loops: Promise<void>[] = [];
  #isRunning = true;

  private constructor(
    private readonly brokers: () => readonly ConcordService[],
    private readonly options: TrafficOptions,
  ) {
    this.#history = new History(options.layouts);
    this.#random = new SeededRandom(options.seed);
  }

  static async start(brokers: () => readonly ConcordService[], options: TrafficOptions) {
    const traffic = new Traffic(brokers, options);
    await brokers()[0].putCollection("lanes", LANE_SCHEMA);
    await brokers()[0].putCollection("appended", BODY_ONLY);
    traffic.#loops = [
      ...Array.from({ length: WRITERS }, (_, writer) => traffic.#repeat("writes", () => traffic.#rewrite(writer))),
      ...Array.from({ length: SEARCHERS }, () => traffic.#repeat("searches", () => traffic.#search())),
      traffic.#repeat("writes", () => traffic.#append()),
    ];
    return traffic;
  }

  async stop(): Promise<void> {
    this.#isRunning = false;
    await Promise.all(this.#loops);
  }

  /** Resolves once more searches have been answered, and more writes acknowledged. */
  async progress(count: number): Promise<void> {
    const before = { ...this.counts };
    const isDone = () => Object.keys(before).every((kind) => this.counts[kind] >= before[kind] + count);
    await vi.waitUntil(isDone, { timeout: 90_000, interval: 10 });
  }

  expectNoViolation(): void {
    if (this.violations.length > 0) throw this.violations[0];
  }

  /** Once it has stopped: every broker finds every acknowledged write. */
  async expectNothingLost(): Promise<void> {
    for (const broker of this.brokers()) {
      await this.#search(broker);
      const appended = new TestCollection(broker, "appended");
      const held = new Set((await appended.export()).map(({ id }) => id));
      expect(
        this.#appended.acknowledged.filter((id) => !held.has(id)),
        "acknowledged, and lost",
      ).toEqual([]);
      // An export reads the primaries, while each count goes to the next replica.
      for (let start = 0; start < this.#appended.acknowledged.length; start += 1000) {
        const ids = this.#appended.acknowledged.slice(start, start + 1000);
        for (let again = 0; again < MOST_REPLICAS; again++) {
          expect(await appended.deleteMany({ ids, dryRun: true }), "held by a replica").toBe(ids.length);
        }
      }
    }
    this.expectNoViolation();
  }

  async #repeat(kind: "searches" | "writes", step: () => Promise<void>): Promise<void> {
    const { restMs } = this.options;
    while (this.#isRunning) {
      const startedAt = performance.now();
      await step().then(
        () => this.counts[kind]++,
        (error) => this.failed[kind].push(error),
      );
      const slowest = kind === "writes" ? "slowestWriteMs" : "slowestSearchMs";
      this[slowest] = Math.max(this[slowest], performance.now() - startedAt);
      // Writers all rest now and then, which brings the caches into play.
      const isLull = kind === "writes" && performance.now() % (100 * restMs) < 15 * restMs;
      await sleep(isLull ? 15 * restMs : this.#random.integer(0, 2 * restMs));
    }
  }

  #collection(name: string, broker = this.#random.pick(this.brokers())): TestCollection {
    return new TestCollection(broker, name);
  }

  async #rewrite(writer: number): Promise<void> {
    const random = this.#random;
    const share = LANES / WRITERS;
    const lanes = [...new Set(Array.from({ length: 3 }, () => writer * share + random.integer(0, share - 1)))];
    const action = random.pick(["write", "write", "write", "merge", "delete"]);
    const collection = this.#collection("lanes");
    const attempt = this.#history.begin(lanes, action === "delete");
    if (action === "delete") await collection.deleteMany({ ids: lanes.flatMap(idsOf) });
    else await collection[action](lanes.flatMap((lane) => documentsOf(lane, attempt.stamp)));
    attempt.acknowledgedAt = realNow();
  }

  async #append(): Promise<void> {
    const ids = Array.from({ length: 4 }, () => this.#appended.tried++);
    await this.#collection("appended").write(ids.map((id) => ({ id, body: `entry ${id}` })));
    this.#appended.acknowledged.push(...ids);
  }

  async #search(broker?: ConcordService): Promise<void> {
    const random = this.#random;
    const extra = random.pick([{}, {}, { count: true }, { highlight: ["body"] }, { facets: [{ field: "stamp" }] }]);
    const search = { text: `cocoa ${random.pick(WORDS)} ${random.pick(WORDS)}`, limit: 200, ...extra };
    const startedAt = realNow();
    const timeoutMs = broker ? undefined : this.options.timeoutMs;
    const answer = await answerTo(this.#collection("lanes", broker), { ...search, ...(timeoutMs && { timeoutMs }) });
    try {
      this.#history.check(search, answer, startedAt);
    } catch (error) {
      this.violations.push(error);
    }
  }
}
