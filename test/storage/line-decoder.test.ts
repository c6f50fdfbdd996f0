import * as fc from "fast-check";
import { compressSync } from "lz4-napi";
import { expect, test } from "vitest";
import { CHUNK_BYTES, decodeLine } from "../../backend/segment/line-decoder.ts";
import { sample } from "../support/generators/runs.ts";

// Repeats make matches that are long, overlap themselves and span lines. Random text makes long runs of literals.
const piece = fc.oneof(
  fc.string({ unit: "grapheme", minLength: 1, maxLength: 150, size: "max" }).filter((text) => !text.includes("\n")),
  fc.tuple(fc.constantFrom("a", "é{", '{"id":1}'), fc.integer({ min: 1, max: 300 })).map(([it, n]) => it.repeat(n)),
  fc.constantFrom("{}", "{}\n{}\n{}\n{}", '{"id":1}'),
);

test("every line of a chunk decodes to what was compressed", async () => {
  const chunks = (await sample(fc.array(piece, { minLength: 1, maxLength: 12 }), 500)).map((pieces) =>
    pieces.join("\n"),
  );
  const fitting = chunks.filter((chunk) => Buffer.byteLength(chunk) < CHUNK_BYTES);
  expect(fitting.length).toBeGreaterThan(200);
  for (const chunk of [...fitting, "x".repeat(CHUNK_BYTES - 1), "x".repeat(CHUNK_BYTES), "é".repeat(100_000)]) {
    const lines = chunk.split("\n");
    const block = compressSync(`${chunk}\n`);
    expect(lines.map((_, line) => decodeLine(block, line))).toEqual(lines);
  }
});
