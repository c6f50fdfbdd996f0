import { bulkLoad } from "../../client/bulk-loader.ts";
import { LocalCluster } from "../../cluster/local-cluster.ts";
import { scoringLocally } from "../../cluster/local-statistics.ts";
import type { SearchRequest } from "../../core/api.ts";
import { ConcordError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Lease, Partition } from "../../core/partition.ts";
import type { Query } from "../../core/query.ts";
import type { CollectRequest } from "../../core/reads.ts";
import type { Schema } from "../../core/schema.ts";
import type { Archive } from "./archive.ts";
import type { Placement } from "./layouts.ts";

export const TOP = 10;
const COLLECTION = "simulated";
/** No timer and no eviction may decide what a search finds already done. */
const UNTIMED = { idleMs: 2 ** 31 - 1, cacheBytes: 2 ** 40, flushBytes: 64 * 1024 * 1024 };

/** What one search asked of one partition, by the backend's own counters. */
export interface PartitionTrace {
  postingsOpened: number;
  /** Those examined. A vector counts as one. */
  postings: number;
  blocks: number;
  /** The calls that do not depend on where the hits are. */
  calls: number;
}

export interface Trace {
  readonly partitions: readonly PartitionTrace[];
  /** How many times the documents or highlights of a hit were asked for. */
  fetches: number;
  /** The fields that restricted the search. */
  readonly filtered: Set<string>;
}

/** The real broker and backends, holding an archive in some layout, with a probe on every read. */
export class ProbedCluster {
  #cluster!: LocalCluster;
  /** Searches run one at a time, and each sets this for its leases. */
  #probe = (lease: Lease, _partition: number) => lease;

  private constructor(
    private readonly schema: Schema,
    private readonly partitions: number,
  ) {}

  static async use<Result>(
    archive: Archive,
    placement: Placement,
    partitions: number,
    onLoaded: (share: number) => void,
    work: (cluster: ProbedCluster) => Promise<Result>,
  ): Promise<Result> {
    const probed = new ProbedCluster(archive.schema, partitions);
    const partitionOfId = new Map(archive.documents.map(({ id }, index) => [id, placement[index]]));
    probed.#cluster = await LocalCluster.open({
      partitions,
      tuning: UNTIMED,
      placement: (id) => partitionOfId.get(id) ?? 0,
      wrap: (partition, index): Partition => ({ ...partition, pin: (pin) => probed.#probe(partition.pin(pin), index) }),
    });
    try {
      await probed.#load(archive, onLoaded);
      return await work(probed);
    } finally {
      await probed.#cluster.close();
    }
  }

  async trace(request: SearchRequest): Promise<Trace> {
    const partitions = Array.from({ length: this.partitions }, () => ({
      postingsOpened: 0,
      postings: 0,
      blocks: 0,
      calls: 0,
    }));
    const trace: Trace = { partitions, fetches: 0, filtered: new Set() };
    this.#probe = (lease, partition) => ({
      read: async (name, read, deadline) => {
        const reply = await lease.read(name, read, deadline);
        const { postingsOpened, postings, blocksRead, vectors } = reply.work;
        const own = partitions[partition];
        // A later round of the same search finds its lists decoded.
        own.postingsOpened = Math.max(own.postingsOpened, postingsOpened);
        own.postings += postings + (vectors ? vectors.scanned + vectors.rescored : 0);
        own.blocks += blocksRead;
        if ("ids" in read) trace.fetches += read.ids.length;
        else own.calls++;
        if (name === "collect") this.#noteFilters((read as CollectRequest).query, false, trace.filtered);
        return reply;
      },
      release: () => lease.release(),
    });
    await this.#search(request);
    return trace;
  }

  /** The ids of the first ten hits, whichever page the request asks for. */
  async top(request: SearchRequest, statistics: "global" | "local"): Promise<string[]> {
    this.#probe = (lease) => (statistics === "local" ? scoringLocally(lease, this.schema) : lease);
    const { facets: _facets, highlight: _highlight, passages: _passages, ...ranking } = request;
    const { hits } = await this.#search({ ...ranking, offset: 0, limit: TOP, count: false, select: [] });
    return hits.map(({ id }) => id);
  }

  /** A logged cursor belongs to another cluster, and a cached answer or a deadline would hide the work. */
  #search({ cursor: _cursor, allowPartial: _allowPartial, ...request }: SearchRequest) {
    return this.#cluster.broker.search(COLLECTION, {
      ...request,
      explain: false,
      cache: false,
      timeoutMs: LIMITS.timeoutMs,
    });
  }

  /** One batch at a time and one segment at the end, so that every run numbers its documents alike. */
  async #load({ schema, documents }: Archive, onLoaded: (share: number) => void): Promise<void> {
    const { broker } = this.#cluster;
    await broker.putCollection(COLLECTION, schema.definition);
    await bulkLoad(broker, COLLECTION, [documents], {
      parallelism: 1,
      onProgress: ({ written }) => onLoaded(written / documents.length),
      onRejected(_, message) {
        throw new ConcordError("INTERNAL", `a document that was checked has been rejected: ${message}`);
      },
    });
    await this.#cluster.compact();
  }

  #noteFilters(query: Query, isFilter: boolean, fields: Set<string>): void {
    if (query.kind === "boolean") {
      for (const clause of query.clauses)
        this.#noteFilters(clause.query, isFilter || clause.occur === "filter", fields);
    } else if ("field" in query) {
      const type = this.schema.find(query.field)?.type;
      // A search by vector asks for the documents that have one, which is no filter of the user's.
      if (type === "text" ? isFilter : type !== "vector") fields.add(query.field);
    }
  }
}
