const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** Fractions that cover 0 to 1 evenly as the index counts up, and fall in step with no cycle. */
export function scatter(index: number): number {
  return ((index + 1) * GOLDEN_RATIO) % 1;
}

/** At most `count` items, in order, from all over the list. */
export function evenSample<Item>(items: readonly Item[], count: number): readonly Item[] {
  if (items.length <= count) return items;
  const startOf = (at: number) => Math.floor((at * items.length) / count);
  return Array.from(
    { length: count },
    (_, at) => items[startOf(at) + Math.floor(scatter(at) * (startOf(at + 1) - startOf(at)))],
  );
}
