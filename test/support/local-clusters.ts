import { onTestFinished } from "vitest";
import { LocalCluster } from "../../cluster/local-cluster.ts";
import type { Partition } from "../../core/partition.ts";

export const LAYOUTS = [1, 2, 3, 7];

/** Small enough that a few documents make many segments, merges and cache evictions. */
export const TINY = { flushBytes: 1500, mergeFactor: 3, cacheBytes: 4000 };

/** An in-process cluster that is closed when the test ends. */
export async function localCluster(options: Parameters<typeof LocalCluster.open>[0]): Promise<LocalCluster> {
  const cluster = await LocalCluster.open(options);
  onTestFinished(() => cluster.close());
  return cluster;
}

export interface Call {
  readonly partition: number;
  /** A method of `Partition`, or the name of a read. */
  readonly name: string;
  // biome-ignore lint/suspicious/noExplicitAny: each call has arguments and a reply of its own
  readonly args: any[];
  // biome-ignore lint/suspicious/noExplicitAny: as above
  proceed(...args: any[]): Promise<any>;
}

/** Stands between brokers and partitions. Pass `wrap` to the cluster, then set `handle` at any time. */
export class Interceptor {
  handle: (call: Call) => Promise<unknown> = (call) => call.proceed();

  reset(): void {
    this.handle = (call) => call.proceed();
  }

  readonly wrap = (inner: Partition, partition: number): Partition => {
    const intercept = (name: string, args: unknown[], run: (...args) => Promise<unknown>) =>
      this.handle({ partition, name, args, proceed: (...other) => run(...(other.length > 0 ? other : args)) });
    const pin: Partition["pin"] = (request) => {
      const lease = inner.pin(request);
      const read = (name, ...args) => intercept(name, args, (body, deadline) => lease.read(name, body, deadline));
      return { read, release: () => lease.release() } as typeof lease;
    };
    return new Proxy(inner, {
      get: (_, name: string) => {
        if (name === "pin") return pin;
        if (typeof inner[name] !== "function") return inner[name];
        return (...args) => intercept(name, args, (...given) => inner[name](...given));
      },
    });
  };
}

/** A promise that the test settles. */
export function gate() {
  const { promise: opened, resolve: open } = Promise.withResolvers<void>();
  return { opened, open };
}
