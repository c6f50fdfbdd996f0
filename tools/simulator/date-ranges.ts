import { type FieldKeys, type Key, monthOf } from "./field-keys.ts";

/**
 * A cut moves to the start of a month that is within this share of a partition. Nobody would leave one day of
 * January on February's machine, where it would make that machine work on every search of January.
 */
const SNAP_SHARE = 0.05;

/** Consecutive ranges, as equal as they can be while one value stays together. Documents without one come last. */
export function cutIntoRanges({ field, keys, counts }: FieldKeys, partitions: number): Map<Key, number> {
  // `sort` puts undefined last by itself.
  const sorted = [...counts.keys()].sort((left, right) => Number(left) - Number(right));
  let total = 0;
  const spans = sorted.map((key) => {
    const start = total;
    total += counts.get(key) as number;
    return { key, start, middle: (start + total) / 2 };
  });
  const monthStarts =
    field.type === "date" ? spans.filter(({ key }, at) => at > 0 && monthOf(key) !== monthOf(sorted[at - 1])) : [];
  const size = keys.length / partitions;
  const cuts = Array.from({ length: partitions - 1 }, (_, at) => {
    const even = (at + 1) * size;
    const near = monthStarts.map(({ start }) => start).filter((start) => Math.abs(start - even) <= size * SNAP_SHARE);
    return near.sort((left, right) => Math.abs(left - even) - Math.abs(right - even))[0] ?? even;
  });

  let partition = 0;
  return new Map(
    spans.map(({ key, middle }) => {
      while (middle > cuts[partition]) partition++;
      return [key, partition];
    }),
  );
}
