import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readFile } from "./reading.ts";

const CLEAN = 'id,name,price,day,ok\n1,"Café, “x”",1234.5,2009-03-14,true\n2,Tea,0.25,2009-04-03,false\n';
const DOCUMENTS = [
  { id: "1", name: "Café, “x”", price: 1234.5, day: "2009-03-14", ok: true },
  { id: "2", name: "Tea", price: 0.25, day: "2009-04-03", ok: false },
];
const GERMAN = 'id;name;price;day;ok\n1;"Café, “x”";1.234,5;14.03.2009;TRUE\n2;Tea;0,25;03.04.2009;FALSE\n';
const WINDOWS = Buffer.from(CLEAN.replace("“", "\x93").replace("”", "\x94"), "latin1");

const read = (content, options) => readFile("a.csv", content, options);
const column = async (cells, options) =>
  (
    await read(`id,v\n${cells.map((cell, id) => `${id},"${cell.replaceAll('"', '""')}"`).join("\n")}`, options)
  ).documents.map(({ v }) => v);

describe("a table as people save it", () => {
  it.each([
    ["clean", CLEAN],
    ["gzipped", gzipSync(CLEAN)],
    ["with a byte order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
    ["with CR", CLEAN.replaceAll("\n", "\r")],
    ["in UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
    ["in big-endian UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16()],
    ["in Windows-1252", WINDOWS, { encoding: "windows-1252" }],
    ["by German Excel", GERMAN],
    ["with tabs", GERMAN.replaceAll(";", "\t")],
    ["with a sep= line", `sep=:\n${GERMAN.replaceAll(";", ":")}`],
    ["under a title", `Prices, March\n\n${CLEAN}`],
    ["under a padded title", `Prices,,,,\n,,,,\n${CLEAN}`],
    ["in a code block", ["```csv\n", CLEAN, "```"].join("")],
    ["with blank rows", CLEAN.replaceAll("\n", "\n\n,,,,\n")],
    ["with trailing delimiters", CLEAN.replaceAll("e\n", "e,\n")],
    ["with spaces after delimiters", CLEAN.replace(/,(?! )/g, ", ")],
    ["with another header", CLEAN.replace("id,name", " ID ,Na_me"), { types: { name: "text" } }],
    ["with its header repeated", CLEAN.replace("\n2", "\nid,name,price,day,ok\n2")],
    ["with no header", CLEAN.replace(/.*\n/, ""), { columns: ["id", "name", "price", "day", "ok"] }],
    ["with American dates", CLEAN.replace("2009-03-14", "3/14/2009").replace("2009-04-03", "4/3/2009")],
    ["with named months", CLEAN.replace("2009-03-14", "14-Mar-09").replace("2009-04-03", '"April 3, 2009"')],
    ["with thousands separators", CLEAN.replace("1234.5", '"1,234.5"')],
  ])("gives the same documents %s", async (_, content, options) => {
    expect(await read(content, options)).toMatchObject({ documents: DOCUMENTS, problems: [] });
  });

  it.each([
    [WINDOWS, /not valid UTF-8.*--encoding/],
    [Buffer.from(CLEAN, "utf16le"), /--encoding utf-16le/],
    ["id,v\n1,03/04/2009", /a.csv:2: "03\/04\/2009" in "v".*--date-format/],
    ["id,v\n1,13/04/2009\n2,04/13/2009", /a.csv:2: .*unlike a later cell.*--date-format/],
    ['id,v\n1,5\n2,"1,234"', /a.csv:3: "1,234" in "v".*--decimal/],
    ["id;v\n1;1.234", /--decimal/],
    ["1,tea\n2,coffee", /"1" looks like a value.*--columns/],
    ['id,v\n1,a\n2,"b\n3,c', /a.csv:3: a quote is never closed/],
    ["name\nSmith; J\nDoe; K", /a.csv:1: either this line or line 2.*--header-line/],
    ["PK\x03\x04", /workbook/],
  ])("names the cause and the flag for %j", (content, message) => expect(read(content)).rejects.toThrow(message));

  it("gives back any text that was quoted, on the right lines", async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'a é,;\t"', "\n", "\r\n") }).map((text) => `x${text}`);
    const property = fc.property(fc.array(cell, { minLength: 1 }), async (cells) => {
      expect(await column(cells)).toEqual(cells);
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
    expect((await read('id,v\r\n1,"a\r\nb"\r\n\r\n2,c')).lines).toEqual([2, 5]);
  });

  it("names repeated and empty columns apart", async () => {
    const { documents } = await read("id,a,,a,a_2,__proto__\n1,p,q,r,s,t");
    expect(Object.keys(documents[0])).toEqual(["id", "a", "column_3", "a_3", "a_2", "__proto__"]);
  });

  it("takes short rows and rejects long ones", async () => {
    const { documents, problems } = await read("id,a,b\n1,x,2\n2,y\n3,x,y,z\n4,z,5");
    expect(documents).toEqual([
      { id: "1", a: "x", b: 2 },
      { id: "2", a: "y" },
      { id: "4", a: "z", b: 5 },
    ]);
    expect(problems).toEqual([expect.stringMatching(/^4: the row has 4 cells/)]);
  });

  it("keeps the header of one column when a row has a comma", async () => {
    const { documents, problems } = await read("name\nSmith, J\nDoe\nRoe");
    expect([documents, problems.length]).toEqual([[{ name: "Doe" }, { name: "Roe" }], 1]);
  });

  it("rejects a row of totals, and says which cell made a column text", async () => {
    const { documents, problems, notes } = await read("id,a,b\n1,2,3\n2,4,5\n3,#REF!,1\nTotal,,9");
    expect(documents.map(({ a }) => a)).toEqual(["2", "4", "#REF!"]);
    expect(problems).toEqual([expect.stringMatching(/^5: .*totals/)]);
    expect(notes).toContain('"a" is read as text, because of "#REF!" on line 4');
  });

  it("reads Python's lists of floats, and says why others are text", async () => {
    const column = (...cells) => `id,v\n${cells.map((cell, id) => `${id},"${cell}"\n`).join("")}`;
    const { documents } = await read(column("[np.float32(0.5), np.float32(-1e-05)]", "[0.5, nan]", "[nan  2.]"));
    expect(JSON.stringify(documents.map(({ v }) => v))).toBe("[[0.5,-0.00001],[0.5,null],[null,2]]");
    expect((await read(column("[0.5, inf]", "[1.5]", "[2.5]"))).notes).toContain('"[0.5, inf]" on line 2');
    const cut = column("[ 0.1 -0.2  3.e-05 ...  0.4\n 0.5  0.6 ]");
    expect((await read(cut)).notes).toContain('NumPy wrote "..."');
    await expect(readFile("a.csv", cut, { types: { v: "vector" } })).rejects.toThrow(/a.csv:2: .*NumPy wrote/);
  });

  it("never lets a stray quote swallow a row", async () => {
    const tabs = await readFile("a.tsv", 'id\tv\n1\t"open\n2\ta 5" disk\n');
    expect(tabs.documents.map(({ v }) => v)).toEqual(['"open', 'a 5" disk']);
    expect((await read('id,v\n1,a 5" disk\n2,"a, b"')).documents.map(({ v }) => v)).toEqual(['a 5" disk', "a, b"]);
    expect((await read('id,v\n1,"open\n2,a 5" disk\n')).problems).toEqual([expect.stringMatching(/^2: a stray quote/)]);
  });
});

describe("a column's type", () => {
  it.each([
    [
      ["007", "12"],
      ["007", "12"],
    ],
    [["007", "12"], [7, 12], { types: { v: "number" } }],
    [["7", "12"], ["7", "12"], { types: { v: "keyword" } }],
    [
      ["1", "", "NA", ".5"],
      [1, undefined, undefined, 0.5],
    ],
    [
      ["NA", "DE"],
      ["NA", "DE"],
    ],
    [["1.234"], [1.234]],
    [
      ["(17.75)", "2.5-"],
      [-17.75, -2.5],
    ],
    [["(1)"], ["(1)"]],
    [["1,234"], [1234], { decimal: "point" }],
    [["1,234"], [1.234], { decimal: "comma" }],
    [
      ["1,234", "1,234,567"],
      [1234, 1234567],
    ],
    [["192.168.100.200"], ["192.168.100.200"]],
    [["1.2.10"], ["1.2.10"]],
    [["+442079460000"], ["+442079460000"]],
    [["03/04/2009"], ["2009-04-03"], { dateFormat: "dmy" }],
    [
      ["3/14/2009 12:05 AM", "3/4/2009 1:05:09 PM"],
      ["2009-03-14T00:05:00", "2009-03-04T13:05:09"],
    ],
    [
      ['["a", "b"]', "['c', \"d's\"]", "[]"],
      [["a", "b"], ["c", "d's"], []],
    ],
    [
      ["[1]", "[sic]"],
      ["[1]", "[sic]"],
    ],
    [['="007"'], ["007"]],
  ])("reads %j as %j", async (cells, values, options) => expect(await column(cells, options)).toEqual(values));

  it("follows from the last line too", async () => {
    const { documents } = await read(`id,a,b\n${"1,2,3\n".repeat(100_000)}2,é,"0,5"`);
    expect([documents[0], documents.at(-1)]).toEqual([
      { id: "1", a: "2", b: 3 },
      { id: "2", a: "é", b: 0.5 },
    ]);
  });

  it("keeps every digit, and rejects an id that has lost some", async () => {
    const { texts, problems } = await read("id,n\n18446744073709551615,9007199254740993\n007,1.10\n1.23E+17,1");
    expect(texts).toEqual(['{"id":"18446744073709551615","n":9007199254740993}', '{"id":"007","n":1.10}']);
    expect(problems).toEqual([expect.stringMatching(/^4: "1.23E\+17" in "id" .*rounded/)]);
  });
});
