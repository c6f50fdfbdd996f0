/**
 * The commonest values of all partitions together, exactly, in memory that does not grow with their number.
 *
 * Each partition first sends its own commonest, and those are counted everywhere. That settles it unless a value
 * that nobody sent could still win. Such a value has at least an even share of the winning count on some
 * partition, so the partitions then list all that do, a page at a time and in order of value.
 */
import type { ValueCounts } from "../../core/reads.ts";
import { compareText } from "../../core/text-order.ts";
import type { PinnedPartitions } from "../pinned-partitions.ts";

/** The values that all partitions together list in one round. */
const VALUES_PER_ROUND = 30_000;
const SMALLEST_PAGE = 256;

export interface ValueCount {
  readonly value: string;
  readonly count: number;
}

/** A facet whose counts the leases hold, and the first page from each partition that has it. */
export interface CountedFacet {
  readonly pinned: PinnedPartitions;
  readonly facet: number;
  readonly partitions: readonly number[];
  readonly pages: readonly ValueCounts[];
}

/** How many values to ask each partition for at first. A margin usually saves the later rounds. */
export function firstPageSize(limit: number): number {
  return Math.ceil(limit * 1.5) + 40;
}

export async function topValues(counted: CountedFacet, limit: number): Promise<ValueCount[]> {
  const { pinned, facet, partitions } = counted;
  let best = await mergeRound(counted, counted.pages, [], limit);
  const needed = () => (best.length < limit ? 1 : best[limit - 1].count);
  // Alone, a partition's own order is the final one, ties included.
  if (partitions.length === 1 || counted.pages.reduce((sum, { rest }) => sum + rest, 0) < needed()) return best;

  const take = Math.max(SMALLEST_PAGE, Math.ceil(VALUES_PER_ROUND / partitions.length));
  for (let after: string | undefined = ""; after !== undefined;) {
    // From here on, values sort after every winner that was listed before, and so lose a tie with the last.
    const winsTies: boolean = best.length < limit || compareText(best[limit - 1].value, after) > 0;
    const request = { facet, after, take, least: Math.ceil((needed() + (winsTies ? 0 : 1)) / partitions.length) };
    const pages: ValueCounts[] = await pinned.round(
      partitions.map((partition) => pinned.read(partition, "listValues", request)),
    );
    // Past the end of the shortest full page, some partition has yet to speak.
    const [end] = pages.flatMap(({ values }) => values[take - 1] ?? []).sort(compareText);
    best = await mergeRound(counted, end === undefined ? pages : pages.map((page) => upTo(page, end)), best, limit);
    after = end;
  }
  return best;
}

function upTo({ values, counts, rest }: ValueCounts, end: string): ValueCounts {
  const length = values.findLastIndex((value) => compareText(value, end) <= 0) + 1;
  return { values: values.slice(0, length), counts, rest };
}

/** Adds one round's values to the best so far, with exact counts for all that could win. */
async function mergeRound(
  { pinned, facet, partitions }: CountedFacet,
  pages: readonly ValueCounts[],
  best: readonly ValueCount[],
  limit: number,
): Promise<ValueCount[]> {
  const tallies = tally(pages);
  for (const { value } of best) tallies.delete(value);
  const last = best[limit - 1];
  const hopeful = [...tallies.values()].filter(
    ({ value, count, unknown }) => !last || byCountThenValue({ value, count: count + unknown }, last) < 0,
  );
  const floor = [...best, ...hopeful].sort(byCountThenValue)[limit - 1]?.count ?? 0;
  const contenders = hopeful.filter(({ count, unknown }) => count + unknown >= floor);
  const unsure = contenders.filter(({ unknown }) => unknown > 0);
  if (unsure.length > 0) {
    const request = { facet, values: unsure.map(({ value }) => value) };
    const replies = await pinned.round(partitions.map((partition) => pinned.read(partition, "countValues", request)));
    for (const [at, entry] of unsure.entries()) entry.count = replies.reduce((sum, { counts }) => sum + counts[at], 0);
  }
  return [...best, ...contenders].sort(byCountThenValue).slice(0, limit);
}

interface Tally {
  readonly value: string;
  count: number;
  /** The most that the partitions that did not list it could add. */
  unknown: number;
}

export function tally(pages: readonly ValueCounts[]): Map<string, Tally> {
  const allRests = pages.reduce((sum, { rest }) => sum + rest, 0);
  const tallies = new Map<string, Tally>();
  for (const { values, counts, rest } of pages) {
    for (const [at, value] of values.entries()) {
      const entry = tallies.get(value);
      if (entry) {
        entry.count += counts[at];
        entry.unknown -= rest;
      } else tallies.set(value, { value, count: counts[at], unknown: allRests - rest });
    }
  }
  return tallies;
}

function byCountThenValue(left: ValueCount, right: ValueCount): number {
  return right.count - left.count || compareText(left.value, right.value);
}
