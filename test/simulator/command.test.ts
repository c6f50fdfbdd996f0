import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { concord, file, inScratch, jsonLines, start } from "../cli/processes.ts";
import { range } from "./archives.ts";

const QUICK = ["--samples", "12", "--model-partitions", "10", "--threads", "1"];
const read = (name) => readFileSync(inScratch(name), "utf8");
const stories = range(90).map((id) => ({
  id,
  title: `cocoa export ${"and more ".repeat(id % 7)}story ${id}`,
  source: id % 3 === 0 ? "" : `wire${id % 4}`,
  date: `2009-0${1 + (id % 3)}-15`,
}));

test("the same seed gives the same output and report on any number of threads, and another seed does not", async () => {
  const run = async (seed, name, threads) => {
    const { status, stdout } = await concord([
      "simulate",
      "--documents",
      "600",
      ...QUICK,
      "--json",
      ...["--seed", seed, "--threads", threads],
      "--report",
      name,
    ]);
    expect(status).toBe(0);
    return { stdout, report: read(name) };
  };
  const [first, again, other] = await Promise.all([
    run("7", "a.html", "1"),
    run("7", "b.html", "2"),
    run("8", "c.html", "1"),
  ]);
  expect(again).toEqual(first);
  const { layouts } = JSON.parse(first.stdout);
  expect(JSON.parse(other.stdout).layouts).not.toEqual(layouts);
  expect(layouts.map(({ by }) => by)).toEqual(["mod", "hash", "digest", "date:date", "field:source"]);
  expect(layouts[0]).toMatchObject({ partitions: 3, speedup: expect.any(Number), identical: { global: 1 } });
});

test("a file is read as import reads it, and its queries come from a log", async () => {
  const rows = [...stories, stories[0], { ...stories[1], id: 99, date: "soon" }].map((it) =>
    Object.values(it).join(";"),
  );
  const { status, stdout, stderr } = await concord([
    ...["simulate", file("stories.csv", ["key;title;source;date", ...rows].join("\r\n"))],
    ...["--id-field", "key", "--field", "date:date", "--by", "date:date,field:source", "--partitions", "3,2", "--json"],
    ...["--queries", file("log.txt", 'cocoa date:2009-02\n{"text": "export", "filter": "date:2009-03"}\n')],
  ]);
  expect(status).toBe(0);
  expect(stderr).toMatch(/stories.csv:93: .*"soon"/);
  expect(stderr).toContain('warning: field:source: 30 of 90 documents (33%) lack "source"');
  const { documents, layouts } = JSON.parse(stdout);
  expect(documents).toBe(90);
  expect(layouts[1]).toMatchObject({ by: "date:date", partitions: 3, speedup: 1 });
});

test("users' text stays text, in the terminal and in the report", async () => {
  const hostile = '</title><script>alert(1)</script>"\u001b[2J';
  const documents = stories.map((it) => ({ id: `<i>${it.id}`, title: `${hostile} ${it.title}`, "<u>": it.source }));
  const { stdout } = await concord([
    ...[
      "simulate",
      file("<b>.jsonl", jsonLines(documents)),
      "--by",
      "field:<u>,hash",
      "--field",
      "<u>:keyword",
      ...QUICK,
    ],
    ...["--queries", file("hostile.txt", `${hostile} more\ncocoa <u>:wire1\n`), "--report", "hostile.html"],
  ]);
  expect(stdout).toMatch(/Worst drift: .*<\/script>"\\u001b/);
  expect(stdout).toContain("Model, not a measurement");
  expect(stdout).not.toContain("\u001b");
  const report = read("hostile.html");
  expect(report).toContain("&#60;script&#62;alert(1)");
  expect(report).not.toMatch(/<script|<u>|<i>\d|<b>\.jsonl|\b(?:src|href)=|url\(/);
});

test("Ctrl-C does not wait for a long computation", async () => {
  const { child, printed, ended } = start(["simulate", "--documents", "1000000"]);
  await printed(/synthetic news/);
  child.kill("SIGINT");
  await ended;
  expect(child.signalCode).toBe("SIGINT");
});

test.each([
  [["--by", "field:author"], '--by field:author: unknown field "author"; the fields are "date", "source", "title"'],
  [["--by", "month"], "Expected mod, hash, digest, date:FIELD or field:FIELD"],
  [["--partitions", "2,0"], "Expected a whole number from 1 to 1024"],
  [["--report", "stories.jsonl"], "the file exists, and is not an earlier report"],
])("%j is refused", async (flags, message) => {
  const { status, stdout, stderr } = await concord(["simulate", file("stories.jsonl", jsonLines(stories)), ...flags]);
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toContain(message);
  expect(read("stories.jsonl")).toBe(jsonLines(stories));
});
