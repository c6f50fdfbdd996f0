/** Queries on whole values: keywords, numbers, booleans and dates. None of them scores. */
import { periodAround } from "../../core/calendar.ts";
import { parseDateBound } from "../../core/dates.ts";
import { invalid, quote } from "../../core/errors.ts";
import { EXPECTED_VALUE, numericValue } from "../../core/field-values.ts";
import { LIMITS } from "../../core/limits.ts";
import { anyOf, type Members, NONE, type Query } from "../../core/query.ts";
import { type Field, isNumeric } from "../../core/schema.ts";
import type { TimeZone } from "../../core/time-zone.ts";
import type { AtomContent, Bound } from "./syntax.ts";

type ValueAtom = Exclude<AtomContent, { kind: "exists" }>;

export function valueQuery(field: Field, atom: ValueAtom, zone: TimeZone): Query {
  if (field.space)
    throw invalid(`${quote(field.name)} is a vector field, so a query can only ask whether it has a value`);
  if (!isNumeric(field)) return keywordQuery(field.name, atom);
  if (atom.kind === "range") return rangeQuery(field, atom.lower, atom.upper, zone);
  if (atom.kind === "values") {
    if (atom.values.length > LIMITS.queryTerms) {
      throw invalid(`more than the limit of ${LIMITS.queryTerms} values for a ${field.type} field`);
    }
    return anyOf(atom.values.map((text) => valueQuery(field, { kind: "word", text }, zone)));
  }
  if (atom.kind === "wildcard" || atom.kind === "fuzzy") {
    throw invalid(`${quote(field.name)} is a ${field.type} field, which takes no ${atom.kind} search`);
  }
  const only = { value: atom.text, isIncluded: true };
  return rangeQuery(field, only, only, zone);
}

function keywordQuery(field: string, atom: ValueAtom): Query {
  const set = (members: Members): Query => ({ kind: "set", field, index: "values", members, boost: 1 });
  if (atom.kind === "wildcard") return set({ rule: "wildcard", pattern: atom.pattern });
  if (atom.kind === "fuzzy") return set({ rule: "fuzzy", pattern: atom.text, distance: atom.distance });
  const equals = (term: string): Query => ({ kind: "term", field, index: "values", term, boost: 1 });
  if (atom.kind === "values") {
    return atom.values.length === 1 ? equals(atom.values[0]) : set({ rule: "list", terms: atom.values, phrases: [] });
  }
  if (atom.kind !== "range") return equals(atom.text);
  const { lower, upper } = atom;
  // No string lies between a string and that string followed by NUL.
  const from = lower ? lower.value + (lower.isIncluded ? "" : "\0") : "";
  const to = upper ? upper.value + (upper.isIncluded ? "\0" : "") : "";
  return upper && to === "" ? NONE : set({ rule: "between", from, to });
}

/** A point as an instant, and as the wall clock that bare days are compared with. */
interface Point {
  readonly value: number;
  readonly wallClock: number;
}

/** What a bound stands for: everything from `start` up to but not including `end`. */
interface Span {
  readonly start: Point;
  readonly end: Point;
}

export function rangeQuery(field: Field, lower: Bound | undefined, upper: Bound | undefined, zone: TimeZone): Query {
  const from = lower ? spanOf(field, lower.value, zone)[lower.isIncluded ? "start" : "end"] : point(-Infinity);
  const to = upper ? spanOf(field, upper.value, zone)[upper.isIncluded ? "end" : "start"] : point(Infinity);
  const [min, max] = [from.value, neighbour(to.value, -1)];
  return { kind: "range", field: field.name, min, max, dayMin: from.wallClock, dayMax: neighbour(to.wallClock, -1) };
}

function spanOf(field: Field, text: string, zone: TimeZone): Span {
  const date = field.type === "date" ? parseDateBound(text) : undefined;
  if (date?.precision === "time") {
    const wallClock = zone.wallClockAt(date.ms);
    return { start: { value: date.ms, wallClock }, end: { value: date.ms + 1, wallClock: wallClock + 1 } };
  }
  if (date) {
    const { start, end } = periodAround(date.ms, date.precision);
    return {
      start: { value: zone.startOfDay(start), wallClock: start },
      end: { value: zone.startOfDay(end), wallClock: end },
    };
  }
  const value = numericValue(field.type, text);
  if (value === undefined)
    throw invalid(`${quote(field.name)} expects ${EXPECTED_VALUE[field.type]}, not ${quote(text)}`);
  return { start: point(value), end: point(neighbour(value, 1)) };
}

function point(value: number): Point {
  return { value, wallClock: value };
}

const double = new Float64Array(1);
const doubleBits = new BigInt64Array(double.buffer);

/** The next double above or below. */
export function neighbour(value: number, direction: 1 | -1): number {
  if (value === 0) return direction * Number.MIN_VALUE;
  double[0] = value;
  doubleBits[0] += Math.sign(value) === direction ? 1n : -1n;
  return double[0] + 0;
}
