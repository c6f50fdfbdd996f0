/** Sort and collapse. */
import type { Corpus } from "./matcher.ts";
import type { Search } from "./query-tree.ts";
import { byCodePoint } from "./text.ts";
import { byKey, keyOf, valuesOf } from "./values.ts";

export interface Match {
  id: string;
  score: number;
  document: object;
  place: number;
  fusion?: object[];
}

export function ordered(matches: Match[], { sort, collapse }: Search, { schema }: Corpus): Match[] {
  const keysOf = (match: Match, field: string) =>
    field === "_score" ? [match.score] : valuesOf(match.document, field).map((it) => keyOf(it, schema[field].type));
  const order = (sort?.length ? sort : [{ field: "_score", order: undefined }]).map(({ field, order }) => ({
    field,
    sign: (order ?? (field === "_score" ? "desc" : "asc")) === "asc" ? 1 : -1,
  }));
  const keyed = matches.map((match) => ({
    match,
    keys: order.map(({ field, sign }) => keysOf(match, field).sort((left, right) => sign * byKey(left, right))[0]),
  }));
  keyed.sort((left, right) => {
    for (const [at, { sign }] of order.entries()) {
      const [own, other] = [left.keys[at], right.keys[at]];
      if (own !== other) return own === undefined ? 1 : other === undefined ? -1 : sign * byKey(own, other);
    }
    return byId(left.match.id, right.match.id);
  });
  const shown = new Set();
  return keyed.flatMap(({ match }) => {
    const [group] = collapse === undefined ? [] : keysOf(match, collapse);
    if (group !== undefined && shown.has(group)) return [];
    shown.add(group);
    return match;
  });
}

const INTEGER = /^(0|[1-9][0-9]*)$/;

function byId(left: string, right: string): number {
  const [leftIsInteger, rightIsInteger] = [INTEGER.test(left), INTEGER.test(right)];
  if (leftIsInteger && rightIsInteger) return left.length - right.length || (left < right ? -1 : 1);
  return Number(rightIsInteger) - Number(leftIsInteger) || byCodePoint(left, right);
}
