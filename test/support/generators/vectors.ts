/** Vectors that are hard on a quantized scan. */
import * as fc from "fast-check";

export const METRICS = ["cosine", "dot", "l2"];

const GREATEST = 3.4028234663852886e38;
const LEAST = 2 ** -149;
const float32 = (value: number) => Math.fround(Math.max(-GREATEST, Math.min(GREATEST, value)));

/** Each makes one component from a number in -1..1, its place, and a number in 0..1 that the whole vector shares. */
const SHAPES: ((noise: number, at: number, shared: number) => number)[] = [
  (noise) => noise,
  (noise) => noise * GREATEST,
  (noise) => noise * 1e-38,
  (noise) => Math.round(noise * 3) * LEAST,
  (noise, _, shared) => noise * 2 ** (shared * 270 - 145),
  (noise) => Math.sign(noise) * 2 ** (Math.abs(noise) * 270 - 145),
  // One component dwarfs the rest, which all get the code 0.
  (noise, at, shared) => (at === Math.floor(shared * 3) ? 1000 : noise),
  // Far from the origin and close together, down to the last bit.
  (noise) => 1000 + noise,
  (noise, at) => (1 + (at % 3)) * (1 + Math.round(noise * 2) * 2 ** -23),
  // Codes that are exact, which leaves the bound nothing but its slack, and makes many ties.
  (noise) => Math.round(noise),
  (noise, at) => (at === 0 ? 127 : Math.round(noise * 127)),
  // The greatest sum of codes, and every rounding as large as it can be and the same way.
  (_, __, shared) => (shared < 0.5 ? 1 : -1),
  (_, at) => (at === 0 ? 127 : 0.4999),
  (_, at) => (at === 0 ? 0 : 1),
];

/** A linear congruential stream: fast-check would take seconds over 16,384 separate draws. */
export function uniform(seed: number): () => number {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

export const shape = fc.noBias(fc.nat(SHAPES.length - 1));

/** Never all zeros, which cosine refuses. Seeds repeat, so some vectors are duplicates. */
export function hostileVector(dimensions: number, shapes = shape, seeds = 2 ** 30): fc.Arbitrary<number[]> {
  return fc.tuple(shapes, fc.noBias(fc.nat(seeds))).map(([kind, seed]) => {
    const next = uniform(seed);
    const shared = next();
    const vector = Array.from({ length: dimensions }, (_, at) => float32(SHAPES[kind](2 * next() - 1, at, shared)) + 0);
    return vector.some((value) => value !== 0) ? vector : vector.with(0, LEAST);
  });
}

export function randomVector(dimensions: number, seed: number): number[] {
  const next = uniform(seed);
  return Array.from({ length: dimensions }, () => Math.round(next() * 2000 - 1000) / 1000 + 0);
}
