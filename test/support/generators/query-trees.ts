/** Random structured queries over `FULL_STORIES`. */
import * as fc from "fast-check";
import type { QueryTree } from "../../../core/api.ts";
import { boost, given, match, often, sometimes } from "./choices.ts";
import { AUTHORS, PERIODS, PLACES, PRICES, sentence, zipfian } from "./stories.ts";

function valueNode(name: string, values: (string | number | boolean)[]): fc.Arbitrary<QueryTree> {
  const [field, value] = [fc.constant(name), fc.constantFrom(...values)];
  return fc.oneof(
    given({ field, equals: value }),
    given({ field, in: fc.array(value, { maxLength: 4 }) }),
    given({ field, gte: value, lt: sometimes(2, value) }),
    given({ field, gt: sometimes(2, value), lte: value }),
    given({ field, exists: fc.boolean() }),
  );
}

const anyValueNode = fc.oneof(
  valueNode("places", PLACES),
  valueNode("author", AUTHORS),
  valueNode("price", PRICES),
  valueNode("date", PERIODS),
  valueNode("urgent", [true, false]),
);

function textNode(words: string[], isFilter: boolean): fc.Arbitrary<QueryTree> {
  const word = zipfian(words);
  const token = word.filter((text) => !/[-.]/.test(text));
  const named = fc.constantFrom("title", "body", "summary");
  const common = { field: isFilter ? named : sometimes(3, named), boost };
  return fc.oneof(
    often(5, given({ ...common, text: sentence(word, 0, 4), match: sometimes(3, match) })),
    often(2, given({ ...common, phrase: sentence(word, 1, 3), slop: sometimes(2, fc.nat(3)) })),
    given({ ...common, prefix: token.map((text) => [...text].slice(0, 3).join("")) }),
    given({ ...common, wildcard: token.map((text) => `?${[...text].slice(1, 4).join("")}*`) }),
    given({ ...common, fuzzy: token, distance: sometimes(2, fc.nat(2)) }),
  );
}

export function queryTrees(words: string[], isFilter: boolean, depth = 2): fc.Arbitrary<QueryTree> {
  const leaf = fc.oneof(often(isFilter ? 1 : 6, textNode(words, isFilter)), often(2, anyValueNode));
  if (depth === 0) return leaf;
  const inner = queryTrees(words, isFilter, depth - 1);
  const some = (maxLength: number) => fc.array(inner, { maxLength });
  const clauses = { must: sometimes(2, some(2)), should: some(4), mustNot: sometimes(3, some(1)) };
  return fc.oneof(
    often(8 / depth, leaf),
    given({ and: some(2), boost }),
    given({ or: some(3), boost }),
    given({ not: inner }),
    often(3, given({ ...clauses, match: sometimes(3, match), boost })),
  );
}
