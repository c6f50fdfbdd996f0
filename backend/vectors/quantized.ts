/**
 * A vector as small integers times a scale, and the bounds on a similarity that follow from it.
 *
 * Write a stored vector as x = x' + r, where x' is its scale times its codes, and the query as q = q' + e. Under
 * cosine both are first scaled to length 1. The kernel gives q'·x' exactly, and by Cauchy-Schwarz
 *
 *     |q·x - q'·x'| = |e·x' + q·r| <= |e| |x'| + |q| |r|.
 *
 * For l2, |q - x'|² = |q|² + |x'|² - 2 q'·x' - 2 e·x', whose last term is at most 2 |e| |x'| in size, and by the
 * triangle inequality |q - x| is within |r| of |q - x'|.
 *
 * Doubles round, here and in `similarity`. Nothing overflows or underflows, as all comes from products of at most four
 * float32s. A sum of 2^14 terms is then off by at most 2^-39 of the sum of their sizes, so all roundings together
 * move a dot product by under 2^-35 |q| |x|, a squared distance by under 2^-35 (|q|² + |x'|²), and |r| by under
 * 2^-35 |x|. SLACK widens each of these by 32 times as much.
 */
import type { Metric, VectorSpace } from "../../core/vectors.ts";

const SLACK = 2 ** -30;
const GREATEST_CODE = 127;
const GREATEST_QUERY_CODE = 2 ** 15 - 1;
const GREATEST_SUM = 2 ** 31 - 1;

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

interface Quantized {
  readonly scale: number;
  /** |x|, |x'|, and |r| with its slack. */
  readonly length: number;
  readonly codedLength: number;
  readonly error: number;
}

function quantize(
  vector: Float32Array,
  metric: Metric,
  greatestCode: number,
  codes: Int8Array | Int16Array,
): Quantized {
  let greatest = 0;
  let squares = 0;
  for (let at = 0; at < vector.length; at++) {
    greatest = Math.max(greatest, Math.abs(vector[at]));
    squares += vector[at] * vector[at];
  }
  const scale = greatest / greatestCode;
  const inverse = greatest === 0 ? 0 : 1 / scale;
  let codeSquares = 0;
  let errorSquares = 0;
  for (let at = 0; at < vector.length; at++) {
    const code = Math.floor(vector[at] * inverse + 0.5);
    const error = vector[at] - code * scale;
    codes[at] = code;
    codeSquares += code * code;
    errorSquares += error * error;
  }
  const length = Math.sqrt(squares);
  const unit = metric === "cosine" ? length : 1;
  return {
    scale: scale / unit,
    length: length / unit,
    codedLength: (scale * Math.sqrt(codeSquares)) / unit,
    error: (Math.sqrt(errorSquares) + SLACK * length) / unit,
  };
}

/** Turns vectors into rows. */
export class RowEncoder {
  readonly #codes: Int8Array;
  readonly #factors: Float64Array;
  readonly #row: Uint8Array;

  constructor(private readonly space: VectorSpace) {
    this.#row = new Uint8Array(rowBytesOf(space.dimensions));
    this.#codes = new Int8Array(this.#row.buffer);
    this.#factors = new Float64Array(this.#row.buffer).subarray(factorsAt(space.dimensions));
  }

  /** The bytes are only lent. */
  encode(vector: Float32Array): Uint8Array {
    const { scale, codedLength, error } = quantize(vector, this.space.metric, GREATEST_CODE, this.#codes);
    this.#factors[SCALE] = scale;
    this.#factors[CODED_LENGTH] = codedLength;
    this.#factors[ERROR] = error;
    return this.#row;
  }
}

/** A query as int16 codes, which are as large as they can be without a dot product leaving 32 bits. */
export class QuantizedQuery {
  /** Padded to a multiple of 16 with zeros, which cancel whatever follows a row's codes. */
  readonly codes: Int16Array;
  readonly #own: Quantized;
  readonly #factorsAt: number;
  readonly #isDistance: boolean;

  constructor(query: Float32Array, { dimensions, metric }: VectorSpace) {
    const greatestCode = Math.min(GREATEST_QUERY_CODE, Math.floor(GREATEST_SUM / GREATEST_CODE / dimensions));
    this.codes = new Int16Array(Math.ceil(dimensions / 16) * 16);
    this.#own = quantize(query, metric, greatestCode, this.codes);
    this.#factorsAt = factorsAt(dimensions);
    this.#isDistance = metric === "l2";
  }

  /**
   * With `side` 1, no less than the similarity of the row that starts at `rows[row]`, and with -1 no more.
   * `product` is the dot product of its codes with the query's.
   */
  bound(side: 1 | -1, product: number, rows: Float64Array, row: number): number {
    const { scale, length, error } = this.#own;
    const at = row + this.#factorsAt;
    const codedLength = rows[at + CODED_LENGTH];
    const withCoded = scale * rows[at + SCALE] * product + side * error * codedLength;
    if (!this.#isDistance) return withCoded + side * length * rows[at + ERROR];
    const squared = (length * length + codedLength * codedLength) * (1 - side * SLACK) - 2 * withCoded;
    return side * rows[at + ERROR] - Math.sqrt(Math.max(0, squared));
  }
}
