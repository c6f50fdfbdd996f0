import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { describe, expect, it } from "vitest";
import { folderOf, readPaths } from "./reading.ts";

describe("a folder", () => {
  it("makes a document of each text, Markdown and HTML file, and says what it skipped", async () => {
    const folder = folderOf({
      "b/post.md":
        "---\r\ntitle: Post\r\ntags: [a]\r\nid: 7\r\n---\r\n# Head\r\n\r\nSome **bold** [link](http://x.org).",
      "b/hugo.md": "+++\ndraft = true\n+++\n# Head\ntext",
      "a.html": "<title>T &amp; U</title><style>p{}</style><p>co<b>coa</b></p><td>x<td>y<script>no()</script>",
      "c.txt": "Plain\r\nwords\n",
      "d.txt": Buffer.from("é", "latin1"),
      "e.htm": Buffer.from('<meta charset="windows-1252">é\x80', "latin1"),
      "f.htm": Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><p>é', "latin1"),
      ".git/e.txt": "hidden",
      "logo.png": "",
    });
    const { documents, problems, notes } = await readPaths([folder]);
    const inFolder = (document) => ({ ...document, id: `${basename(folder)}/${document.id}` });
    expect(documents).toEqual(
      [
        { id: "a.html", title: "T & U", body: "cocoa\nx\ny" },
        { id: "b/hugo.md", title: "Head", draft: true, body: "Head\ntext" },
        { id: "b/post.md", title: "Post", tags: ["a"], original_id: 7, body: "Head\nSome bold link." },
        { id: "c.txt", title: "c", body: "Plain\nwords" },
        { id: "e.htm", title: "e", body: "é€" },
        { id: "f.htm", title: "f", body: "é" },
      ].map(inFolder),
    );
    expect(problems).toEqual([expect.stringContaining("--encoding")]);
    expect(notes).toContain("skipped .git, logo.png");
  });

  it("reads Spark's output, with the columns in its folders' names", async () => {
    const folder = folderOf({
      _SUCCESS: "",
      "year=2009/to=a%2Fb/part-0.json": '{"id":1}',
      "year=2009/.part-0.crc": "x",
    });
    expect((await readPaths([folder])).documents).toEqual([{ id: 1, year: 2009, to: "a/b" }]);
  });

  it("gives a column one name, however each table spells it", async () => {
    const folder = folderOf({ "a.csv": "id,Book Title\n1,Tea", "b.csv": "ID,book_title\n2,Rice" });
    expect((await readPaths([folder])).documents).toEqual([
      { id: "1", "Book Title": "Tea" },
      { id: "2", "Book Title": "Rice" },
    ]);
  });

  it("refuses two files that would get one id", async () => {
    const folders = ["x", "y"].map((text) => join(folderOf({ "notes/a.md": text }), "notes"));
    await expect(readPaths(folders)).rejects.toThrow('would share the id "notes/a.md"');
  });
});

describe("a pipe", () => {
  it("loses nothing to its preview, and rejects later cells that contradict it", async () => {
    const pipe = join(folderOf({}), "pipe");
    execFileSync("mkfifo", [pipe]);
    const rows = `1,5,${"x".repeat(10_000)}\n`.repeat(3500);
    const writing = writeFile(pipe, `id,n,text\n${rows}2,007,x\n3,"1,234",x\n4,6,x`);
    const { documents, problems, previewed } = await readPaths([pipe]);
    await writing;
    expect(previewed).toBeLessThan(3500);
    expect(documents.map(({ n }) => n)).toEqual([...Array(3500).fill(5), 6]);
    expect(problems).toEqual([
      expect.stringMatching(/^3502: "007" in "n"/),
      expect.stringMatching(/^3503: .*--decimal/),
    ]);
  });
});
