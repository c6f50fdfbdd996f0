import * as fc from "fast-check";

export const often = <Value>(weight: number, arbitrary: fc.Arbitrary<Value>) => ({ weight, arbitrary });

/** Present one time in `odds`. */
export const sometimes = <Value>(odds: number, value: fc.Arbitrary<Value>) =>
  fc.oneof(often(odds - 1, fc.constant(undefined)), value);

/** An object without the members that came out undefined. */
export function given<Members extends object>(members: { [Key in keyof Members]: fc.Arbitrary<Members[Key]> }) {
  return fc
    .record(members)
    .map(
      (all) => Object.fromEntries(Object.entries(all as object).filter(([, value]) => value !== undefined)) as Members,
    );
}

/** Thirds and tenths round, so multiplying or adding them in another order shows in the last bit. */
export const boost = sometimes(5, fc.constantFrom(2, 0.1, 0.3, 1.7, 30, 0));
export const match = fc.constantFrom<("any" | "all" | number)[]>("any", "all", 1, 2, 3);
