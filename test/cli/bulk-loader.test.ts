import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { bulkLoad } from "../../client/bulk-loader.ts";
import { ConcordError } from "../../core/errors.ts";
import { splitLines } from "../../core/json-lines.ts";

const row = (document) => ({ json: Buffer.from(JSON.stringify(document)) });
const parse = (jsonLines) => Array.from(splitLines(jsonLines), ({ bytes }) => JSON.parse(bytes.toString()));

describe("the bulk loader", () => {
  it("lets the later row win, however batches are delayed and fail", async () => {
    const fate = fc.record({ delayMs: fc.nat(4), fails: fc.constantFrom("", "", "", "", "", "before", "after") });
    const ids = fc.array(fc.nat(12), { minLength: 20, maxLength: 40 });
    const property = fc.property(ids, fc.array(fate, { minLength: 8 }), async (ids, fates) => {
      const stored = new Map();
      const service = {
        async writeDocuments(_, jsonLines) {
          const { delayMs, fails } = fates.pop() ?? { delayMs: 0, fails: "" };
          await sleep(delayMs);
          const documents = parse(jsonLines);
          if (fails !== "before") for (const { id, version } of documents) stored.set(Number(id), version);
          if (fails) throw new ConcordError("UNAVAILABLE", "partition 1 is down");
          return { written: documents.length, replaced: 0, rejected: [] };
        },
      };
      // 7 and "7" are one id.
      const rows = ids.map((id, version) => row({ id: version % 2 ? id : String(id), version }));
      expect(await bulkLoad(service, "c", [rows], { batchBytes: 40 })).toEqual({
        written: ids.length,
        replaced: 0,
        rejected: 0,
      });
      expect(stored).toEqual(new Map(ids.map((id, version) => [id, version])));
    });
    await fc.assert(property, { seed: 1, numRuns: 8 });
  });

  it("keeps several batches in flight, and reads no further ahead", async () => {
    let [read, written, inFlight, mostInFlight, furthestAhead] = [0, 0, 0, 0, 0];
    const service = {
      async writeDocuments() {
        mostInFlight = Math.max(mostInFlight, ++inFlight);
        await sleep(1);
        furthestAhead = Math.max(furthestAhead, read - written++);
        inFlight--;
        return { written: 1, replaced: 0, rejected: [] };
      },
    };
    function* chunks() {
      while (read < 50) yield [row({ id: read++ })];
    }
    await bulkLoad(service, "c", chunks(), { batchBytes: 1, parallelism: 3 });
    expect({ written, mostInFlight, furthestAhead }).toEqual({ written: 50, mostInFlight: 3, furthestAhead: 4 });
  });

  it("hands back the rejected rows in order, whoever rejected them", async () => {
    const service = {
      async writeDocuments(_, jsonLines) {
        const bad = [...splitLines(jsonLines)].filter(({ bytes }) => bytes.includes("bad"));
        const rejected = bad.map(({ number }) => ({ line: number, message: "bad value" }));
        return { written: parse(jsonLines).length - bad.length, replaced: 0, rejected };
      },
    };
    const rows = [
      { json: Buffer.from('{\n  "id": 1\n}') },
      row({ id: 2, value: "bad" }),
      row({ title: "no id" }),
      { ...row({ id: 4 }), problem: "too many columns" },
      row({ id: 5, value: "bad" }),
    ];
    const seen = [];
    const onRejected = (rejected, message) => seen.push([rows.indexOf(rejected), message]);
    expect(await bulkLoad(service, "c", [rows], { onRejected })).toEqual({ written: 1, replaced: 0, rejected: 4 });
    expect(seen).toEqual([
      [1, "bad value"],
      [2, 'the document has no "id"'],
      [3, "too many columns"],
      [4, "bad value"],
    ]);
  });

  it("reports no progress past a batch that failed, though later ones were written", async () => {
    const service = {
      async writeDocuments(_, jsonLines) {
        const [{ id }] = parse(jsonLines);
        if (id !== 2) return { written: 1, replaced: 0, rejected: [] };
        await sleep(20);
        throw new ConcordError("DATA_LOSS", "a file is damaged");
      },
    };
    const seen = [];
    const rows = [1, 2, 3, 4].map((id) => row({ id }));
    const onProgress = ({ written }) => seen.push(written);
    await expect(bulkLoad(service, "c", [rows], { batchBytes: 1, onProgress })).rejects.toThrow("damaged");
    expect(seen).toEqual([1]);
  });

  it.each([
    ["PERMISSION_DENIED", false],
    ["RESOURCE_EXHAUSTED", true],
    ["UNAVAILABLE", true],
  ])("gives up on lasting %s, and sends no later row of the same id", async (code, retries) => {
    const versions = [];
    const service = {
      async writeDocuments(_, jsonLines) {
        versions.push(parse(jsonLines)[0].version);
        throw new ConcordError(code, "no");
      },
    };
    const rows = [1, 2, 3].map((version) => row({ id: 1, version }));
    await expect(bulkLoad(service, "c", [rows], { batchBytes: 1, retryForMs: 100 })).rejects.toMatchObject({ code });
    expect(new Set(versions)).toEqual(new Set([1]));
    expect(versions.length > 1).toBe(retries);
  });
});
