import type { concord } from "#wire";
import type {
  AnalyzeResponse,
  Explanation,
  FacetBucket,
  FieldValue,
  FusedPart,
  Hit,
  ScorePart,
  SearchRequest,
  SearchResponse,
  SuggestResponse,
} from "../../core/api.ts";
import { mapValues, plain } from "./plain.ts";

type WireValue = concord.v1.Value.$Properties;

export function searchResponseToWire(response: SearchResponse<string>): concord.v1.SearchResponse.$Properties {
  const { hits, facets } = response;
  return {
    ...response,
    hits: hits[0]?.highlights ? hits.map(hitToWire) : (hits as Omit<Hit<string>, "highlights">[]),
    facets: facets && mapValues(facets, (buckets) => ({ buckets: buckets.map(bucketToWire) })),
  };
}

/** The request says which of the lists that arrive empty were asked for. */
export function searchResponseFromWire(
  message: concord.v1.SearchResponse,
  request: SearchRequest,
): SearchResponse<string> {
  const response: SearchResponse<string> = { hits: message.hits.map((hit) => hitFromWire(hit, request)) };
  if (message.total !== null) response.total = Number(message.total);
  if (request.facets) response.facets = mapValues(message.facets, ({ buckets }) => buckets.map(bucketFromWire));
  if (message.nextCursor !== null) response.nextCursor = message.nextCursor;
  if (request.like) response.likeWords = message.likeWords;
  if (message.explain) response.explain = plain(message.explain) as Explanation;
  if (request.allowPartial) response.missingPartitions = message.missingPartitions;
  return response;
}

function hitToWire({ highlights = {}, ...hit }: Hit<string>): concord.v1.Hit.$Properties {
  return {
    ...hit,
    highlights: mapValues(highlights, (passages) => ({
      passages: passages.map(({ text, matches }) => ({
        text,
        matches: matches.map(([start, end]) => ({ start, end })),
      })),
    })),
  };
}

function hitFromWire(message: concord.v1.Hit, request: SearchRequest): Hit<string> {
  const hit: Hit<string> = { id: message.id, score: message.score };
  if (message.document !== null) hit.document = message.document;
  if (request.highlight) {
    hit.highlights = mapValues(message.highlights, ({ passages }) =>
      passages.map(({ text, matches }) => ({ text, matches: matches.map(({ start, end }) => [start ?? 0, end ?? 0]) })),
    );
  }
  if (request.explain) hit.explanation = message.explanation.map((part) => plain(part) as ScorePart);
  if (message.fusion.length > 0) hit.fusion = message.fusion.map((part) => plain(part) as FusedPart);
  return hit;
}

function bucketToWire({ value, count, from, to }: FacetBucket): concord.v1.FacetBucket.$Properties {
  return { value: valueToWire(value), count, from: valueToWire(from), to: valueToWire(to) };
}

function bucketFromWire({ value, count, from, to }: concord.v1.FacetBucket): FacetBucket {
  return {
    value: valueFromWire(value ?? {}),
    count: Number(count),
    ...(from && { from: valueFromWire(from) }),
    ...(to && { to: valueFromWire(to) }),
  };
}

function valueToWire(value: FieldValue | undefined): WireValue | undefined {
  if (typeof value === "string") return { text: value };
  if (typeof value === "number") return { number: value };
  return value === undefined ? undefined : { boolean: value };
}

function valueFromWire({ text, number, boolean }: WireValue): FieldValue {
  return text ?? number ?? boolean ?? "";
}

export function suggestResponseFromWire(message: concord.v1.SuggestResponse): SuggestResponse {
  return plain(message) as SuggestResponse;
}

export function analyzeResponseFromWire(message: concord.v1.AnalyzeResponse): AnalyzeResponse {
  return plain(message) as AnalyzeResponse;
}
