import type { SearchResponse } from "../../core/api.ts";
import type { Deadline } from "../../core/deadline.ts";
import { ConcordError, hasCode } from "../../core/errors.ts";
import { DEFAULTS } from "../../core/limits.ts";
import type { Layout } from "../../core/partition.ts";
import { type PinnedPartitions, withPinned } from "../pinned-partitions.ts";
import type { Plan } from "../planner/plan.ts";
import { planSearch } from "../planner/strategies.ts";
import type { Cursor } from "./cursor.ts";
import { Explainer } from "./explain.ts";
import { gatherStatistics } from "./global-statistics.ts";
import { moreLikeThis } from "./more-like-this.ts";
import { answer } from "./rounds.ts";
import type { Search } from "./search.ts";
import { type Moment, SearchCaches } from "./search-caches.ts";

type Response = SearchResponse<string>;

/** Decides which snapshots a search runs on, and what it may take from the caches. */
export class Searcher {
  readonly #caches = new SearchCaches();

  constructor(private readonly layout: Layout) {}

  search(search: Search, deadline: Deadline): Promise<Response> {
    if (search.cursor) return this.#searchKept(search, search.cursor, deadline);
    if (search.request.allowPartial) return this.#searchWhatIsUp(search, deadline);
    const moment = this.#caches.likelyMoment(search.collection);
    return moment ? this.#searchAssuming(moment, search, deadline) : this.#searchLatest(search, deadline);
  }

  /** Saves a round, if the caches allow. Every partition then confirms the moment, or the search starts again. */
  #searchAssuming(moment: Moment, search: Search, deadline: Deadline): Promise<Response> {
    const assuming = (work: (pinned: PinnedPartitions) => Promise<Response>) => {
      // Facets leave their counts with the lease.
      const isBrief = search.facets.length === 0;
      const options = { collection: search.collection.ref, keepMs: 0, versions: moment.versions, isBrief };
      return withPinned(this.layout, options, deadline, work).catch((error) => {
        // A partition has moved on. Pinning cannot fail that way, so steady writes cannot starve a search.
        if (!hasCode(error, "ABORTED")) throw error;
        moment.isSteady = false;
        return this.#searchLatest(search, deadline);
      });
    };
    const cached = search.cacheKey && this.#caches.result(moment, search.cacheKey);
    if (cached) return assuming((pinned) => pinned.confirmAll().then(() => cached));
    if (search.request.like) return this.#searchLatest(search, deadline);
    const plan = this.#planAt(moment, search);
    if (!plan.assumesVersions) return this.#searchLatest(search, deadline, plan);
    return assuming((pinned) => this.#run(pinned, search, plan));
  }

  #planAt(moment: Moment, search: Search): Plan {
    return planSearch(search, (keys, fields) => this.#caches.statistics(moment, keys, fields));
  }

  #searchLatest(search: Search, deadline: Deadline, plan?: Plan): Promise<Response> {
    const options = { collection: search.collection.ref, keepMs: 0 };
    return withPinned(this.layout, options, deadline, (pinned) => this.#run(pinned, search, plan));
  }

  async #searchKept(search: Search, { versions }: Cursor, deadline: Deadline): Promise<Response> {
    if (versions && versions.length !== this.layout.partitions.length) {
      throw new ConcordError("FAILED_PRECONDITION", "cursor: it is from a cluster with another number of partitions");
    }
    const options = { collection: search.collection.ref, keepMs: DEFAULTS.snapshotIdleMs, versions };
    const moment = versions && !search.request.like && this.#caches.momentAt(search.collection, versions);
    const plan = moment ? this.#planAt(moment, search) : undefined;
    return withPinned(this.layout, options, deadline, (pinned) => this.#run(pinned, search, plan));
  }

  /** Starts again without each partition that fails, since its documents were in the statistics. */
  async #searchWhatIsUp(search: Search, deadline: Deadline): Promise<Response> {
    const without = new Set<number>();
    const options = { collection: search.collection.ref, keepMs: 0, without };
    for (;;) {
      // A partition that hangs may use up half of the time, which leaves the rest for the others.
      const response = await withPinned(this.layout, options, deadline.share(0.5), (pinned) =>
        this.#run(pinned, search).catch(async (error) => {
          await pinned.settle();
          if (pinned.failed.size === 0 || pinned.failed.size === pinned.numbers.length) throw error;
          for (const partition of pinned.failed) without.add(partition);
        }),
      );
      if (response) return { ...response, missingPartitions: [...without].sort((left, right) => left - right) };
    }
  }

  async #run(pinned: PinnedPartitions, search: Search, planned?: Plan): Promise<Response> {
    const { request, collection, cursor, cacheKey } = search;
    const explainer = request.explain ? new Explainer(pinned) : undefined;
    const like = request.like && (await moreLikeThis(pinned, search, request.like));
    const plan = planned ?? planSearch(like?.search ?? search);
    const statistics =
      plan.statistics ?? (await gatherStatistics(pinned, { terms: plan.needed.terms, fields: plan.summarizedFields }));
    const response = await answer(pinned, plan, statistics);
    if (like) response.likeWords = like.words;
    if (explainer) response.explain = await explainer.explain(plan, statistics);

    // Only the first page of a cursor sees the latest moment.
    if (cursor?.versions || pinned.numbers.length < this.layout.partitions.length) return response;
    const moment = this.#caches.observe(collection, pinned.versions);
    if (!plan.statistics) this.#caches.putStatistics(moment, plan.needed.keys, statistics);
    if (cacheKey) this.#caches.putResult(moment, cacheKey, response);
    return response;
  }
}
