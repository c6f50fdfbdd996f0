import type { Bm25Parameters } from "../../core/bm25.ts";
import type { PostingList } from "./posting-list.ts";

export const IMPACT_STEPS = 255;
/** Impacts are worked out again once the parameters have moved by more than this factor. */
const MAX_DRIFT = 1.02;
/** So many postings, and one in so many of a list, are also kept in order of impact. */
const MIN_STRONGEST = 64;
const STRONGEST_RATIO = 8;

/** Postings with their impacts, in some order. */
export interface ImpactRun {
  readonly docs: Int32Array;
  readonly impacts: Uint8Array;
}

/** A list's highest impacts, in falling order. */
export interface Strongest extends ImpactRun {
  /** No other posting has a higher impact than this, and all of these have. */
  readonly next: number;
}

/**
 * An upper bound on each posting's score, in one byte that is never 0.
 *
 * A term scores `weight * tf / (tf + flat + slope * length)`, where `flat` and `slope` follow from k1, b and
 * the cluster's average length. Impacts are exact for one such pair, rounded up. If another pair is smaller
 * by at most a factor r, no score grows by more than r, so the same bytes bound it after scaling by r.
 */
export class Impacts implements ImpactRun {
  readonly docs: Int32Array;
  readonly impacts: Uint8Array;
  readonly highest: number = 0;
  #strongest: Strongest | undefined;

  private constructor(
    list: PostingList,
    lengths: Int32Array,
    private readonly flat: number,
    private readonly slope: number,
  ) {
    const { docs, totals } = list;
    const impacts = new Uint8Array(list.length);
    for (let index = 0; index < docs.length; index++) {
      const frequency = totals[index + 1] - totals[index];
      const impact = Math.ceil((IMPACT_STEPS * frequency) / (frequency + flat + slope * lengths[docs[index]])) | 0;
      impacts[index] = impact;
      if (impact > this.highest) this.highest = impact;
    }
    this.docs = docs;
    this.impacts = impacts;
  }

  static of(list: PostingList, lengths: Int32Array, averageLength: number, { k1, b }: Bm25Parameters): Impacts {
    const flat = k1 * (1 - b);
    const slope = (k1 * b) / averageLength;
    if (!list.impacts || list.impacts.#drift(flat, slope) > MAX_DRIFT) {
      list.impacts = new Impacts(list, lengths, flat, slope);
    }
    return list.impacts;
  }

  /** A posting scores at most its impact times the result. */
  static scale(weight: number): number {
    // Widened far past any rounding, even for weights near zero.
    return (weight / IMPACT_STEPS) * (1 + 1e-9) + 1e-300;
  }

  /** The factor by which these impacts may fall short under other parameters. */
  driftTo(averageLength: number, { k1, b }: Bm25Parameters): number {
    return this.#drift(k1 * (1 - b), (k1 * b) / averageLength);
  }

  get strongest(): Strongest {
    this.#strongest ??= sortStrongest(this);
    return this.#strongest;
  }

  #drift(flat: number, slope: number): number {
    return Math.max(ratio(this.flat, flat), ratio(this.slope, slope));
  }
}

const places = new Int32Array(IMPACT_STEPS + 1);

/** A counting sort of as many of the highest impacts as fit. Equal impacts are all taken, or none. */
function sortStrongest({ docs, impacts, highest }: Impacts): Strongest {
  places.fill(0);
  for (let index = 0; index < docs.length; index++) places[impacts[index]]++;
  const room = MIN_STRONGEST + docs.length / STRONGEST_RATIO;
  let count = 0;
  let next = highest;
  for (; next > 0 && count + places[next] <= room; next--) {
    count += places[next];
    places[next] = count - places[next];
  }
  const strongest = { docs: new Int32Array(count), impacts: new Uint8Array(count), next };
  for (let index = 0; index < docs.length; index++) {
    if (impacts[index] <= next) continue;
    const place = places[impacts[index]]++;
    strongest.docs[place] = docs[index];
    strongest.impacts[place] = impacts[index];
  }
  return strongest;
}

function ratio(left: number, right: number): number {
  return left === right ? 1 : Math.max(left / right, right / left);
}
