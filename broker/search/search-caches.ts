import { LRUCache } from "lru-cache";
import type { SearchResponse } from "../../core/api.ts";
import type { Totals } from "../../core/reads.ts";
import type { Summary } from "../../core/summary.ts";
import type { Collection } from "../collections.ts";
import type { GlobalStatistics } from "./global-statistics.ts";

const FREQUENCY_BYTES = 32 * 1024 * 1024;
const RESULT_BYTES = 64 * 1024 * 1024;
/** About what a facet's bucket holds besides its value's text, in UTF-16 units. */
const BUCKET_LENGTH = 60;
const NO_SUMMARIES: GlobalStatistics["summaries"] = new Map();

/** A collection as one search saw it: a version of each partition. */
export interface Moment {
  readonly versions: readonly string[];
  /** Starts every cache key of this moment, and no other. */
  readonly prefix: string;
  /** False while the collection keeps changing, when assuming this moment would only waste a round. */
  isSteady: boolean;
  totals?: Totals;
  readonly summaries: Map<string, readonly Summary[]>;
}

/**
 * Statistics and whole answers, by moment. Nothing here is ever invalidated: an entry is used only once
 * every partition has confirmed that it is still at the entry's moment.
 */
export class SearchCaches {
  readonly #latest = new WeakMap<Collection, Moment>();
  #momentsSeen = 0;
  readonly #frequencies = new LRUCache<string, number>({
    maxSize: FREQUENCY_BYTES,
    sizeCalculation: (_, key) => 2 * key.length + 120,
  });
  readonly #results = new LRUCache<string, SearchResponse<string>>({
    maxSize: RESULT_BYTES,
    maxEntrySize: RESULT_BYTES / 16,
  });

  /** The moment that the collection is probably still at. */
  likelyMoment(collection: Collection): Moment | undefined {
    const moment = this.#latest.get(collection);
    return moment?.isSteady ? moment : undefined;
  }

  /** The latest moment, if it has these versions. */
  momentAt(collection: Collection, versions: readonly string[]): Moment | undefined {
    const latest = this.#latest.get(collection);
    return latest?.versions.every((version, partition) => version === versions[partition]) ? latest : undefined;
  }

  observe(collection: Collection, versions: readonly string[]): Moment {
    const latest = this.#latest.get(collection);
    if (latest && this.momentAt(collection, versions)) {
      latest.isSteady = true;
      return latest;
    }
    const moment = {
      versions,
      prefix: `${this.#momentsSeen++} `,
      isSteady: latest?.isSteady ?? true,
      summaries: new Map(),
    };
    this.#latest.set(collection, moment);
    return moment;
  }

  statistics(
    { prefix, totals, summaries }: Moment,
    keys: readonly string[],
    fields: readonly string[],
  ): GlobalStatistics | undefined {
    if (!totals || !fields.every((field) => summaries.has(field))) return undefined;
    const frequencies: number[] = [];
    for (const key of keys) {
      const frequency = this.#frequencies.get(prefix + key);
      if (frequency === undefined) return undefined;
      frequencies.push(frequency);
    }
    const { documents, fieldDocuments, fieldTokens } = totals;
    return {
      documents,
      fieldDocuments,
      fieldTokens,
      frequencies,
      summaries: fields.length > 0 ? summaries : NO_SUMMARIES,
    };
  }

  putStatistics(
    moment: Moment,
    keys: readonly string[],
    { frequencies, summaries, parts: _, ...totals }: GlobalStatistics,
  ): void {
    moment.totals = totals;
    for (const [field, summary] of summaries) moment.summaries.set(field, summary);
    for (const [at, key] of keys.entries()) this.#frequencies.set(moment.prefix + key, frequencies[at]);
  }

  result({ prefix }: Moment, key: string): SearchResponse<string> | undefined {
    return this.#results.get(prefix + key);
  }

  putResult({ prefix }: Moment, key: string, response: SearchResponse<string>): void {
    const { hits, facets = {}, ...rest } = response;
    let length = key.length + JSON.stringify(rest).length + 200;
    for (const buckets of Object.values(facets))
      for (const { value } of buckets) length += BUCKET_LENGTH + (typeof value === "string" ? value.length : 0);
    for (const hit of hits)
      length +=
        hit.id.length +
        (hit.document?.length ?? 0) +
        (hit.highlights ? 2 * JSON.stringify(hit.highlights).length : 0) +
        50;
    this.#results.set(prefix + key, response, { size: 2 * length });
  }
}
