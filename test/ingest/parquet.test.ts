import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { parquetMetadata } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, it } from "vitest";
import { columnValues } from "../../tools/ingest/sources/parquet/parquet-pages.ts";
import { leafEncoder } from "../../tools/ingest/sources/parquet/parquet-values.ts";
import { runs } from "../support/generators/runs.ts";
import { readFile } from "./reading.ts";

/** A file with the one column `v`, whose schema is `elements`. */
function parquet(data, [first, ...others], options = {}) {
  const schema = [{ name: "root", num_children: 1 }, { name: "v", repetition_type: "OPTIONAL", ...first }, ...others];
  return Buffer.from(parquetWriteBuffer({ columnData: [{ name: "v", data }], schema, ...options }));
}

const STRING = { type: "BYTE_ARRAY", converted_type: "UTF8" };
const repeated = (name, count) => ({ name, repetition_type: "REPEATED", num_children: count });

describe("Parquet", () => {
  it("spells every 32-bit float in at most nine digits that read back as it", async () => {
    const encode = leafEncoder({ name: "v", type: "FLOAT" });
    const spelledWell = (value: number) =>
      Math.fround(Number(encode(value))) === value &&
      Number(Number(encode(value)).toPrecision(9)) === Number(encode(value));
    const floats = fc.oneof(
      fc.float({ noNaN: true, noDefaultInfinity: true }),
      fc.integer({ min: -40, max: 38 }).map((power) => Math.fround(10 ** power)),
    );
    await fc.assert(fc.property(floats, spelledWell), runs(5000));
  });

  it.each([
    ["9007199254740993", 9007199254740993n, [{ type: "INT64" }]],
    ["18446744073709551615", 2n ** 64n - 1n, [{ type: "INT64", converted_type: "UINT_64" }]],
    ["1.1", 1.1, [{ type: "FLOAT" }]],
    ["-0.05", -0.05, [{ type: "INT32", converted_type: "DECIMAL", scale: 2, precision: 5 }]],
    [
      "-1234567890123456789.01",
      -123456789012345678901n,
      [{ type: "FIXED_LEN_BYTE_ARRAY", type_length: 16, converted_type: "DECIMAL", scale: 2, precision: 30 }],
    ],
    ['"2009-03-01"', new Date("2009-03-01"), [{ type: "INT32", converted_type: "DATE" }]],
    ['"1969-12-31T23:59:59.999999Z"', -1n, [{ type: "INT64", converted_type: "TIMESTAMP_MICROS" }]],
    [
      '["a",null]',
      ["a", null],
      [
        { converted_type: "LIST", num_children: 1 },
        repeated("list", 1),
        { name: "element", repetition_type: "OPTIONAL", ...STRING },
      ],
    ],
    [
      '{"__proto__":1}',
      new Map([["__proto__", 1]]),
      [
        { converted_type: "MAP", num_children: 1 },
        repeated("key_value", 2),
        { name: "key", repetition_type: "REQUIRED", ...STRING },
        { name: "value", repetition_type: "OPTIONAL", type: "INT32" },
      ],
    ],
    ['{"a":"é"}', { a: "é" }, [{ num_children: 1 }, { name: "a", repetition_type: "OPTIONAL", ...STRING }]],
  ])("reads %s", async (json, value, elements) => {
    expect((await readFile("a.parquet", parquet([value, null], elements))).texts).toEqual([`{"v":${json}}`, "{}"]);
  });

  it("reads row groups in order, gzipped and with no name to go by", async () => {
    const numbers = Array.from({ length: 50 }, (_, index) => index + 1);
    const { documents, lines } = await readFile(
      "a",
      gzipSync(parquet(numbers, [{ type: "INT32" }], { rowGroupSize: 7 })),
    );
    expect([documents.map(({ v }) => v), lines]).toEqual([numbers, numbers]);
  });

  it("reads nested rows that cross pages, and holds only a few pages of a large group", async () => {
    const rows = Array.from({ length: 400 }, (_, row) =>
      row % 9 === 0 ? null : Array.from({ length: row % 7 ? 300 : 0 }, (_, at) => (at === row ? null : row + at / 4)),
    );
    const item = { name: "element", repetition_type: "OPTIONAL", type: "FLOAT" };
    const elements = [{ converted_type: "LIST", num_children: 1 }, repeated("list", 1), item];
    const file = parquet(rows, elements, { pageSize: 5000, codec: "UNCOMPRESSED" });
    expect((await readFile("a.parquet", file)).documents.map(({ v = null }) => v)).toEqual(rows);

    const { buffer } = Uint8Array.from(file);
    const { schema, row_groups } = parquetMetadata(buffer);
    let bytesRead = 0;
    const read = (start: number, end: number) => {
      bytesRead += end - start;
      return buffer.slice(start, end);
    };
    const [first, second] = columnValues(read, schema, row_groups[0], "v");
    expect([first, second]).toEqual(rows.slice(0, 2));
    expect(bytesRead).toBeLessThan(file.length / 10);
  });

  it("refuses a binary column by name, unless it is skipped", async () => {
    const file = parquet([Uint8Array.of(0xff)], [{ type: "BYTE_ARRAY" }]);
    await expect(readFile("a.parquet", file)).rejects.toThrow(/column "v": it holds binary data.*--skip-columns/);
    expect((await readFile("a.parquet", file, { skipColumns: ["v"] })).texts).toEqual(["{}"]);
  });

  it("rejects only the row that holds an infinity, and refuses a file that is cut short", async () => {
    const file = parquet([1, Number.POSITIVE_INFINITY, Number.NaN], [{ type: "DOUBLE" }]);
    const problems = [expect.stringMatching(/^2: column "v" holds an infinity/)];
    expect(await readFile("a.parquet", file)).toMatchObject({ texts: ['{"v":1}', "{}"], problems });
    await expect(readFile("a.parquet", file.subarray(0, -9))).rejects.toThrow(/cut short/);
  });
});
