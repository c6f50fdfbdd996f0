/** Shares the runs out among threads. Each has a cluster of its own, so their number changes no figure. */
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { SearchRequest } from "../../core/api.ts";
import type { CollectionDefinition } from "../../core/schema.ts";
import type { Archive } from "./archive.ts";
import { type Arrangement, type Measured, measureInTurn, type OnProgress } from "./measure.ts";

/** What a worker is given. */
export interface Assignment {
  readonly definition: CollectionDefinition;
  readonly documents: Archive["documents"];
  readonly arrangements: readonly Arrangement[];
  readonly requests: readonly SearchRequest[];
}

/** The calling thread takes a share too. The shares are alike, so its progress stands for all. */
export async function measureInThreads(
  archive: Archive,
  all: readonly Arrangement[],
  requests: readonly SearchRequest[],
  threads: number,
  onProgress: OnProgress,
): Promise<Measured[]> {
  const count = Math.min(threads, all.length);
  const [own, ...others] = Array.from({ length: count }, (_, thread) =>
    all.filter((_, at) => at % count === thread).map(({ partitions, placement }) => ({ partitions, placement })),
  );
  const { schema, documents } = archive;
  const workers = others.map((arrangements) => {
    const workerData: Assignment = { definition: schema.definition, documents, arrangements, requests };
    return new Worker(new URL("./thread-worker.js", import.meta.url), { workerData });
  });
  try {
    const shares = await Promise.all([
      measureInTurn(archive, own, requests, onProgress),
      ...workers.map(async (worker) => (await once(worker, "message"))[0] as Measured[]),
    ]);
    return all.map((_, at) => shares[at % count][Math.floor(at / count)]);
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
