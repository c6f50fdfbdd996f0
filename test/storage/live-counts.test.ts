import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Deletions } from "../../backend/segment/deletions.ts";
import { PostingList } from "../../backend/segment/posting-list.ts";
import { runs } from "../support/generators/runs.ts";

const DOCS = 30_000;
/** Coprime with `DOCS`, so that its multiples visit every document once. */
const STRIDE = 7919;

test("a list counts its live documents at any moment, whichever it was asked about before", async () => {
  const deletes = fc.array(fc.constantFrom(1, 5, 20, 700, 1024, 1500), { minLength: 1, maxLength: 12 });
  const property = fc.property(
    fc.constantFrom(1, 3, 50, 70, 5000),
    deletes,
    fc.array(fc.nat()),
    (gap, sizes, asked) => {
      const docs = Array.from({ length: Math.floor(DOCS / gap) }, (_, index) => index * gap);
      const list = new PostingList(docs.length, DOCS, (into) => into.set(docs));
      const moments = [Deletions.none(DOCS)];
      for (const size of sizes) {
        const last = moments[moments.length - 1];
        moments.push(
          last.with(Int32Array.from({ length: size }, (_, index) => ((last.count + index) * STRIDE) % DOCS)),
        );
      }
      for (const deletions of [...moments, ...asked.map((index) => moments[index % moments.length])]) {
        expect(list.liveCount(deletions)).toBe(docs.filter((doc) => !deletions.has(doc)).length);
      }
    },
  );
  await fc.assert(property, runs(60));
});
