import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readJsonValues } from "../../tools/ingest/sources/json-values-reader.ts";
import { readFile } from "./reading.ts";

const DOCUMENTS = [{ id: 1, text: 'é "}]\\', tags: [{ a: 1 }] }, { id: 2 }];
const LINES = DOCUMENTS.map((document) => JSON.stringify(document));

describe("JSON", () => {
  it.each([
    ["lines", LINES.join("\n")],
    ["lines that end in CR", LINES.join("\r")],
    ["lines in UTF-16", Buffer.from(`\ufeff${LINES.join("\r\n")}`, "utf16le")],
    ["an array", `\ufeff${JSON.stringify(DOCUMENTS)}`],
    ["an array with an item a line", `[\n${LINES.join(",\n")}\n]\n`],
    ["an indented array", JSON.stringify(DOCUMENTS, null, 2)],
    ["indented objects", DOCUMENTS.map((document) => JSON.stringify(document, null, 2)).join("\n")],
    ["objects back to back", LINES.join("")],
  ])("reads %s, whatever the file's name", async (_, content) => {
    const { documents, texts } = await readFile("data", content);
    expect(documents).toEqual(DOCUMENTS);
    expect(texts.join()).not.toMatch(/[\r\n]/);
  });

  it.each(['{"id":1}\n{"id":"é"}', '[{"id":1},\n{"id":"é"}]'])(
    "refuses a file that is not UTF-8 or, if told that it is, only the record",
    async (text) => {
      const problems = [expect.stringMatching(/^2: .*--encoding/)];
      const bytes = Buffer.from(text, "latin1");
      await expect(readFile("a.json", bytes)).rejects.toThrow(/a.json:2: .*--encoding/);
      expect(await readFile("a.json", bytes, { encoding: "utf-8" })).toMatchObject({
        documents: [{ id: 1 }],
        problems,
      });
    },
  );

  it("splits an array wherever its chunks end", async () => {
    const items = fc.array(fc.jsonValue({ maxDepth: 2 }));
    const property = fc.property(items, fc.integer({ min: 1, max: 9 }), async (values, size) => {
      const bytes = Buffer.from(JSON.stringify(values));
      const chunks = Array.from({ length: bytes.length / size + 1 }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      const texts = [];
      for await (const batch of readJsonValues("a", chunks)) texts.push(...batch.map(({ json }) => json.toString()));
      expect(texts).toEqual(values.map((value) => JSON.stringify(value)));
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it.each([
    ['[\n{"id": 1},\n{"id":', /a.json:3: .*ends inside/],
    ['[{"id": 1},', /ends before its array/],
    ['{"data": [{"id": 1}]}', /one object around the list "data"/],
  ])("refuses %j", (content, message) => expect(readFile("a.json", content)).rejects.toThrow(message));
});

describe("Elasticsearch", () => {
  it("unwraps hits, with every digit and the source's own id", async () => {
    const dump = '{"_index":"a","_id":"x","_source":{"n":9007199254740993,"id":5}}\n{"_id":"y"}';
    expect(await readFile("a.json", dump)).toMatchObject({
      texts: ['{"id":"x","n":9007199254740993,"original_id":5}'],
      problems: ['2: the hit has no "_source"'],
    });
  });

  it("pairs bulk actions with their documents", async () => {
    const lines = [
      { index: { _id: "1" } },
      { index: {} },
      { delete: { _id: "2" } },
      { create: {} },
      { a: 1 },
      { index: {} },
    ];
    const { documents, problems } = await readFile("a.ndjson", lines.map((line) => JSON.stringify(line)).join("\n"));
    expect(documents).toEqual([{ id: "1", index: {} }, { a: 1 }]);
    expect(problems).toEqual([expect.stringMatching(/^3: .*delete/), expect.stringMatching(/^6: .*no document/)]);
  });
});
