import * as fc from "fast-check";
import { expect, test } from "vitest";
import { TagTable } from "../../proto/tag-table.ts";
import { runs } from "../support/generators/runs.ts";

// Many of these share a slot.
const tag = fc.tuple(fc.nat(2), fc.nat(3)).map(([slot, lap]) => slot + lap * 1024);

test("a table of tags behaves as a Map does", async () => {
  const property = fc.property(fc.array(fc.tuple(tag, fc.boolean()), { size: "medium" }), (steps) => {
    const [table, map] = [new TagTable(), new Map()];
    for (const [entry, [key, isSet]] of steps.entries()) {
      expect(table.get(key)).toBe(map.get(key));
      if (isSet) {
        table.set(key, entry);
        map.set(key, entry);
      } else {
        expect(table.take(key)).toBe(map.get(key));
        map.delete(key);
      }
      expect(table.entries().sort()).toEqual([...map].sort());
    }
  });
  await fc.assert(property, runs(100));
});
