/**
 * A vector as small integers times a scale, and the bounds on a similarity that follow from it.
 *
 * Under cosine, take every vector at length 1. Embeddings often share a few large components, which would use up the
 * codes' range, so what is coded is the difference from a centre m: x = m + x' + r, where x' is a scale times the
 * codes. The query is coded too, as q = q' + e. The kernel gives q'·x' exactly, and by Cauchy-Schwarz
 *
 *     |q·x - q·m - q'·x'| = |e·x' + q·r| <= |e| |x'| + |q| |r|.
 *
 * For l2, let q stand for the query minus m. Then |q - x'|² = |q|² + |x'|² - 2 q'·x' - 2 e·x', whose last term is at
 * most 2 |e| |x'| in size, and by the triangle inequality the true distance is within |r| of |q - x'|.
 *
 * Doubles round, here and in `similarity`. Coming from float32s, nothing overflows or underflows. A sum of 2^14 terms
 * is then off by at most 2^-39 of the sum of their sizes, so all roundings together move |r| by under
 * 2^-35 (|x| + |m|), a dot product by under |q| times that, and a squared distance by under 2^-35 (|q|² + |x'|²).
 * SLACK widens each of these by 32 times as much.
 */
import type { Metric } from "../../core/vectors.ts";

const SLACK = 2 ** -30;
const GREATEST_CODE = 127;
const GREATEST_QUERY_CODE = 2 ** 15 - 1;
const GREATEST_SUM = 2 ** 31 - 1;
const CENTRE_SAMPLES = 31;

/** A row is a vector's int8 codes, padded to whole doubles, and then these doubles. */
const SCALE = 0;
const CODED_LENGTH = 1;
const ERROR = 2;
const FACTORS = 3;

/** Where a row's factors start, in doubles. */
function factorsAt(dimensions: number): number {
  return Math.ceil(dimensions / 8);
}

export function rowBytesOf(dimensions: number): number {
  return (factorsAt(dimensions) + FACTORS) * 8;
}

function lengthOf(vector: Float32Array): number {
  let squares = 0;
  for (let at = 0; at < vector.length; at++) squares += vector[at] * vector[at];
  return Math.sqrt(squares);
}

/** What a vector is multiplied by before anything else. */
function normalizerOf(vector: Float32Array, metric: Metric): number {
  return metric === "cosine" ? 1 / lengthOf(vector) : 1;
}

/** Any centre is correct. A sample's median in each dimension is close to most vectors, whatever the outliers. */
export function centreOf(vectors: readonly Float32Array[], metric: Metric): Float32Array {
  const step = Math.ceil(vectors.length / CENTRE_SAMPLES);
  const sample = vectors.filter((_, at) => at % step === 0);
  const normalizers = sample.map((vector) => normalizerOf(vector, metric));
  const column = new Float32Array(sample.length);
  return vectors[0].map((_, at) => {
    for (let row = 0; row < sample.length; row++) column[row] = sample[row][at] * normalizers[row];
    return column.sort()[column.length >> 1];
  });
}

interface Quantized {
  readonly scale: number;
  /** The lengths of the values, of the scale times the codes, and of the difference between the two. */
  readonly length: number;
  readonly codedLength: number;
  readonly error: number;
}

function quantize(values: Float64Array, greatestCode: number, codes: Int8Array | Int16Array): Quantized {
  let greatest = 0;
  let squares = 0;
  for (let at = 0; at < values.length; at++) {
    if (Math.abs(values[at]) > greatest) greatest = Math.abs(values[at]);
    squares += values[at] * values[at];
  }
  const scale = greatest / greatestCode;
  const inverse = greatest === 0 ? 0 : 1 / scale;
  let codeSquares = 0;
  let errorSquares = 0;
  for (let at = 0; at < values.length; at++) {
    const code = Math.floor(values[at] * inverse + 0.5);
    const error = values[at] - code * scale;
    codes[at] = code;
    codeSquares += code * code;
    errorSquares += error * error;
  }
  const codedLength = scale * Math.sqrt(codeSquares);
  return { scale, length: Math.sqrt(squares), codedLength, error: Math.sqrt(errorSquares) };
}

/** Returns a row for each vector, one after another. */
export function encodeRows(vectors: readonly Float32Array[], centre: Float32Array, metric: Metric): Uint8Array {
  const rowBytes = rowBytesOf(centre.length);
  const rows = new ArrayBuffer(vectors.length * rowBytes);
  const doubles = new Float64Array(rows);
  const centred = new Float64Array(centre.length);
  const centreLength = lengthOf(centre);
  for (const [row, vector] of vectors.entries()) {
    const normalizer = normalizerOf(vector, metric);
    for (let at = 0; at < centred.length; at++) centred[at] = vector[at] * normalizer - centre[at];
    const { scale, length, codedLength, error } = quantize(centred, GREATEST_CODE, new Int8Array(rows, row * rowBytes));
    const factors = (row * rowBytes) / 8 + factorsAt(centre.length);
    doubles[factors + SCALE] = scale;
    doubles[factors + CODED_LENGTH] = codedLength;
    // |x| is at most |x - m| + |m|.
    doubles[factors + ERROR] = error + SLACK * (length + 2 * centreLength);
  }
  return new Uint8Array(rows);
}

/** A query as int16 codes, which are as large as they can be without a dot product leaving 32 bits. */
export class QuantizedQuery {
  /** Padded to a multiple of 16 with zeros, which cancel whatever follows a row's codes. */
  readonly codes: Int16Array;
  readonly #own: Quantized;
  readonly #dotCentre: number;
  readonly #factorsAt: number;
  readonly #isDistance: boolean;

  constructor(query: Float32Array, centre: Float32Array, metric: Metric) {
    const dimensions = query.length;
    this.#isDistance = metric === "l2";
    this.#factorsAt = factorsAt(dimensions);
    const normalizer = normalizerOf(query, metric);
    const values = new Float64Array(dimensions);
    let dotCentre = 0;
    for (let at = 0; at < dimensions; at++) {
      values[at] = this.#isDistance ? query[at] - centre[at] : query[at] * normalizer;
      dotCentre += values[at] * centre[at];
    }
    this.#dotCentre = dotCentre;
    const greatestCode = Math.min(GREATEST_QUERY_CODE, Math.floor(GREATEST_SUM / GREATEST_CODE / dimensions));
    this.codes = new Int16Array(Math.ceil(dimensions / 16) * 16);
    this.#own = quantize(values, greatestCode, this.codes);
  }

  /**
   * With `side` 1, no less than the similarity of the row that starts at `rows[row]`, and with -1 no more.
   * `product` is the dot product of its codes with the query's.
   */
  bound(side: 1 | -1, product: number, rows: Float64Array, row: number): number {
    const { scale, length, error } = this.#own;
    const at = row + this.#factorsAt;
    const codedLength = rows[at + CODED_LENGTH];
    const dotCoded = scale * rows[at + SCALE] * product + side * error * codedLength;
    if (!this.#isDistance) return this.#dotCentre + dotCoded + side * length * rows[at + ERROR];
    const squared = (length * length + codedLength * codedLength) * (1 - side * SLACK) - 2 * dotCoded;
    return side * rows[at + ERROR] - Math.sqrt(Math.max(0, squared));
  }
}
