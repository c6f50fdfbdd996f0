/** Made-up vectors with the traits of text embeddings that matter to a search. */
import { hashId } from "../../core/ids.ts";

export const DIMENSIONS = 384;
/** Values are whole multiples of 1 / PRECISION, so that JSON and float32 hold the same ones. */
export const PRECISION = 10_000;
const TOPICS = 50;
const CLUSTERS = 5000;
/**
 * Unrelated vectors get a cosine of about 0.16, those of a topic 0.4, and those of a cluster 0.5. Clusters must
 * overlap: a gap after the nearest few would make both pruning and a graph's walk easier than on real data.
 */
const WEIGHTS = { shared: 0.4, topic: 0.5, cluster: 0.33, own: 0.7 };
/** Variance falls with a direction's rank, as in an embedding's principal components. */
const SPREADS = Float64Array.from({ length: DIMENSIONS }, (_, rank) => 1 / Math.sqrt(rank + 8));
/** The largest power of two that divides the dimensions. */
const ROTATION_SIZE = 128;

/** An endless supply of unit vectors. Every seed has the same clusters, so one can supply queries for another. */
export function* embeddings(seed: string): Generator<Float32Array, never> {
  const centres = clusterCentres();
  const random = randomFrom(seed);
  for (;;) {
    // Squaring makes a few clusters large and most small.
    const vector = displaced(centres[Math.floor(random() ** 2 * CLUSTERS)], WEIGHTS.own, random);
    rotate(vector);
    const scale = PRECISION / lengthOf(vector);
    const rounded = new Float32Array(DIMENSIONS);
    for (let at = 0; at < DIMENSIONS; at++) rounded[at] = Math.round(vector[at] * scale) / PRECISION;
    yield rounded;
  }
}

export function lengthOf(vector: Float32Array | Float64Array): number {
  let squares = 0;
  for (let at = 0; at < vector.length; at++) squares += vector[at] * vector[at];
  return Math.sqrt(squares);
}

function clusterCentres(): Float64Array[] {
  const random = randomFrom("centres");
  const shared = displaced(new Float64Array(DIMENSIONS), WEIGHTS.shared, random);
  const topics = Array.from({ length: TOPICS }, () => displaced(shared, WEIGHTS.topic, random));
  return Array.from({ length: CLUSTERS }, (_, cluster) => displaced(topics[cluster % TOPICS], WEIGHTS.cluster, random));
}

function displaced(centre: Float64Array, weight: number, random: () => number): Float64Array {
  const vector = centre.slice();
  for (let at = 0; at < DIMENSIONS; at++) vector[at] += weight * SPREADS[at] * (random() - 0.5);
  return vector;
}

/** Walsh-Hadamard transforms spread each direction over the coordinates, which come out alike and bell-shaped. */
function rotate(vector: Float64Array): void {
  for (let span = DIMENSIONS / ROTATION_SIZE; span < DIMENSIONS; span *= 2) {
    for (let first = 0; first < DIMENSIONS; first += 2 * span) {
      for (let at = first; at < first + span; at++) {
        const other = vector[at + span];
        vector[at + span] = vector[at] - other;
        vector[at] += other;
      }
    }
  }
}

/** Xorshift, since hundreds of millions of draws are needed. From 0 to 1. */
function randomFrom(seed: string): () => number {
  const state = Int32Array.of(hashId(seed) | 1);
  return () => {
    state[0] ^= state[0] << 13;
    state[0] ^= state[0] >>> 17;
    state[0] ^= state[0] << 5;
    return (state[0] >>> 0) / 2 ** 32;
  };
}
