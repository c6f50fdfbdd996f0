import { BRANCH_KEYS, type DeleteRequest, type QueryTree } from "../core/api.ts";
import { type Deadline, stepDeadline } from "../core/deadline.ts";
import { invalid } from "../core/errors.ts";
import { checkId } from "../core/ids.ts";
import type { Layout } from "../core/partition.ts";
import type { Query } from "../core/query.ts";
import { UNSCORED } from "../core/reads.ts";
import { allEnded } from "../core/task-queue.ts";
import type { Collection } from "./collections.ts";
import { withPinned } from "./pinned-partitions.ts";
import { simplify } from "./planner/strategies/simplify-tree.ts";
import { contextOf, queryOf } from "./query/request-query.ts";
import { keepSettledSnapshots } from "./settled-snapshots.ts";
import { partitionFor, sendWrite } from "./writing.ts";

const HINT = 'to delete everything, give "*"';

/** One request to delete many documents. It is run again if its collection or layout changes, and its count goes on. */
export class Deletion {
  deleted = 0;
  readonly #ids: string[] | undefined;

  constructor(
    private readonly request: DeleteRequest,
    private readonly deadline: Deadline,
  ) {
    const { ids, filter } = request;
    if ((ids === undefined) === (filter === undefined)) throw invalid("give either ids or filter");
    if (filter !== undefined && hasBlank(filter)) throw invalid(`filter: it is blank, or has a blank node; ${HINT}`);
    this.#ids = ids && [...new Set(ids.map((id) => checkId(String(id))))];
  }

  async run(layout: Layout, collection: Collection): Promise<void> {
    const { filter, timeZone, dryRun } = this.request;
    const ids = this.#ids;
    const query: Query = ids ? { kind: "ids", ids } : queryOf({ filter }, contextOf({ timeZone }, collection.schema));
    const asksForAll = typeof filter === "string" && filter.trim() === "*";
    if (!asksForAll && simplify(query).kind === "all") throw invalid(`filter: no document could fail it; ${HINT}`);
    if (dryRun || ids?.length === 0) this.deleted = await this.#count(layout, collection, query);
    else if (ids) await this.#deleteIds(layout, collection, ids);
    else await this.#deleteMatches(layout, collection, query);
  }

  async #count(layout: Layout, { ref }: Collection, query: Query): Promise<number> {
    const request = { ...UNSCORED, query, limit: 0, facets: [], count: true };
    const shares = await withPinned(layout, { collection: ref, keepMs: 0 }, this.#step(), (pinned) =>
      pinned.readAll("collect", request),
    );
    return shares.reduce((sum, { total }) => sum + total, 0);
  }

  #deleteIds(layout: Layout, collection: Collection, ids: readonly string[]): Promise<void> {
    const shares = layout.partitions.map((): string[] => []);
    for (const id of ids) shares[partitionFor(layout, collection, id)].push(id);
    return allEnded(shares.map((share, partition) => this.#delete(layout, collection, partition, share)));
  }

  /** Pages through one snapshot's matches. Each is deleted only if it is still the document that matched. */
  async #deleteMatches(layout: Layout, collection: Collection, query: Query): Promise<void> {
    const kept = await keepSettledSnapshots(layout, collection.ref, this.#step());
    await allEnded(
      layout.partitions.map(async (_, partition) => {
        let position = "";
        do {
          const page = await withPinned(layout, kept, this.#step(), (pinned) =>
            pinned.read(partition, "matches", { query, position }),
          );
          await this.#delete(layout, collection, partition, page.ids, page.digests);
          position = page.next;
        } while (position !== "");
      }),
    );
  }

  async #delete(
    layout: Layout,
    { ref }: Collection,
    partition: number,
    ids: readonly string[],
    digests: string[] = [],
  ): Promise<void> {
    if (ids.length === 0) return;
    const write = { collection: ref, action: "delete", ids, digests, jsonLines: new Uint8Array() } as const;
    const { existing } = await sendWrite(layout, partition, write, this.#step());
    this.deleted += existing;
  }

  #step(): Deadline {
    return stepDeadline(this.deadline);
  }
}

/** In a search an empty node may match everything, which is never what the program that built it meant to delete. */
function hasBlank(filter: string | QueryTree): boolean {
  if (typeof filter === "string") return filter.trim() === "";
  const { not, text, phrase, prefix, wildcard, fuzzy } = filter;
  const branches = BRANCH_KEYS.flatMap((key) => filter[key] ?? []);
  if (BRANCH_KEYS.some((key) => filter[key]) && branches.length === 0) return true;
  return [not, text, phrase, prefix, wildcard, fuzzy, ...branches].some((part) => part !== undefined && hasBlank(part));
}
