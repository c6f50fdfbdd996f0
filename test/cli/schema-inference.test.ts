import { describe, expect, it } from "vitest";
import { formatFieldType } from "../../tools/cli/field-types.ts";
import { SchemaInference } from "../../tools/ingest/schema-inference.ts";

function infer(documents) {
  const inference = new SchemaInference(new Map());
  for (const [index, document] of documents.entries()) inference.observe(document, { file: "f", line: index + 1 });
  const { fields, notes } = inference.conclude();
  return { types: Object.fromEntries([...fields].map(([name, field]) => [name, formatFieldType(field)])), notes };
}

const PROSE =
  "Showers continued throughout the week in the cocoa zone, and improved the prospects for the coming crop.";
const many = (value) => Array(6000).fill(value);

describe("schema inference", () => {
  it.each([
    ["prose", [PROSE, PROSE], "text"],
    ["titles", ["Cocoa review", "Oil prices fall"], "text"],
    ["one-word titles", ["Kawaka", "Investiture"], "text"],
    ["text without spaces", ["人人生而自由", "在尊严和权利上一律平等"], "text"],
    ["repeated names", ["Fox News", "Reuters", "Fox News", "Reuters"], "text+keyword"],
    ["URLs", ["https://example.org/a", `https://example.org/${"é".repeat(200)}`], "keyword"],
    ["codes", ["B0042", "en", "dict-wn"], "keyword"],
    ["digits in strings", ["02134", "10001"], "keyword"],
    ["years in strings", ["1987", "2009"], "keyword"],
    ["lists of tags", [["usa", "argentina"], []], "keyword"],
    ["lists of names", [["Ann Lee", "Bo Chen"], []], "text+keyword"],
    ["URLs, one with a space", [...many("https://example.org/a"), "https://example.org/a b.pdf"], "keyword"],
    ["lists of prose", [[PROSE]], "text"],
    ["days and times", ["2009-03-01", null, "", "2009-03-01T12:00:00Z"], "date"],
    ["numbers", [1, "2.5", [3, 4], 6e23], "number"],
    ["64-bit integers", [1, 2 ** 60], "keyword"],
    ["numbers beside leading zeros", [10001, "02134"], "keyword"],
    ["booleans", [true, false, "true"], "boolean"],
    ["a late decimal or null", [...many(1), null, 1.5], "number"],
    ["a late first value", [...many(null), "2009-03-01"], "date"],
    ["late prose among codes", [...many("n/a"), PROSE], "text"],
    ["a late phrase among codes", [...many("n/a"), "not known"], "text+keyword"],
    ["names cut inside an emoji", [...many("Fox News"), "Fox \ud83e"], "text"],
    ["embeddings", [Array(384).fill(1), Array(384).fill(0.25), null, []], "vector:384:cosine"],
    ["short lists of decimals", [[0.5, 1.5]], "number"],
    ["long lists of integers", [Array(384).fill(3)], "number"],
    ["no values", [null, "", []], undefined],
  ])("reads %s", (_, values, type) => {
    expect(infer(values.map((value) => ({ value }))).types.value).toBe(type);
  });

  it("makes a publisher searchable and a facet, however few the rows and short the names", () => {
    const documents = ["CNN", "BBC", "Reuters"].map((name) => ({ publisher: name, source: `https://${name}.example` }));
    expect(infer(documents).types).toEqual({ publisher: "text+keyword", source: "keyword" });
  });

  it("keeps a publisher a facet when one name is long, but not a field of prose that is so named", () => {
    const documents = ["CNN", "BBC", PROSE].map((publisher) => ({ publisher, source: PROSE }));
    expect(infer(documents).types).toEqual({ publisher: "text+keyword", source: "text" });
  });

  it("names the value that cost a field its type", () => {
    expect(infer([...many({ price: 5 }), { price: "N/A" }])).toEqual({
      types: { price: "keyword" },
      notes: ['"price" is not a number field, because of "N/A" at f:6001'],
    });
  });

  it.each([
    [Array(39).fill(0.5), "a list of 39 numbers"],
    [Array(40).fill(0), "a zero vector"],
    [Array(40).fill(1e39), "a number beyond float32"],
    [[null, ...Array(39).fill(0.5)], "a value that is not a list of numbers"],
    [[Array(40).fill(0.5)], "a value that is not a list of numbers"],
    ["N/A", "a value that is not a list of numbers"],
    [{}, "an object"],
  ])("lets one bad embedding in ten be rejected, and otherwise says why none is indexed (%#)", (value, reason) => {
    const good = Array(9).fill({ value: Array(40).fill(0.5) });
    expect(infer([{ value }, ...good])).toEqual({ types: { value: "vector:40:cosine" }, notes: [] });
    const note = expect.stringContaining(`because of ${reason} at f:2; --field value:vector`);
    expect(infer(good.with(1, { value }))).toEqual({ types: {}, notes: [note] });
  });

  it.each([
    ["12.50", "its values are in quotes; --field value:number"],
    ...["01/02/2009", "1.2.2009 12:30", "2009/02/01", "1 Feb 2009", "February 1, 2009"].map((date) => [
      date,
      `"${date}" at f:1 is not ISO 8601`,
    ]),
  ])("says why %s is read as a string", (value, reason) => {
    expect(infer([{ value, version: "1.2.3" }]).notes).toEqual([expect.stringContaining(reason)]);
  });

  it("gives nested values dotted names, and treats no name as special", () => {
    const document = JSON.parse('{"id": 1, "by": {"id": 7}, "parts": [{"at": "2009-03-01"}], "__proto__": true}');
    expect(Object.entries(infer([document]).types)).toEqual([
      ["by.id", "number"],
      ["parts.at", "date"],
      ["__proto__", "boolean"],
    ]);
  });

  it("stays within the limits on fields", () => {
    const documents = Array.from({ length: 3000 }, (_, index) => ({ "": 1, [`key${index}`]: 1 }));
    expect(Object.keys(infer(documents).types)).toEqual(Array.from({ length: 999 }, (_, index) => `key${index}`));
  });
});
