/** Each kind of facet, counted over one segment's matches. A document counts once for each of its values. */
import { NO_SCORING } from "../../../core/bm25.ts";
import { isCalendarDay } from "../../../core/dates.ts";
import type { Members, Query } from "../../../core/query.ts";
import type { FacetSource } from "../../../core/reads.ts";
import { toSortableText } from "../../../core/sortable-text.ts";
import { timeZoneNamed } from "../../../core/time-zone.ts";
import { BLOCK_DOCS, BLOCK_WORDS, blockCountOf, countBits, hasBit, listBits, lowestBit } from "../../segment/blocks.ts";
import type { Column } from "../../segment/number-column.ts";
import { PostingsSweep } from "../../segment/postings-sweep.ts";
import type { SegmentField } from "../../segment/segment.ts";
import type { SegmentView } from "../../store/snapshot.ts";
import { QueryBinder } from "../bind-query.ts";
import { BooleanMatcher } from "../boolean-matcher.ts";
import { derive } from "../derive.ts";
import { BitsetMatcher } from "../filter-matchers.ts";
import { MatchSet } from "../match-set.ts";
import type { Meter, Steps } from "../steps.ts";
import { membersOf } from "../term-sets.ts";
import { columnOf } from "../value-column.ts";
import { CountTable } from "./count-table.ts";
import { Histogram } from "./histogram.ts";
import { numberOrdinalsOf } from "./number-ordinals.ts";

/** A segment's live matches. */
export interface Matches {
  readonly view: SegmentView;
  readonly bits: Int32Array;
  readonly count: number;
  readonly meter: Meter;
}

export type Counter = (matches: Matches) => Steps<CountTable>;

export function counterOf(source: FacetSource): Counter {
  switch (source.kind) {
    case "values":
      return (matches) => {
        const field = matches.view.segment.field(source.field);
        return field.metadata.numbers ? countNumbers(matches, field) : countKeywords(matches, field);
      };
    case "queries":
      return (matches) => countQueries(matches, source.queries);
    case "periods": {
      const histogram = new Histogram(source.field, source.interval, timeZoneNamed(source.timeZone));
      return (matches) => countPeriods(matches, matches.view.segment.field(source.field), histogram);
    }
    case "words":
      return function* (matches) {
        const tables: CountTable[] = [];
        for (const name of source.fields) {
          tables.push(yield* countWords(matches, matches.view.segment.field(name), source.members));
        }
        return yield* CountTable.sum(tables, matches.meter);
      };
  }
}

function* countKeywords(matches: Matches, field: SegmentField): Steps<CountTable> {
  const { terms, counts: allDocuments } = field.index("values");
  const valueAt = (ordinal: number) => terms.at(ordinal);
  const { docCount } = field.input;
  if (matches.count === docCount) return new CountTable(allDocuments, valueAt);
  const column = (yield* columnOf(field, matches.meter)) as Column<Int32Array>;
  // Where most documents match, it is quicker to take the others away from the dictionary's counts.
  const isMost = matches.count * 2 > docCount;
  const counts = isMost ? allDocuments.slice() : new Int32Array(terms.count);
  yield* countOrdinals(matches, field, column, counts, isMost ? "subtract others" : "add matches");
  return new CountTable(counts, valueAt);
}

function* countNumbers(matches: Matches, field: SegmentField): Steps<CountTable> {
  const column = yield* numberOrdinalsOf(field, matches.meter);
  const { distinct } = column;
  const counts = new Int32Array(distinct.length);
  yield* countOrdinals(matches, field, column, counts, "add matches");
  return new CountTable(counts, (ordinal) => toSortableText(distinct[ordinal]));
}

function* countOrdinals(
  { bits, meter }: Matches,
  { input: { docCount }, metadata }: SegmentField,
  { starts, values }: Column<Int32Array>,
  counts: Int32Array,
  way: "add matches" | "subtract others",
): Steps<void> {
  const isOneEach = metadata.presentCount === docCount && values.length === docCount;
  const change = way === "add matches" ? 1 : -1;
  for (let from = 0; from < docCount; from += BLOCK_DOCS) {
    countBlock(
      bits,
      from,
      Math.min(docCount, from + BLOCK_DOCS),
      isOneEach ? undefined : starts,
      values,
      counts,
      change,
    );
    if (meter.isDue(4)) yield;
  }
}

/** A `change` of -1 applies to the documents that do not match. Without `starts`, each document has one value. */
function countBlock(
  bits: Int32Array,
  from: number,
  to: number,
  starts: Int32Array | undefined,
  values: Int32Array,
  counts: Int32Array,
  change: 1 | -1,
): void {
  for (let first = from; first < to; first += 32) {
    const inSegment = to - first >= 32 ? -1 : ~(-1 << to);
    for (let rest = (bits[first >> 5] ^ (change >> 1)) & inSegment; rest !== 0; rest &= rest - 1) {
      const doc = first + lowestBit(rest);
      if (starts === undefined) counts[values[doc]] += change;
      else for (let at = starts[doc]; at < starts[doc + 1]; at++) counts[values[at]] += change;
    }
  }
}

function* countPeriods({ bits, meter }: Matches, field: SegmentField, histogram: Histogram): Steps<CountTable> {
  const { numbers } = field;
  const isUniform = yield* uniformBlocksOf(field, meter);
  const docs = new Int32Array(BLOCK_DOCS);
  for (let block = 0; block < isUniform.length; block++) {
    const count = countBits(bits, block * BLOCK_WORDS, (block + 1) * BLOCK_WORDS);
    if (count === 0) continue;
    if (!isUniform[block] || !histogram.addAlike(numbers.leastIn(block), numbers.greatestIn(block), count)) {
      listBits(bits, docs, block * BLOCK_WORDS, (block + 1) * BLOCK_WORDS);
      yield* histogram.add(numbers.load(), docs.subarray(0, count), meter);
    }
    if (meter.isDue(2)) yield;
  }
  const counts = histogram.takeCounts();
  const starts = Float64Array.from(counts.keys()).sort();
  const sorted = starts.map((start) => counts.get(start) as number);
  return new CountTable(sorted, (index) => toSortableText(starts[index]));
}

/** 1 for each block whose documents all have dates, and either only bare days or only instants. */
function* uniformBlocksOf(field: SegmentField, meter: Meter): Steps<Uint8Array> {
  const { docCount } = field.input;
  const { isUniform } = yield* derive(field.input, `${field.cacheKey} uniform blocks`, meter, function* () {
    const { starts, values } = field.numbers.load();
    const isUniform = new Uint8Array(blockCountOf(docCount));
    for (let block = 0; block < isUniform.length; block++) {
      const dates = values.subarray(starts[block * BLOCK_DOCS], starts[Math.min(docCount, (block + 1) * BLOCK_DOCS)]);
      const isOneKind = dates.every((date) => isCalendarDay(date) === isCalendarDay(dates[0]));
      isUniform[block] = Number(isOneKind && field.numbers.isCompleteIn(block));
      if (meter.isDue(4)) yield;
    }
    return { isUniform, byteSize: isUniform.byteLength };
  });
  return isUniform;
}

function* countQueries({ view, bits, count, meter }: Matches, queries: readonly Query[]): Steps<CountTable> {
  const counts = queries.map(() => 0);
  for (const [at, query] of queries.entries()) {
    const bound = yield* new QueryBinder(query, NO_SCORING, meter).bind(view.segment);
    if (!bound) continue;
    const both = [new BitsetMatcher(bits, 0), bound].map((matcher) => ({ occur: "filter" as const, matcher }));
    const matches = yield* MatchSet.of({ view, matcher: new BooleanMatcher(both, 0, count), meter, effort: 4 });
    counts[at] = matches.count;
    matches.giveBack();
  }
  return new CountTable(counts, toSortableText);
}

function* countWords({ bits, count, meter }: Matches, field: SegmentField, members: Members): Steps<CountTable> {
  const index = field.index(field.metadata.words ? "words" : "terms");
  const ordinals = yield* membersOf(index, members, meter);
  const valueAt = (at: number) => index.terms.at(ordinals[at]);
  if (count === field.input.docCount)
    return new CountTable(
      ordinals.map((ordinal) => index.counts[ordinal]),
      valueAt,
    );
  const counts = new Int32Array(ordinals.length);
  const sweep = PostingsSweep.over(index, ordinals);
  for (const [at, ordinal] of ordinals.entries()) {
    const length = sweep.read(ordinal);
    for (let posting = 0; posting < length; posting++) if (hasBit(bits, sweep.docs[posting])) counts[at]++;
    meter.work.postings += length;
    if (meter.isDue(1 + (length >> 6))) yield;
  }
  return new CountTable(counts, valueAt);
}
