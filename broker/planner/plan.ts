import type { FusedPart } from "../../core/api.ts";
import { type Query, scoringLeaves } from "../../core/query.ts";
import { type GlobalStatistics, NeededTerms } from "../search/global-statistics.ts";
import type { Search } from "../search/search.ts";

/** How a search will run. It starts as the plainest way, and strategies improve it without changing the answer. */
export class Plan {
  query: Query;
  /** Once they are known. Until then they take a round. */
  statistics: GlobalStatistics | undefined;
  /** Whether they came from the cache, and so hold only if every partition confirms its version. */
  assumesVersions = false;
  countsFromStatistics = false;
  /** The partitions that can have no match. */
  skipped: readonly number[] = [];
  /** The hits that the page ends after, with one more for a cursor to know whether another follows. */
  readonly depth: number;
  /** How many hits each partition is asked for at first. */
  share: number;
  /** How many of those come with their documents. */
  documentsBrought = 0;
  usesMetadata = false;
  usesBounds = false;
  /** With fusion, once it is done: what each ranking adds to each id's score. */
  fused: ReadonlyMap<string, FusedPart[]> | undefined;
  readonly fired: string[] = [];
  #needed: NeededTerms | undefined;
  #summarizedFields: readonly string[] | undefined;

  constructor(readonly search: Search) {
    const { query, offset, limit, cursor } = search;
    this.query = query;
    this.depth = limit === 0 ? 0 : offset + limit + (cursor ? 1 : 0);
    this.share = this.depth;
  }

  /** Fusion needs its rankings even to count. */
  get ranks(): boolean {
    return this.depth > 0 || this.search.vector?.fusion !== undefined;
  }

  /** Fixed at first use. Later rewrites must keep the query's scoring leaves. */
  get needed(): NeededTerms {
    this.#needed ??= new NeededTerms(scoringLeaves(this.query));
    return this.#needed;
  }

  set needed(needed: NeededTerms) {
    this.#needed = needed;
  }

  /** The fields whose summaries could settle a clause. Fixed at first use, like `needed`. */
  get summarizedFields(): readonly string[] {
    this.#summarizedFields ??= summarizedFieldsOf(this.query);
    return this.#summarizedFields;
  }
}

function summarizedFieldsOf(query: Query, fields: string[] = []): string[] {
  if (query.kind === "boolean") for (const clause of query.clauses) summarizedFieldsOf(clause.query, fields);
  else if ((query.kind === "range" || query.kind === "exists") && !fields.includes(query.field))
    fields.push(query.field);
  return fields;
}

/** Looks up the statistics of the moment that a collection is probably at. */
export type CachedStatistics = (keys: readonly string[], fields: readonly string[]) => GlobalStatistics | undefined;

/** Each step returns whether it changed the plan. */
export interface Strategy {
  readonly name: string;
  beforeStatistics?(plan: Plan, cached: CachedStatistics | undefined): boolean;
  /** `partitions` are the numbers of those that are pinned, in the order of the statistics' summaries. */
  afterStatistics?(plan: Plan, statistics: GlobalStatistics, partitions: readonly number[]): boolean;
}
