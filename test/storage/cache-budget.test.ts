import { expect, test } from "vitest";
import { buildSegment } from "../../backend/segment/build-segment.ts";
import { Segment } from "../../backend/segment/segment.ts";
import { SegmentCache } from "../../backend/segment/segment-cache.ts";
import { fileInMemory } from "../../backend/storage/directory.ts";
import { Schema } from "../../core/schema.ts";
import { BODY_ONLY } from "../support/documents.ts";

const ids = Array.from({ length: 5000 }, (_, id) => `${id}`);
const lines = ids.map((id) => `{"id":${id},"body":"cocoa bean harvest"}\n`);
const file = buildSegment(new Schema(BODY_ONLY), ids, Buffer.from(lines.join("")));

function openSegment(cache) {
  const segment = new Segment(fileInMemory("segment", file), cache);
  segment.retain();
  return segment;
}

/** Offers it entries that count as 1,000 bytes each, and gives a function that counts those it still has. */
function fill(cache) {
  const keys = Array.from({ length: 1000 }, () => cache.reserveKeys(1));
  for (const key of keys) cache.put(key, { byteSize: 800 });
  return () => keys.filter((key) => cache.get(key)).length;
}

test("the cache grows with the open segments up to its limit, and shrinks when they close", () => {
  const cache = new SegmentCache({ cacheBytes: 10_000, maxCacheBytes: 400_000 });
  expect(fill(cache)()).toBe(10);
  // Three words in each document, with a byte for the posting and one for the position.
  const segments = [openSegment(cache)];
  expect(fill(cache)()).toBe(150);
  segments.push(openSegment(cache), openSegment(cache));
  const countKept = fill(cache);
  expect(countKept()).toBe(400);
  for (const segment of segments) segment.release();
  expect(countKept()).toBe(10);
});

test("an entry larger than the budget pushes nothing out", () => {
  const cache = new SegmentCache({ cacheBytes: 10_000, maxCacheBytes: 400_000 });
  const countKept = fill(cache);
  cache.put("large", { byteSize: 50_000 });
  expect([countKept(), cache.get("large")]).toEqual([10, undefined]);
});

test("a cache of a given size keeps to it", () => {
  const cache = new SegmentCache({ cacheBytes: 10_000, maxCacheBytes: 10_000 });
  openSegment(cache);
  expect(fill(cache)()).toBe(10);
});

test("a large segment takes its entries with it when it closes, and no other's", () => {
  const long = ids.map((id) => `{"id":${id},"body":"${"cocoa ".repeat(120)}"}\n`);
  const bytes = buildSegment(new Schema(BODY_ONLY), ids, Buffer.from(long.join("")));
  const cache = new SegmentCache({ cacheBytes: 2 ** 24 });
  const segments = [0, 1, 2].map(() => new Segment(fileInMemory("segment", bytes), cache));
  const keys = segments.map((segment) => {
    segment.retain();
    const index = segment.field("body").index("terms");
    index.positions(0, index.postings(0));
    const derived = `${index.firstCacheKey} derived`;
    cache.put(derived, { byteSize: 1 });
    return [index.firstCacheKey, index.firstCacheKey + 1, derived];
  });
  segments[1].release();
  expect(keys.map((own) => own.filter((key) => cache.get(key)).length)).toEqual([3, 0, 3]);
});
