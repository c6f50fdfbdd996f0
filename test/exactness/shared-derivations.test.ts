import { expect, test } from "vitest";
import { derive } from "../../backend/search/derive.ts";
import { SegmentCache } from "../../backend/segment/segment-cache.ts";

const alwaysDue = { isDue: () => true };

function deriving(finish) {
  const input = { cache: new SegmentCache({ cacheBytes: 1e6 }), docCount: 1 };
  const counts = { made: 0 };
  const start = () =>
    derive(input, "key", alwaysDue, function* () {
      counts.made++;
      yield* [undefined, undefined, undefined];
      return finish();
    });
  return { start, counts };
}

function resultOf(steps) {
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

test("reads that want one structure at once make it once, even if the first is abandoned", () => {
  const entry = { byteSize: 1 };
  const { start, counts } = deriving(() => entry);
  const [abandoned, second, third] = [start(), start(), start()];
  abandoned.next();
  second.next();
  expect([third, second, start()].map(resultOf)).toEqual([entry, entry, entry]);
  expect(counts.made).toBe(1);
});

test("a failure reaches every read that waited, and the next read tries again", () => {
  const { start, counts } = deriving(() => {
    throw new Error("damaged");
  });
  const waiting = [start(), start()];
  for (const steps of waiting) steps.next();
  for (const steps of [...waiting, start()]) expect(() => resultOf(steps)).toThrow("damaged");
  expect(counts.made).toBe(2);
});
