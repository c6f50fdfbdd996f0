/** Puts the queries to one index and to each layout. */
import type { SearchRequest } from "../../core/api.ts";
import { ConcordError, hasCode, invalid, quote } from "../../core/errors.ts";
import { sum } from "../evaluation/statistics.ts";
import { type Archive, isSampled } from "./archive.ts";
import { describeQuery } from "./describe-query.ts";
import type { Layout, Placement } from "./layouts.ts";
import { ProbedCluster, type Trace } from "./probed-cluster.ts";
import { cachedWorkOf } from "./work.ts";

/** How work grows with an index is taken from one of all the documents and one of this fraction of them. */
const SMALLER_ONE_IN = 4;
/** With fewer, the smaller index is a single block, and work seems hardly to grow at all. */
export const LEAST_FOR_GROWTH = 5000;

/** `share` is how much of the building and searching is done. */
export type OnProgress = (share: number) => void;

/** What one index did with the queries that it accepts. */
export interface Reference {
  readonly requests: readonly SearchRequest[];
  readonly traces: readonly Trace[];
  readonly tops: readonly string[][];
  readonly refused: readonly string[];
}

export interface Arrangement {
  readonly partitions: number;
  readonly placement: Placement;
}

export interface Measured {
  readonly traces: readonly Trace[];
  readonly tops: Record<"global" | "local", readonly string[][]>;
}

/** One layout at one number of partitions. */
export interface Run extends Arrangement, Measured {
  readonly layout: Layout;
}

export async function measureOneIndex(
  archive: Archive,
  all: readonly SearchRequest[],
  onProgress: OnProgress,
): Promise<Reference> {
  return withOneIndex(archive, onProgress, async (cluster) => {
    const { requests, traces, refused } = await traceAccepted(cluster, all, onProgress);
    if (requests.length === 0) throw invalid(`every query is refused, such as ${refused[0]}`);
    return { requests, traces, refused, tops: await inTurn(requests, (request) => cluster.top(request, "global")) };
  });
}

/**
 * The power of the number of documents by which work on cached lists grows. It is below 1, because pruning passes
 * over more of a larger index. Where nothing can be measured it is 1, the worst case.
 */
export async function measureGrowth(
  { schema, documents }: Archive,
  reference: Reference,
  seed: number,
  onProgress: OnProgress,
): Promise<number> {
  if (documents.length < LEAST_FOR_GROWTH) return 1;
  // The next seed, or a sample of a sample would keep everything.
  const sample = documents.filter(({ id }) => isSampled(id, SMALLER_ONE_IN, seed + 1));
  const smaller = await withOneIndex({ schema, documents: sample }, onProgress, (cluster) =>
    traceAccepted(cluster, reference.requests, onProgress),
  );
  // A search for what is like a document is refused where that document is not.
  const accepted = new Set(smaller.requests);
  const larger = reference.traces.filter((_, at) => accepted.has(reference.requests[at]));
  const work = (traces: readonly Trace[]) => sum(traces.map(({ partitions }) => cachedWorkOf(partitions[0])));
  const growth = Math.log(work(larger) / work(smaller.traces)) / Math.log(documents.length / sample.length);
  return Number.isFinite(growth) ? Math.min(1, Math.max(0, growth)) : 1;
}

export function measureInTurn(
  archive: Archive,
  arrangements: readonly Arrangement[],
  requests: readonly SearchRequest[],
  onProgress: OnProgress,
): Promise<Measured[]> {
  return inTurn([...arrangements.entries()], ([at, arrangement]) =>
    measure(archive, arrangement, requests, (share) => onProgress((at + share) / arrangements.length)),
  );
}

function measure(
  archive: Archive,
  { partitions, placement }: Arrangement,
  requests: readonly SearchRequest[],
  onProgress: OnProgress,
): Promise<Measured> {
  return ProbedCluster.use(
    archive,
    placement,
    partitions,
    (share) => onProgress(share / 2),
    async (cluster) => {
      let searches = 0;
      const pass = <Result>(search: (request: SearchRequest) => Promise<Result>) =>
        inTurn(requests, (request) => {
          onProgress(0.5 + searches++ / (6 * requests.length));
          return search(request);
        });
      // Work is counted first, while nothing is left in the backends' caches from the other passes.
      const traces = await pass((request) => cluster.trace(request));
      const global = await pass((request) => cluster.top(request, "global"));
      const local = await pass((request) => cluster.top(request, "local"));
      return { traces, tops: { global, local } };
    },
  );
}

function withOneIndex<Result>(
  archive: Archive,
  onProgress: OnProgress,
  work: (cluster: ProbedCluster) => Promise<Result>,
): Promise<Result> {
  return ProbedCluster.use(
    archive,
    new Uint16Array(archive.documents.length),
    1,
    (share) => onProgress(share / 2),
    work,
  );
}

async function traceAccepted(cluster: ProbedCluster, all: readonly SearchRequest[], onProgress: OnProgress) {
  const accepted = { requests: [] as SearchRequest[], traces: [] as Trace[], refused: [] as string[] };
  for (const [at, request] of all.entries()) {
    onProgress(0.5 + at / (2 * all.length));
    try {
      accepted.traces.push(await cluster.trace(request));
      accepted.requests.push(request);
    } catch (error) {
      // NOT_FOUND is for "more like" a document that is not there.
      if (!hasCode(error, "INVALID_ARGUMENT") && !hasCode(error, "NOT_FOUND")) throw error;
      accepted.refused.push(`${quote(describeQuery(request))}: ${ConcordError.from(error).message}`);
    }
  }
  return accepted;
}

async function inTurn<Item, Result>(items: readonly Item[], map: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await map(item));
  return results;
}
