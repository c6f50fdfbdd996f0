import { z } from "zod";
import { INTERVALS } from "../calendar.ts";
import { LIMITS } from "../limits.ts";
import { fieldName, nameOf } from "../schema.ts";
import { textOrTree } from "./query-tree.ts";
import { count, fieldNames, fieldWeights, match, queryText, timeoutMs, weight } from "./values.ts";

const position = count.max(LIMITS.resultWindow, `offset + limit may be at most ${LIMITS.resultWindow}`);
const bound = z.union([queryText, z.number()], "expected a number or a date");

const facetRequest = z.strictObject({
  field: fieldName,
  name: nameOf("a facet").optional().describe("The facet's key in the answer. Default: the field's name."),
  limit: z.int().min(1).max(LIMITS.facetValues).optional().describe("How many values. Default 10."),
  ranges: z
    .array(z.strictObject({ from: bound.optional(), to: bound.optional(), name: nameOf("a range").optional() }))
    .min(1)
    .max(LIMITS.facetRanges)
    .optional()
    .describe("Counts ranges of a number or date field, each from `from` up to but not including `to`."),
  interval: z.enum(INTERVALS).optional().describe("Makes a histogram of a date field, in `timeZone`."),
});

const sortKey = z.strictObject({
  field: fieldName.describe("A keyword, number, date or boolean field, or `_score`."),
  order: z.enum(["asc", "desc"]).optional().describe("Default `asc`, and `desc` for `_score`."),
});

const id = z.union([z.string(), z.int()], "expected a string or an integer");

const like = z.strictObject({
  id: id.optional(),
  text: queryText.optional().describe("A text to resemble, in place of the document named by `id`."),
  words: z.int().min(1).max(LIMITS.likeWords).optional().describe("How many words to search for. Default 25."),
});

const FITS_FLOAT32 = "expected a finite number that fits float32";
const component = z.number(FITS_FLOAT32).refine((value) => Number.isFinite(Math.fround(value)), FITS_FLOAT32);

const vector = z.strictObject({
  field: fieldName,
  values: z.array(component).max(LIMITS.dimensions).optional().describe("Rounded to float32."),
  id: id.optional().describe("The document whose vector to use in place of `values`. It is left out of the hits."),
});

const fusion = z.strictObject({
  method: z.enum(["rank", "score"]).optional().describe("Reciprocal rank, the default, or relative score."),
  window: z.int().min(1).max(LIMITS.fusionWindow).optional().describe("The hits taken from each ranking. Default 100."),
  rankConstant: count.max(LIMITS.weight).optional().describe("For `rank`: added to each rank. Default 60."),
  weight: z.number().min(0).max(1).optional().describe("For `score`: the vector's share. Default 0.5."),
});

const passages = z.strictObject({
  count: z.int().min(1).max(LIMITS.passages).optional().describe("For each field. Default 1."),
  length: z.int().min(20).max(LIMITS.documentBytes).optional().describe("In UTF-16 units. Default 200."),
});

export const searchRequest = z
  .strictObject({
    query: textOrTree.describe("What a person typed, in the query syntax, which is never an error; or a query tree."),
    text: queryText.describe("Plain words with no syntax, in place of `query`."),
    like: like.describe("More like this, in place of `query`."),
    vector: vector.describe("Alone it ranks by similarity. With words, the two rankings are fused."),
    fusion: fusion.describe("How the words' ranking and the vector's become one."),
    match: match.describe("How many of the side-by-side words must match. Default `any`."),
    filter: textOrTree.describe("As `query`, but strict and unscored. Every clause must hold."),
    fields: fieldWeights.describe("Text fields and weights. Default: all, weight 1."),
    limit: position.describe("Default 10."),
    offset: position,
    cursor: z.string().max(LIMITS.requestBytes).describe("`start`, then each answer's `nextCursor`."),
    count: z.boolean().describe("Adds `total`, the exact number of matches."),
    facets: z.array(facetRequest).max(LIMITS.facets),
    sort: z.array(sortKey).max(LIMITS.sortKeys),
    collapse: fieldName.describe("A single-valued field: only the best hit for each value."),
    select: fieldNames.describe("Fields to return; `[]` for ids and scores."),
    highlight: fieldNames.describe("Text fields whose best passages each hit gains."),
    passages: passages.describe("The shape of highlights."),
    bm25: z.strictObject({ k1: weight.optional(), b: z.number().min(0).max(1).optional() }),
    timeZone: queryText.describe("The IANA zone of days, months and years. Default UTC."),
    timeoutMs,
    explain: z.boolean().describe("Adds the plan, each partition's work, and each score's parts."),
    disable: z.array(z.string().max(100)).max(100).describe("Planner strategies to turn off. No answer changes."),
    cache: z.boolean().describe("`false` bypasses the result cache."),
    allowPartial: z.boolean().describe("Answer from the partitions that are up."),
  })
  .partial();

export type SearchRequest = z.output<typeof searchRequest>;
export type FacetRequest = z.output<typeof facetRequest>;
export type LikeRequest = z.output<typeof like>;
