import { type Interval, periodAround } from "../../../core/calendar.ts";
import { isCalendarDay } from "../../../core/dates.ts";
import { checkBucketCount } from "../../../core/limits.ts";
import type { TimeZone } from "../../../core/time-zone.ts";
import { firstWhere } from "../../segment/blocks.ts";
import type { Column } from "../../segment/number-column.ts";
import type { Meter, Steps } from "../steps.ts";

interface Bucket {
  /** Where it starts on the wall clock. */
  readonly key: number;
  count: number;
  /** A document with two dates in one bucket counts once. */
  lastDoc: number;
}

/** Indexed dates from `start` up to but not including `end`. */
interface Stretch {
  readonly start: number;
  readonly end: number;
  readonly bucket: Bucket;
}

/**
 * Counts documents by period. A bucket holds exactly what a filter on its period matches: instants by the
 * zone's days, and bare days by the calendar. Asking a zone is slow, so each answer is remembered as a stretch.
 */
export class Histogram {
  readonly #buckets = new Map<number, Bucket>();
  /** Ascending. */
  readonly #instants: Stretch[] = [];
  readonly #days: Stretch[] = [];

  constructor(
    private readonly field: string,
    private readonly interval: Interval,
    private readonly zone: TimeZone,
  ) {}

  *add(column: Column<Float64Array>, docs: Int32Array, meter: Meter): Steps<void> {
    for (
      let match = this.#addKnown(column, docs, 0);
      match < docs.length;
      match = this.#addKnown(column, docs, match)
    ) {
      for (let at = column.starts[docs[match]]; at < column.starts[docs[match] + 1]; at++) {
        this.#learn(column.values[at]);
        if (meter.isDue()) yield;
      }
    }
  }

  /** Counts documents whose dates are of one kind, if one known stretch holds them all. Says whether one does. */
  addAlike(least: number, greatest: number, count: number): boolean {
    const stretch = this.#find(least);
    if (!stretch || greatest >= stretch.end) return false;
    stretch.bucket.count += count;
    return true;
  }

  /** Stops at the first match with a date in no known stretch, and returns its place. Adding it again is harmless. */
  #addKnown({ starts, values }: Column<Float64Array>, docs: Int32Array, from: number): number {
    let stretch: Stretch | undefined;
    let wasDay = false;
    for (let match = from; match < docs.length; match++) {
      const doc = docs[match];
      for (let at = starts[doc]; at < starts[doc + 1]; at++) {
        const date = values[at];
        const isDay = isCalendarDay(date);
        if (!stretch || isDay !== wasDay || date < stretch.start || date >= stretch.end) stretch = this.#find(date);
        if (!stretch) return match;
        wasDay = isDay;
        if (stretch.bucket.lastDoc !== doc) stretch.bucket.count++;
        stretch.bucket.lastDoc = doc;
      }
    }
    return docs.length;
  }

  /** Gives each period's count, and starts again for the next segment. */
  takeCounts(): Map<number, number> {
    const counts = new Map<number, number>();
    for (const bucket of this.#buckets.values()) {
      counts.set(bucket.key, bucket.count);
      bucket.count = 0;
      bucket.lastDoc = -1;
    }
    return counts;
  }

  #find(date: number): Stretch | undefined {
    const known = isCalendarDay(date) ? this.#days : this.#instants;
    const stretch: Stretch | undefined = known[firstWhere(known.length, (index) => known[index].end > date)];
    return stretch && stretch.start <= date ? stretch : undefined;
  }

  #learn(date: number): void {
    if (this.#find(date)) return;
    const [known, stretch] = isCalendarDay(date)
      ? [this.#days, this.#aroundDay(date)]
      : [this.#instants, this.#aroundInstant(date)];
    const place = firstWhere(known.length, (index) => known[index].end > date);
    known.splice(place, 0, stretch);
  }

  #aroundDay(date: number): Stretch {
    const isHourly = this.interval === "hour";
    const { start, end } = periodAround(date, isHourly ? "day" : this.interval);
    const key = isHourly ? periodAround(this.zone.startOfDay(start), "hour").start : start;
    return { start, end, bucket: this.#bucket(key) };
  }

  #aroundInstant(instant: number): Stretch {
    const { interval, zone } = this;
    if (interval === "hour") {
      const { start, end } = periodAround(instant, interval);
      return { start, end, bucket: this.#bucket(start) };
    }
    let period = periodAround(zone.wallClockAt(instant), interval);
    // Where clocks go back across midnight, a day has begun although they show the one before.
    if (instant >= zone.startOfDay(period.end)) period = periodAround(period.end, interval);
    return {
      start: zone.startOfDay(period.start),
      end: zone.startOfDay(period.end),
      bucket: this.#bucket(period.start),
    };
  }

  #bucket(key: number): Bucket {
    const bucket = this.#buckets.get(key) ?? { key, count: 0, lastDoc: -1 };
    checkBucketCount(this.#buckets.set(key, bucket).size, this.field);
    return bucket;
  }
}
