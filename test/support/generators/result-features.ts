/** Random facets, sorts, groups and highlights over `FULL_STORIES`. */
import * as fc from "fast-check";
import type { FacetRequest } from "../../../core/api.ts";
import { given, often, sometimes } from "./choices.ts";
import { PERIODS, PRICES, TEXT_FIELDS } from "./stories.ts";

const valueField = fc.constantFrom("places", "author", "price", "urgent", "date", "updated", "source", "edition");

function rangesOf(field: string, bounds: (string | number)[]) {
  const bound = fc.option(fc.constantFrom(...bounds), { nil: undefined });
  const range = given({ from: bound, to: bound, name: sometimes(4, fc.constant("named")) });
  return given({ field: fc.constant(field), ranges: fc.array(range, { minLength: 1, maxLength: 3 }) });
}

export const facet: fc.Arbitrary<FacetRequest> = fc.oneof(
  often(4, given({ field: valueField, limit: sometimes(2, fc.integer({ min: 1, max: 12 })) })),
  rangesOf("price", PRICES),
  rangesOf("date", PERIODS),
  often(
    2,
    given({
      field: fc.constantFrom("date", "updated"),
      interval: fc.constantFrom(...(["hour", "day", "week", "month", "quarter", "year"] as const)),
    }),
  ),
);

const sortKey = given({
  field: fc.oneof(often(3, valueField), fc.constant("_score")),
  order: fc.constantFrom(...(["asc", "desc", undefined] as const)),
});

export const resultFeatures = given({
  facets: sometimes(
    4,
    fc
      .array(facet, { maxLength: 3 })
      .map((all) => all.map((it, at) => (at === 0 ? it : { ...it, name: `facet${at}` }))),
  ),
  sort: sometimes(3, fc.array(sortKey, { maxLength: 3 })),
  collapse: sometimes(5, fc.constantFrom("source", "edition")),
  highlight: sometimes(4, fc.shuffledSubarray(TEXT_FIELDS)),
  passages: sometimes(2, given({ count: fc.constantFrom(1, 2, 100), length: fc.constantFrom(20, 35, undefined) })),
  explain: sometimes(6, fc.constant(true)),
});
