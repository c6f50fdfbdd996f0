import * as fc from "fast-check";

/**
 * CONCORD_SEED picks other random cases, CONCORD_RUNS=10 tries ten times as many, and CONCORD_SHRINK=1 reduces
 * a failing case to a small one.
 */
export const SEED = Number(process.env.CONCORD_SEED ?? 1);
const multiplier = Number(process.env.CONCORD_RUNS ?? 1);

export function scaled(count: number): number {
  return Math.ceil(count * multiplier);
}

export function runs(count: number) {
  return { seed: SEED, numRuns: scaled(count), endOnFailure: !process.env.CONCORD_SHRINK };
}

export function sample<Value>(arbitrary: fc.Arbitrary<Value>, count: number): Promise<Value[]> {
  return fc.sample(arbitrary, { seed: SEED, numRuns: count, plugins: [fc.unbiased()] });
}
