import type { Members, SetQuery } from "../../core/query.ts";
import { compileWildcard } from "../../core/wildcard.ts";
import { lowerBound } from "../segment/blocks.ts";
import type { PostingList } from "../segment/posting-list.ts";
import { PostingsSweep } from "../segment/postings-sweep.ts";
import type { Segment } from "../segment/segment.ts";
import type { StringTable } from "../segment/string-table.ts";
import type { TermIndex } from "../segment/term-index.ts";
import { derive } from "./derive.ts";
import { FrequencySums } from "./frequency-sums.ts";
import { termsWithinDistance } from "./fuzzy-terms.ts";
import { PhraseMatcher } from "./phrase-matcher.ts";
import { termsSoundingLike } from "./sounding-terms.ts";
import type { Meter, Steps } from "./steps.ts";

const ENTRIES_PER_STEP = 4096;

/** A set's members as one list, whose frequencies are their sums. The statistics round leaves it in the cache. */
export function* postingsOfSet(segment: Segment, query: SetQuery, meter: Meter): Steps<PostingList> {
  const index = segment.field(query.field).index(query.index);
  const key = `${index.firstCacheKey}${JSON.stringify(query.members)}`;
  return yield* derive(segment, key, meter, () => union(index, query.members, meter));
}

/** The ordinals of a dictionary's entries that belong to a set, ascending. */
export function* membersOf(index: TermIndex, members: Members, meter: Meter): Steps<number[]> {
  const { terms } = index;
  switch (members.rule) {
    case "list":
      return [...new Set(members.terms.map((term) => terms.indexOf(term)))]
        .filter((ordinal) => ordinal >= 0)
        .sort((left, right) => left - right);
    case "between":
      return run(terms.lowerBound(members.from), members.to === "" ? terms.count : terms.lowerBound(members.to));
    case "fuzzy":
      return yield* termsWithinDistance(index, members.pattern, members.distance, meter);
    case "sounds":
      return yield* termsSoundingLike(index, members.pattern, meter);
    case "wildcard":
      return yield* termsLike(terms, members.pattern, meter);
  }
}

function run(first: number, end: number): number[] {
  const ordinals: number[] = [];
  for (let ordinal = first; ordinal < end; ordinal++) ordinals.push(ordinal);
  return ordinals;
}

function* termsLike(terms: StringTable, pattern: string, meter: Meter): Steps<number[]> {
  const { prefix, suffix, longestLiteral, fits } = compileWildcard(pattern);
  const first = terms.lowerBound(prefix);
  const end = terms.endOfPrefix(prefix, first);
  if (suffix === "") return run(first, end);
  const ordinals: number[] = [];
  if (suffix !== undefined) {
    for (let from = first; from < end; from += ENTRIES_PER_STEP) {
      addEnding(terms, from, Math.min(end, from + ENTRIES_PER_STEP), suffix, prefix.length + suffix.length, ordinals);
      if (meter.isDue()) yield;
    }
    return ordinals;
  }
  const text = terms.text.slice(0, terms.offsets[end]);
  for (let ordinal = first; ordinal < end; ordinal++) {
    // The dictionary is one string, so a native search leaps to the next entry that could fit.
    const found = text.indexOf(longestLiteral, terms.offsets[ordinal]);
    if (found < 0) break;
    if (found >= terms.offsets[ordinal + 1]) ordinal = lowerBound(terms.offsets, found + 1, ordinal, end) - 1;
    if (fits(terms.at(ordinal))) ordinals.push(ordinal);
    if (meter.isDue(1)) yield;
  }
  return ordinals;
}

function addEnding(
  { text, offsets }: StringTable,
  from: number,
  to: number,
  suffix: string,
  leastLength: number,
  ordinals: number[],
): void {
  const last = suffix.charCodeAt(suffix.length - 1);
  for (let ordinal = from; ordinal < to; ordinal++) {
    const end = offsets[ordinal + 1];
    if (text.charCodeAt(end - 1) !== last || end - offsets[ordinal] < leastLength) continue;
    let shared = 1;
    while (
      shared < suffix.length &&
      text.charCodeAt(end - 1 - shared) === suffix.charCodeAt(suffix.length - 1 - shared)
    )
      shared++;
    if (shared === suffix.length) ordinals.push(ordinal);
  }
}

function* union(index: TermIndex, members: Members, meter: Meter): Steps<PostingList> {
  const ordinals = yield* membersOf(index, members, meter);
  const sums = FrequencySums.borrow(index.input.docCount);
  const sweep = PostingsSweep.over(index, ordinals, sums.sweepMemory);
  for (const ordinal of ordinals) {
    const count = sweep.read(ordinal);
    sums.addPostings(sweep, count);
    meter.work.postings += count;
    if (meter.isDue(1 + (count >> 6))) yield;
  }
  for (const phrase of members.rule === "list" ? members.phrases : []) {
    const matcher = yield* PhraseMatcher.bind(phrase, 0, index, undefined, meter);
    if (!matcher) continue;
    for (const doc of matcher.candidates) {
      const frequency = matcher.frequency(doc);
      if (frequency > 0) sums.add(doc, frequency);
      if (meter.isDue(1)) yield;
    }
  }
  return sums.giveBackAsList(index.input.docCount);
}
