import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { Deadline } from "../../core/deadline.ts";
import { ConcordError } from "../../core/errors.ts";
import { BODY_ONLY, createCollection, numbered } from "../support/documents.ts";
import { expectExact, expectFailure } from "../support/expectations.ts";
import { type Call, Interceptor, localCluster } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";

export const SEARCH = { text: "cocoa bean", count: true, limit: 30 };
export const story = (n: number) => ({ body: `cocoa ${"bean ".repeat(n % 3)}${"tea ".repeat(n % 7)}` });

/** The step of the protocol that a call makes, if it carries a catalog. */
export function stepOf({ name, args: [catalog] }: Call): string | undefined {
  if (name !== "putCatalog") return undefined;
  return catalog.departure?.phase ?? (catalog.arrival && (catalog.arrival.isComplete ? "arrived" : "staged"));
}

export const unreachable = () => Promise.reject(new ConcordError("UNAVAILABLE", "it does not answer"));

/** A small cluster whose first layout's calls go through `old`, and later ones' through `fresh`. */
export async function movingCluster(partitions = 3, count = 40, { tuning = {}, directories } = {}) {
  const [old, fresh] = [new Interceptor(), new Interceptor()];
  const cluster = await localCluster({
    partitions,
    directories,
    tuning: { flushBytes: 2000, feedPageBytes: 150, ...tuning },
    wrap: (partition, index, layout) => (layout === "" ? old : fresh).wrap(partition, index),
  });
  const documents = numbered(count, story);
  const news = await createCollection(cluster.broker, BODY_ONLY, documents);
  const live = new Map<number, object>(documents.map((document) => [document.id, document]));
  return {
    old,
    fresh,
    cluster,
    broker: cluster.broker,
    news,
    live,
    async put(id: number, body: string, through = news) {
      await through.write([{ id, body }]);
      live.set(id, { id, body });
    },
    /** A broker that has heard of the collection, and will hear of nothing more until it is next used. */
    async idleBroker() {
      const other = news.through(cluster.newBroker());
      await other.search(SEARCH);
      return other;
    },
    /** Leaves a repartition half copied, as a command that was killed would. */
    async interrupt(to: number) {
      const cancellation = new Deadline(60_000);
      let writes = 0;
      fresh.handle = (call) => {
        if (call.name === "write" && ++writes === 6) cancellation.cancel();
        return call.proceed();
      };
      await expectFailure(cluster.broker.repartition({ partitions: to }, { cancellation }), "CANCELLED");
      fresh.reset();
    },
    async expectWhole(partitions: number, through = news) {
      expect(new Map((await through.export()).map((document) => [document.id, document]))).toEqual(live);
      await expectExact(through, new Oracle(BODY_ONLY, live.values()), SEARCH);
      expect((await through.service.status()).partitions).toHaveLength(partitions);
    },
  };
}

/** Whether the promise is still unsettled after everything that could settle it at once has run. */
export function isPending(promise: Promise<unknown>): Promise<boolean> {
  return Promise.race([promise.then(() => false), sleep(30, true)]);
}
