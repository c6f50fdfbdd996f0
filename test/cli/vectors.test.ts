import { parquetWriteBuffer } from "hyparquet-writer";
import { beforeAll, describe, expect, it } from "vitest";
import { numbered } from "../support/documents.ts";
import { randomVector } from "../support/generators/vectors.ts";
import { concord, file, jsonLines, serve } from "./processes.ts";

const ROWS = numbered(30, (id) => ({ v: randomVector(32, id) }));

let address: string;
async function run(collection, args, options?) {
  const result = await concord([...args, "--collection", collection, "--broker", address, "--json"], options);
  return { ...result, ...JSON.parse(result.stdout || "{}") };
}
const idsOf = ({ hits }) => hits.map(({ id }) => id);

beforeAll(async () => {
  ({ address } = await serve("data", "--partitions", "2", "--vector-mb", "1"));
});

describe.concurrent("vectors on the command line", () => {
  it("merges a Parquet column of floats in as an inferred field, searches it and verifies it", async () => {
    const texts = ROWS.map(({ id }) => ({ id, body: `cocoa story ${id} of many` }));
    await run("news", ["import", file("news.jsonl", jsonLines(texts))]);
    const schema = [
      { name: "root", num_children: 2 },
      { name: "id", type: "INT32", repetition_type: "REQUIRED" },
      { name: "v", repetition_type: "OPTIONAL", converted_type: "LIST", num_children: 1 },
      { name: "list", repetition_type: "REPEATED", num_children: 1 },
      { name: "element", repetition_type: "OPTIONAL", type: "FLOAT" },
    ];
    const columnData = ["id", "v"].map((name) => ({ name, data: ROWS.map((row) => row[name]) }));
    await run("news", [
      "import",
      file("v.parquet", Buffer.from(parquetWriteBuffer({ columnData, schema }))),
      "--merge",
    ]);

    const [byFile, fused, verified, printed] = await Promise.all([
      run("news", ["search", "--vector", `v=@${file("query.json", `\ufeff${JSON.stringify(ROWS[7].v)}\r\n`)}`]),
      run("news", ["search", "9", "--vector", "v=7", "--fusion", "score,weight=0.25,window=3"]),
      run("news", ["verify", "--samples", "40"]),
      concord(["search", "--vector", "v=7", "--collection", "news", "--broker", address]),
    ]);
    expect(byFile.hits[0]).toEqual({ id: "7", score: 1, document: { ...texts[7], ...ROWS[7] } });
    expect(idsOf(fused)).toEqual([...new Set(["9", ...idsOf(byFile).slice(1, 4)])]);
    expect(printed.stdout).toContain("   v: 32 numbers\n");
    expect(verified).toMatchObject({ status: 0, identical: 40 });
  });

  it("takes the dimensions that --field leaves out from the commonest list, on a pipe too", async () => {
    const input = 'id,v\n1,"[1]"\n2,"[ 3.  \n 4.e+00]"\n3,"[0, 0]"\n4,\n';
    const loaded = await run("short", ["import", "-", "--field", "v:vector:l2"], { input });
    expect(loaded).toMatchObject({
      written: 3,
      rejected: [{ line: 2, message: expect.stringContaining("2 dimensions, not 1") }],
    });
    const search = () => run("short", ["search", "--vector", "v=[6,8]"]);
    expect((await search()).hits.map(({ score }) => score)).toEqual([-5, -10]);
    await run("short", ["reindex", "--field", "v:vector:dot"]);
    expect((await search()).hits.map(({ score }) => score)).toEqual([50, 0]);
    const unknown = await run("short", ["reindex", "--field", "other:vector"]);
    expect(unknown.stderr).toContain("--field other:vector:384");
  });
});
