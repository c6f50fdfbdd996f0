import { invalid, quote } from "./errors.ts";

export const METRICS = ["cosine", "dot", "l2"] as const;
export type Metric = (typeof METRICS)[number];

export interface VectorSpace {
  readonly dimensions: number;
  readonly metric: Metric;
}

/** A document's or a request's vector, rounded to float32. `owner` is what holds it, for errors. */
export function checkVector(value: unknown, { dimensions, metric }: VectorSpace, owner: string): Float32Array {
  if (!Array.isArray(value)) throw invalid(`${owner} expects a list of ${dimensions} numbers, not ${quote(value)}`);
  if (value.length !== dimensions) throw invalid(`${owner} expects ${dimensions} dimensions, not ${value.length}`);
  const vector = new Float32Array(dimensions);
  let isZero = true;
  for (let at = 0; at < dimensions; at++) {
    const item = value[at];
    vector[at] = typeof item === "number" ? item : Number.NaN;
    if (!Number.isFinite(vector[at])) {
      const found = typeof item === "number" ? String(item) : quote(item);
      throw invalid(`${owner} expects finite numbers that fit float32, not ${found} at index ${at}`);
    }
    if (vector[at] !== 0) isZero = false;
  }
  if (isZero && metric === "cosine") throw invalid(`${owner} is a zero vector, which has no cosine`);
  return vector;
}

/**
 * Every similarity that a search returns comes from here, and higher is nearer. It uses only operations that
 * IEEE 754 rounds one way, in doubles and in the order of the dimensions. None can overflow or underflow on float32s.
 */
export function similarity(metric: Metric, query: Float32Array, vector: Float32Array): number {
  let sum = 0;
  if (metric === "l2") {
    for (let at = 0; at < query.length; at++) sum += (query[at] - vector[at]) * (query[at] - vector[at]);
    return 0 - Math.sqrt(sum);
  }
  let querySquares = 0;
  let vectorSquares = 0;
  for (let at = 0; at < query.length; at++) {
    sum += query[at] * vector[at];
    querySquares += query[at] * query[at];
    vectorSquares += vector[at] * vector[at];
  }
  return metric === "dot" ? sum : Math.max(-1, Math.min(1, sum / Math.sqrt(querySquares * vectorSquares)));
}
