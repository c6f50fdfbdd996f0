import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ByteStrings, UNCHANGED } from "../../backend/segment/byte-strings.ts";
import { compareText } from "../../core/text-order.ts";
import { sample } from "../support/generators/runs.ts";

const unit = fc.constantFrom("a", "b", "\0", "é", "\uffe0", "𝒳");
const words = await sample(fc.oneof(fc.string({ unit, maxLength: 7 }), fc.string()), 20_000);
const distinct = [...new Set(words)];
const numbers = new Map(distinct.map((word, number) => [word, number]));

test.each([
  ["units", (strings, word) => strings.numberOfUnits(`a${word}b`, 1, word.length + 1)],
  ["UTF-8", (strings, word) => strings.numberOfUtf8(word)],
  [
    "bytes",
    (strings, word) => strings.numberOfBytes(Buffer.from(`a${word}b`), 1, Buffer.byteLength(word) + 1, UNCHANGED),
  ],
])("strings given as %s get the numbers that a Map would give them", (_, numberOf) => {
  const strings = new ByteStrings();
  expect(words.map((word) => numberOf(strings, word))).toEqual(words.map((word) => numbers.get(word)));
});

test("strings sort by code point, however long a start they share", () => {
  const all = [...distinct, ...distinct.slice(0, 50).map((word) => "x".repeat(20_000) + word)];
  const strings = new ByteStrings();
  for (const word of all) strings.numberOfUtf8(word);
  expect([...strings.sorted()]).toEqual([...all.keys()].sort((left, right) => compareText(all[left], all[right])));
});
