/** Crowded dictionaries, where every shortcut to a set's members has near misses on both sides. */
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { SOUND_ENCODER } from "../../core/analysis/sounds.ts";
import { BODY_ONLY, createCollection } from "../support/documents.ts";
import { expectExact } from "../support/expectations.ts";
import { sample, scaled } from "../support/generators/runs.ts";
import { Interceptor, localCluster } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";

const spelled = (letters: string, minLength: number, maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...letters), minLength, maxLength, size: "max" });
// Two of the letters take two code units each, and two are 32 apart.
const word = spelled("abcdeрѡ𐐨𐐩", 1, 7);
const words = await sample(word, 4000);
const documents = Array.from({ length: 1500 }, (_, id) => ({
  id,
  body: [words[id], words[id + 1500], words[(id * id) % 4000], ...(id % 9 === 0 ? [words[id]] : [])].join(" "),
}));
const oracle = new Oracle(BODY_ONLY, documents);

test("a fuzzy word finds every word within its distance", async () => {
  const collection = await createCollection((await localCluster({ partitions: 2 })).broker, BODY_ONLY, documents);
  for (const [fuzzy, distance] of await sample(fc.tuple(word, fc.constantFrom(0, 1, 2, 2)), scaled(80))) {
    await expectExact(collection, oracle, { query: { fuzzy, distance }, count: true });
  }
});

test("a fuzzy word finds its neighbours on both sides of the longest length that is told apart", async () => {
  const long = [251, 252, 253, 254, 255, 256, 257, 258, 259].map((id) => ({ id, body: "ab".repeat(130).slice(0, id) }));
  const collection = await createCollection((await localCluster({ partitions: 1 })).broker, BODY_ONLY, long);
  for (const { body } of long) {
    await expectExact(collection, new Oracle(BODY_ONLY, long), { query: { fuzzy: body, distance: 2 }, count: true });
  }
});

test("a pattern finds every word that fits it", async () => {
  const collection = await createCollection((await localCluster({ partitions: 2 })).broker, BODY_ONLY, documents);
  const piece = spelled("abc𐐨", 0, 2);
  const pattern = fc.tuple(piece, fc.constantFrom("*", "*", "?", "*a*", "?*"), piece).map((parts) => parts.join(""));
  for (const wildcard of (await sample(pattern, scaled(80))).filter((text) => /[^*?]/.test(text))) {
    await expectExact(collection, oracle, { query: { wildcard }, count: true });
  }
});

test("a correction is chosen among every word that sounds the same", async () => {
  const latin = spelled("bpfkcaei", 4, 5);
  const vocabulary = [...new Set(await sample(latin, 2000))].sort();
  const interceptor = new Interceptor();
  const { broker } = await localCluster({ partitions: 1, wrap: interceptor.wrap });
  const { name } = await createCollection(broker, BODY_ONLY, [{ id: 1, body: vocabulary.join(" ") }]);
  let found: string[] = [];
  interceptor.handle = async ({ args, proceed }) => {
    const reply = await proceed();
    const at = args[0]?.facets?.findIndex(({ members }) => members.rule === "sounds") ?? -1;
    if (at >= 0) found = reply.result.facets[at].values;
    return reply;
  };
  // Words are alike only if their first two letters start with the same sound too.
  const soundOf = (text: string) => SOUND_ENCODER.encode(text.slice(0, 2))[0][0] + SOUND_ENCODER.encode(text)[0];
  const sounds = vocabulary.map(soundOf);
  let alike = 0;
  for (const text of (await sample(latin, 2000 + scaled(60))).filter((each) => !vocabulary.includes(each))) {
    await broker.suggest(name, { text, completions: 0 });
    const sound = soundOf(text);
    expect(found, text).toEqual(vocabulary.filter((_, at) => sounds[at] === sound).slice(0, 48));
    alike += found.length;
  }
  expect(alike).toBeGreaterThan(50);
});
