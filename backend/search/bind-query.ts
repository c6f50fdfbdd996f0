import type { Scoring } from "../../core/bm25.ts";
import {
  addsToScore,
  type BooleanQuery,
  type ExistsQuery,
  type IdsQuery,
  type Leaf,
  type Query,
  type RangeQuery,
  scoringLeaves,
} from "../../core/query.ts";
import { matchesAll, matchesNone } from "../../core/summary.ts";
import { newBitset, setBit } from "../segment/blocks.ts";
import type { PostingList } from "../segment/posting-list.ts";
import type { Segment } from "../segment/segment.ts";
import { BooleanMatcher, type MatcherClause } from "./boolean-matcher.ts";
import { AllMatcher, BitsetMatcher, RangeMatcher } from "./filter-matchers.ts";
import { ListMatcher } from "./list-matcher.ts";
import type { LeafScoring, Matcher } from "./matcher.ts";
import { PhraseMatcher } from "./phrase-matcher.ts";
import type { Meter, Steps } from "./steps.ts";
import { postingsOfSet } from "./term-sets.ts";

/** Turns one query into a matcher for each segment, loading the postings that it needs there. */
export class QueryBinder {
  /** Each scoring leaf's place in `scoring`. */
  readonly #places = new Map<Leaf, number>();
  /** The matchers' number of nodes, as a measure of the effort that a block takes. */
  effort = 0;
  #clauses: Map<Query, Matcher> | undefined;

  constructor(
    private readonly query: Query,
    private readonly scoring: Scoring,
    private readonly meter: Meter,
    private readonly usesMetadata = true,
  ) {
    for (const [place, leaf] of scoringLeaves(query).entries()) this.#places.set(leaf, place);
  }

  /** Returns nothing when the segment can have no match. `clauses` receives the matcher of each clause that has one. */
  bind(segment: Segment, clauses?: Map<Query, Matcher>): Steps<Matcher | undefined> {
    this.effort = 0;
    this.#clauses = clauses;
    return this.#bind(segment, this.query, this.scoring.weights.length > 0);
  }

  placeOf(leaf: Leaf): number {
    return this.#places.get(leaf) as number;
  }

  *#bind(segment: Segment, query: Query, isScored: boolean): Steps<Matcher | undefined> {
    this.effort++;
    if (this.meter.isDue(4)) yield;
    switch (query.kind) {
      case "none":
        return undefined;
      case "all":
        return new AllMatcher(segment.docCount);
      case "boolean":
        return yield* this.#bindBoolean(segment, query, isScored);
      case "range":
      case "exists":
        return this.#bindByValue(segment, query);
      case "ids":
        return yield* bindIds(segment, query, this.meter);
      case "phrase": {
        const index = segment.field(query.field).index("terms");
        const scoring = this.#scoringOf(segment, query, isScored);
        this.effort += query.terms.length;
        return yield* PhraseMatcher.bind(query, query.slop, index, scoring, this.meter);
      }
      case "set":
        return this.#bindList(segment, query, yield* postingsOfSet(segment, query, this.meter), isScored);
      case "term": {
        const index = segment.field(query.field).index(query.index);
        const ordinal = index.terms.indexOf(query.term);
        return ordinal < 0 ? undefined : this.#bindList(segment, query, index.postings(ordinal), isScored);
      }
    }
  }

  *#bindBoolean(segment: Segment, query: BooleanQuery, isScored: boolean): Steps<Matcher | undefined> {
    const matchers: (Matcher | undefined)[] = new Array(query.clauses.length);
    // Filters go first: one that metadata rules out saves loading any postings of the segment.
    for (const filtersFirst of [true, false]) {
      for (let at = 0; at < matchers.length; at++) {
        const { occur, query: inner } = query.clauses[at];
        if ((occur === "filter") !== filtersFirst) continue;
        const matcher = yield* this.#bind(segment, inner, isScored && addsToScore(occur));
        if (matcher) this.#clauses?.set(inner, matcher);
        else if (occur === "filter" || occur === "must") return undefined;
        matchers[at] = matcher;
      }
    }
    const clauses: MatcherClause[] = [];
    let shouldCount = 0;
    for (const [at, { occur }] of query.clauses.entries()) {
      const matcher = matchers[at];
      if (!matcher || (occur === "filter" && matcher instanceof AllMatcher)) continue;
      clauses.push({ occur, matcher });
      if (occur === "should") shouldCount++;
    }
    if (shouldCount < query.minShould) return undefined;
    const [only] = clauses;
    const decidesAlone =
      clauses.length === 1 && (only.occur === "must" || only.occur === "filter" || query.minShould > 0);
    return decidesAlone ? only.matcher : new BooleanMatcher(clauses, query.minShould, segment.docCount);
  }

  #bindByValue(segment: Segment, query: RangeQuery | ExistsQuery): Matcher | undefined {
    const field = segment.field(query.field);
    if (this.usesMetadata) {
      const { summary } = field;
      if (matchesNone(query, summary)) return undefined;
      if (matchesAll(query, summary)) return new AllMatcher(segment.docCount);
    }
    return query.kind === "range"
      ? new RangeMatcher(query, field.numbers, this.usesMetadata, segment.docCount)
      : new BitsetMatcher(field.present, field.metadata.presentCount);
  }

  #bindList(segment: Segment, leaf: Leaf, list: PostingList, isScored: boolean): Matcher | undefined {
    if (list.length === 0) return undefined;
    return new ListMatcher(list, this.#scoringOf(segment, leaf, isScored), this.meter.work);
  }

  #scoringOf(segment: Segment, leaf: Leaf, isScored: boolean): LeafScoring | undefined {
    const place = isScored ? this.#places.get(leaf) : undefined;
    if (place === undefined) return undefined;
    const { k1, b, weights, averageLengths } = this.scoring;
    const { lengths } = segment.field(leaf.field);
    return { k1, b, weight: weights[place], averageLength: averageLengths[place], lengths };
  }
}

function* bindIds(segment: Segment, { ids }: IdsQuery, meter: Meter): Steps<Matcher | undefined> {
  const docs: number[] = [];
  for (const id of ids) {
    const doc = segment.find(id);
    if (doc >= 0) docs.push(doc);
    if (meter.isDue(1)) yield;
  }
  if (docs.length === 0) return undefined;
  const bits = newBitset(segment.docCount);
  for (const doc of docs) setBit(bits, doc);
  return new BitsetMatcher(bits, docs.length);
}
