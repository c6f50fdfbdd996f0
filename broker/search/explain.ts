import type { Explanation } from "../../core/api.ts";
import { noWork, type Work } from "../../core/reads.ts";
import type { PinnedPartitions } from "../pinned-partitions.ts";
import type { Plan } from "../planner/plan.ts";
import { formatQuery, formatTerm } from "../query/format-query.ts";
import { type GlobalStatistics, placeOfTextField } from "./global-statistics.ts";

/** Records what one search does on its partitions. */
export class Explainer {
  readonly #partitions: Map<number, Explanation["partitions"][number]>;

  constructor(private readonly pinned: PinnedPartitions) {
    this.#partitions = new Map(
      pinned.numbers.map((partition) => [partition, { partition, reads: 0, ...(noWork() as Omit<Work, "vectors">) }]),
    );
    pinned.onWork = (partition, work) => this.#add(partition, work);
  }

  /** After cached statistics, each partition's share takes one more read, which is not counted as the search's work. */
  async explain({ query, fired, needed, search }: Plan, used: GlobalStatistics): Promise<Explanation> {
    const { pinned } = this;
    const { schema } = search.collection;
    pinned.onWork = undefined;
    const { terms } = needed;
    const parts = used.parts ?? (await pinned.readAll("statistics", { terms, fields: [] }));
    const statistics = terms.flatMap((term, at) => {
      if (term.index === "values") return [];
      const field = placeOfTextField(schema, term.field);
      const partitions = parts.map((part, place) => ({
        partition: pinned.numbers[place],
        documents: part.fieldDocuments[field],
        tokens: part.fieldTokens[field],
        frequency: part.frequencies[at],
      }));
      const sum = (key: "documents" | "tokens" | "frequency") => partitions.reduce((all, share) => all + share[key], 0);
      const totals = { documents: sum("documents"), tokens: sum("tokens"), frequency: sum("frequency") };
      return { field: term.field, term: formatTerm(term), ...totals, partitions };
    });
    return {
      query: formatQuery(query, schema),
      strategies: fired,
      statistics,
      partitions: [...this.#partitions.values()],
    };
  }

  #add(partition: number, work: Work): void {
    const total = this.#partitions.get(partition);
    if (!total) return;
    total.reads++;
    for (const key of Object.keys(noWork()) as Exclude<keyof Work, "vectors">[]) total[key] += work[key];
    // A search scans each partition's vectors once.
    const { vectors } = work;
    if (vectors)
      total.vectors = { scanned: vectors.scanned, scannedBytes: vectors.scannedBytes, rescored: vectors.rescored };
  }
}
