import { type HitOrder, type RankedHit, SCORE } from "../../core/hits.ts";
import type { Segment } from "../segment/segment.ts";
import { idKeysOf, type SortKeys, sortKeysOf } from "./sort-keys.ts";
import type { Meter, Steps } from "./steps.ts";

const NO_KEYS: readonly string[] = [];

/** A place in a ranking: a document of the segment, or the keys of a hit from elsewhere. */
export interface Place {
  readonly doc: number;
  readonly score: number;
  readonly keys: readonly number[] | undefined;
}

/** The request's order of hits, in terms of one segment's documents. */
export class DocOrder {
  /** The first column that is not the score. */
  readonly lead: SortKeys;
  readonly usesScore: boolean;
  readonly startsWithHighestScore: boolean;
  readonly #leadAt: number;

  /** `columns` has an entry for each sort key, which is empty for the score, and a last one for the ids. */
  private constructor(
    private readonly segment: Segment,
    private readonly order: HitOrder,
    private readonly columns: readonly (SortKeys | undefined)[],
  ) {
    this.#leadAt = columns.findIndex((column) => column !== undefined);
    this.lead = columns[this.#leadAt] as SortKeys;
    this.usesScore = columns.includes(undefined);
    this.startsWithHighestScore = this.startsWithScore && order[0].isDescending;
  }

  static *of(segment: Segment, order: HitOrder, meter: Meter): Steps<DocOrder> {
    const columns: (SortKeys | undefined)[] = [];
    for (const { field, isDescending } of order) {
      columns.push(field === SCORE ? undefined : yield* sortKeysOf(segment.field(field), isDescending, meter));
    }
    columns.push(idKeysOf(segment.ids));
    return new DocOrder(segment, order, columns);
  }

  get startsWithScore(): boolean {
    return this.#leadAt > 0;
  }

  /** Negative when the document comes first. */
  compare(doc: number, score: number, other: Place): number {
    if (this.startsWithHighestScore && score !== other.score) return score > other.score ? -1 : 1;
    return this.#compareKeys(doc, score, other);
  }

  #compareKeys(doc: number, score: number, other: Place): number {
    const { columns } = this;
    for (let at = 0; at < columns.length; at++) {
      const column = columns[at];
      if (column) {
        const otherKey = other.keys ? other.keys[at] : column.keys[other.doc];
        if (column.keys[doc] !== otherKey) return column.keys[doc] < otherKey ? -1 : 1;
      } else if (score !== other.score) return score > other.score === this.order[at].isDescending ? -1 : 1;
    }
    return 0;
  }

  leadKeyOf({ doc, keys }: Place): number {
    return keys ? keys[this.#leadAt] : this.lead.keys[doc];
  }

  placeOf({ id, score, keys }: RankedHit): Place {
    const texts = [...this.order.map((_, at) => keys[at]), id];
    return { doc: -1, score, keys: this.columns.map((column, at) => column?.codec.numberOf(texts[at]) ?? 0) };
  }

  hitsOf(places: readonly Place[], groups: SortKeys | undefined): RankedHit[] {
    const hasFieldKeys = this.#leadAt < this.order.length;
    const ids = this.segment.ids.atEach(places.map(({ doc }) => doc));
    return places.map(({ doc, score }, place) => {
      const keys = hasFieldKeys ? this.order.map((_, at) => this.columns[at]?.textAt(doc) ?? "") : NO_KEYS;
      return { id: ids[place], score, keys, group: groups?.textAt(doc) ?? "" };
    });
  }
}
