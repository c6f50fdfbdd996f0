import { isUtf8 } from "node:buffer";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { buildSegment } from "../../backend/segment/build-segment.ts";
import { withScratch } from "../../backend/segment/scratch.ts";
import { Segment } from "../../backend/segment/segment.ts";
import { SegmentCache } from "../../backend/segment/segment-cache.ts";
import { fileInMemory } from "../../backend/storage/directory.ts";
import { ParsedDocument } from "../../core/document.ts";
import { FlatDocument } from "../../core/flat-document.ts";
import { joinLines } from "../../core/json-lines.ts";
import { isNumeric, Schema } from "../../core/schema.ts";
import { sample, scaled } from "../support/generators/runs.ts";

const schema = new Schema({
  fields: {
    body: { type: "text" },
    "a.b": { type: "text", keyword: true },
    stems: { type: "text", analyzer: "english" },
    tág: { type: "keyword" },
    price: { type: "number" },
    day: { type: "date" },
    open: { type: "boolean" },
  },
});

const oneOf = (words: string) => fc.constantFrom(...words.split("|"));
const often = (weight, arbitrary) => ({ weight, arbitrary });
const space = oneOf("||||| |\t|\r ");
const piece = fc.oneof(
  often(6, oneOf(" | | |.|-|'|_|\x7f|a|B|n|u|7|the|Running|abcdefghij|Xabcdefghij|00abcdefghij")),
  often(2, oneOf(String.raw`\n|\t|\"|\\|\/|\b|\\u0041|\u0041|\u0020|\u00e9|\u0301|\u005c|\ud835\udcb3|\ud835`)),
  often(2, oneOf("é|ß|\u0301|\u00ad|—|中|𝒳|\uffe0|Ａ")),
);
const string = fc.array(piece, { maxLength: 12 }).map((pieces) => `"${pieces.join("")}"`);
const number = oneOf("0|7|-0|-12|2.0|1e3|1E-2|0.50|1e999|123456789012345|9007199254740993");
const scalars = {
  text: fc.oneof(often(8, string), often(1, number), often(1, oneOf("true|false|null"))),
  price: fc.oneof(number, oneOf('"1.5"|"\\u0031"|""|null|true')),
  day: oneOf('"2009-03-01"|"2009-03-01T12:00:00+01:00"|"2009\\u002d03"|"2009"|"2009-02-30"|2009|null'),
  open: oneOf('true|false|"true"|"fals\\u0065"|null|1'),
};
const padded = (arbitrary) => fc.tuple(space, arbitrary, space).map((parts) => parts.join(""));
const member = (keys: string, scalar) => {
  const list = fc.array(padded(scalar), { maxLength: 3 }).map((items) => `[${items.join(",")}]`);
  const value = fc.oneof(often(20, scalar), often(6, list), often(1, oneOf('{"b":"x"}|[["x"]]')));
  return fc.tuple(padded(oneOf(keys).map((key) => `"${key}"`)), padded(value)).map((parts) => parts.join(":"));
};
const anyMember = fc.oneof(
  often(8, member("body|body|a.b|stems|tág|a|id||__proto__|b\\u006fdy", scalars.text)),
  ...(["price", "day", "open"] as const).map((key) => often(1, member(key, scalars[key]))),
);
const document = fc
  .tuple(member("id", scalars.text), fc.array(anyMember, { maxLength: 4 }))
  .map(([id, members]) => `{${[id, ...members].join(",")}}`);

function refusalOf(check: () => unknown): string | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

test("what is read as flat, even after damage, is what parsing gives", async () => {
  const damage = fc.tuple(fc.nat(), fc.nat(2), oneOf('||"|\\|,|:|}|]|[|0|.|e|-|\t|\0|\\u|\\x'));
  const flat = new FlatDocument(schema);
  let accepted = 0;
  for (const [json, [place, cut, inserted]] of await sample(fc.tuple(document, damage), scaled(6000))) {
    const at = place % json.length;
    for (const text of [json, json.slice(0, at) + inserted + json.slice(at + cut)]) {
      const bytes = Buffer.from(text);
      if (!isUtf8(bytes) || !flat.read(Buffer.from(`"${text}"}`), 1, bytes.length + 1)) continue;
      accepted++;
      const parsed = ParsedDocument.fromUser(bytes);
      if (flat.id() !== undefined) expect(flat.id(), text).toBe(parsed.id());
      expect(flat.fits(), text).toBe(refusalOf(() => parsed.check(schema)) === undefined);
      if (!flat.fits()) continue;
      const valuesOf = (field) =>
        [...Array(flat.valueCount).keys()].filter((value) => flat.keys[value].field === field);
      const read = schema.fields.map((field) =>
        valuesOf(field).map((value) => (isNumeric(field) ? flat.number(value, field) : flat.string(value))),
      );
      expect(read, text).toEqual(
        schema.fields.map((field) => (isNumeric(field) ? parsed.numbers(field) : parsed.strings(field))),
      );
    }
  }
  expect(accepted).toBeGreaterThan(3000);
});

test("documents are indexed from their bytes as they are once parsed", async () => {
  const words = (await sample(fc.stringMatching(/^[abAB1]{1,13}$/), 6000)).join(" ");
  const valid = [...(await sample(document, scaled(4000))), `{"body":"${words}"}`].filter(
    (json) => refusalOf(() => new ParsedDocument(json).check(schema)) === undefined,
  );
  const indexOf = (documents: string[]) => {
    const lines = joinLines(documents.map((json) => Buffer.from(json)));
    const file = withScratch(() => buildSegment(schema, Object.keys(documents), lines));
    const { metadata } = new Segment(fileInMemory("segment", file), new SegmentCache({ cacheBytes: 1 }));
    // The fields lie between the stored documents and the footer.
    return Buffer.from(file.subarray(metadata.stored.directory[1], Buffer.from(file).readUInt32LE(file.length - 4)));
  };
  const nested = valid.map((json) => `{"nested":{},${json.slice(1)}`);
  expect(valid.length).toBeGreaterThan(2000);
  expect(indexOf(valid).length).toBeGreaterThan(50_000);
  expect(indexOf(valid).equals(indexOf(nested))).toBe(true);
});
