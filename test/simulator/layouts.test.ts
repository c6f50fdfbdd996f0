import { expect, test } from "vitest";
import { drawWorkload, sampleOfLog } from "../../tools/simulator/draw-workload.ts";
import { idWarning } from "../../tools/simulator/id-patterns.ts";
import { caveatsOf } from "../../tools/simulator/layouts.ts";
import { movesOf } from "../../tools/simulator/moves.ts";
import { archiveOf, layoutIn, range, simulated } from "./archives.ts";

const day = (number) => new Date(Date.UTC(2009, 0, 1 + number)).toISOString().slice(0, 10);
const daily = (days) => archiveOf(range(days).map((id) => ({ id, title: "cocoa", date: day(id) })));
const sizes = (placement, count) => range(count).map((at) => placement.filter((it) => it === at).length);

test("date ranges are consecutive and equal, whatever the order of arrival", () => {
  const archive = archiveOf([7, 2, 9, 0, 4, 11].map((at, id) => ({ id, date: day(at) })));
  expect([...layoutIn(archive, "date:date").place(3)]).toEqual([1, 0, 2, 0, 1, 2]);
});

test("a cut moves to the start of a month that is near, and to no other", () => {
  expect(sizes(layoutIn(daily(90), "date:date").place(3), 3)).toEqual([31, 28, 31]);
  expect(sizes(layoutIn(daily(90), "date:date").place(2), 2)).toEqual([45, 45]);
});

test("a value is never split, and the documents without one stay together", () => {
  const sources = [..."aaaaabbbccd", null, ""];
  const layout = layoutIn(archiveOf(sources.map((source, id) => ({ id, source }))), "field:source");
  expect(layout.place(3).join("")).toBe("0000011122122");
  expect(caveatsOf(layout, 3)).toEqual([
    'field:source: 2 of 13 documents (15%) lack "source", and all of them go to one partition.',
  ]);
});

test("a digest depends on the content, and not on the id or the order of keys", () => {
  const documents = range(40).flatMap((at) => [
    { id: at, title: `story ${at}`, source: "a" },
    { source: "a", title: `story ${at}`, id: `copy-${at}` },
  ]);
  const placement = layoutIn(archiveOf(documents), "digest").place(4);
  expect(placement.filter((_, at) => at % 2 === 0)).toEqual(placement.filter((_, at) => at % 2 === 1));
  expect(new Set(placement).size).toBe(4);
});

test.each([
  ["date:when", '--by date:when: unknown field "when"; the fields are "date", "source", "title"'],
  ["date:title", '"title" is a text field; --field title:date reads it as a date'],
  ["field:source", 'no document has "source"'],
])("%s is refused", (by, message) => {
  expect(() => layoutIn(daily(5), by)).toThrow(message);
});

test("the documents that move are counted", () => {
  const moved = (by, counts) =>
    movesOf(layoutIn(daily(24), by), counts).map(({ from, to, documents }) => [from, to, documents]);
  expect(moved("mod", [3])).toEqual([
    [3, 4, 18],
    [3, 6, 12],
  ]);
  // Each range is halved, and one half stays, although all but the first get another number.
  expect(moved("date:date", [2, 4, 8])).toEqual([
    [2, 4, 12],
    [4, 8, 12],
  ]);
});

test.each([
  ["even", (at) => 2 * at, "they are all even, so of 2 partitions, one would hold 100%"],
  ["strided", (at) => 3 + 10 * at, "they differ only by multiples of 10"],
  ["strided by a large prime", (at) => 101 * at, "shares a factor with 101"],
  [
    "timestamps",
    (at) => (1700000000000n + BigInt(at * at)) << 22n,
    "multiples of 4,194,304 (their low 22 bits are zero)",
  ],
  [
    "timestamps with a rare sequence number",
    (at) => (BigInt(at) << 22n) + BigInt(at % 10 === 0),
    "low bits are mostly zero",
  ],
])("ids that are %s defeat mod", (_, idOf, message) => {
  expect(
    idWarning(
      range(1000).map((at) => String(idOf(at))),
      [3],
    ),
  ).toContain(message);
});

test.each([
  ["consecutive", range(1000).map(String)],
  ["hashed", range(1000).map((at) => `story-${2 * at}`)],
  ["too few to tell", ["2", "4", "8"]],
])("ids that are %s get no warning", (_, ids) => {
  expect(idWarning(ids, [3, 1000])).toBeUndefined();
});

test("with even ids, mod leaves half of the partitions empty, and hash is recommended", async () => {
  const archive = archiveOf(range(400).map((at) => ({ id: 2 * at, title: `cocoa word${at % 7}` })));
  const { layouts, recommendation } = await simulated(archive, "mod,hash", { partitions: [4], samples: 5 });
  expect(layouts[0].byPartition.map(({ documents }) => documents)).toEqual([200, 0, 200, 0]);
  expect(layouts[0]).toMatchObject({ idle: 0.5, imbalance: { documents: 2 } });
  expect(recommendation[0]).toMatch(/^Use hash .*because these ids defeat mod/);
});

test("drawn queries filter on a month, or within one month on a day", () => {
  const filters = (archive) =>
    drawWorkload(archive, [undefined, archive.schema.find("date")], 2, 1).map(({ filter }) => filter);
  expect(filters(daily(90))).toEqual([undefined, expect.stringMatching(/^date:2009-0[123]$/)]);
  expect(filters(daily(20))).toEqual([undefined, expect.stringMatching(/^date:2009-01-\d\d$/)]);
});

test("queries are drawn only from documents that have words", () => {
  const untitled = range(20).map((id) => ({ id, title: id % 2 === 0 ? undefined : " - " }));
  const drawn = (documents) => drawWorkload(archiveOf(documents), [undefined], 5, 1);
  expect(drawn([...untitled, { id: 20, title: "cocoa" }])).toEqual(Array(5).fill({ text: "cocoa" }));
  expect(() => drawn(untitled)).toThrow("no document has text");
});

test("a sample of a log has the size asked for, in the log's order", () => {
  const sample = sampleOfLog(range(100), 10, 1);
  expect(new Set(sample).size).toBe(10);
  expect(sample).toEqual(sample.toSorted((left, right) => left - right));
  expect(sampleOfLog(range(3), 10, 1)).toEqual([0, 1, 2]);
});
