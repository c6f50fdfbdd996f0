import * as fc from "fast-check";
import { expect, test } from "vitest";
import { PostingList } from "../../backend/segment/posting-list.ts";
import { runs } from "../support/generators/runs.ts";

const DOCS = 5000;
const doc = fc.nat(DOCS - 1);

test.each([
  { kind: "sparse", minLength: 1, maxLength: 70 },
  { kind: "dense", minLength: 100, maxLength: 400 },
])("a $kind list finds a batch of documents where a scan does", async ({ kind, ...size }) => {
  const property = fc.property(fc.uniqueArray(doc, { ...size, size: "max" }), fc.array(doc), (unsorted, others) => {
    const docs = unsorted.toSorted((left, right) => left - right);
    const list = new PostingList(docs.length, DOCS, (into) => into.set(docs));
    expect(list.isDense).toBe(kind === "dense");
    const batch = [0, ...others, ...unsorted.flatMap((it) => [it, it ^ 1]), DOCS - 1];
    const [places, indexes] = [new Int32Array(batch.length), new Int32Array(batch.length)];
    const held = list.locate(Int32Array.from(batch), batch.length, places, indexes);
    expect(Array.from({ length: held }, (_, at) => [places[at], indexes[at]])).toEqual(
      batch.map((it, place) => [place, docs.indexOf(it)]).filter(([, index]) => index >= 0),
    );
  });
  await fc.assert(property, runs(50));
});
