import { expect, test } from "vitest";
import { BODY_ONLY, bodies, TestCollection } from "../support/documents.ts";
import { expectFailure } from "../support/expectations.ts";
import { onEveryTransport } from "../support/transports.ts";

onEveryTransport((concord) => {
  test("collections take their new names all together, or not at all", async () => {
    const one = await concord.collection(BODY_ONLY, bodies("cocoa"));
    const two = await concord.collection(BODY_ONLY, bodies("tea", "coffee"));
    const rename = (...pairs: string[][]) =>
      concord.service.renameCollections({ renames: pairs.map(([from, to]) => ({ from, to })) });
    await expectFailure(rename([one.name, two.name]), "ALREADY_EXISTS", two.name);
    await expectFailure(rename([one.name, "x"], ["absent", "y"]), "NOT_FOUND", "absent");
    await expectFailure(rename([one.name, "x"], [two.name, "x"]), "INVALID_ARGUMENT", "twice");
    await expectFailure(rename([one.name, "x"], [one.name, "y"]), "INVALID_ARGUMENT", "twice");
    await expectFailure(rename([one.name, "a/b"]), "INVALID_ARGUMENT", "cannot name");
    expect([await one.total(), await two.total()]).toEqual([1, 2]);

    expect(await rename([one.name, "old"], [two.name, one.name])).toMatchObject([{ name: "old" }, { name: one.name }]);
    expect([await one.total(), await new TestCollection(concord.service, "old").total()]).toEqual([2, 1]);
    await expectFailure(two.total(), "NOT_FOUND");
  });
});
