import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createCollection } from "../support/documents.ts";
import { expectExact } from "../support/expectations.ts";
import { given, sometimes } from "../support/generators/choices.ts";
import { sample, scaled } from "../support/generators/runs.ts";
import { filters, searches } from "../support/generators/searches.ts";
import { FULL_STORIES, story, TEXT_FIELDS, WORDS, zipfian } from "../support/generators/stories.ts";
import { LAYOUTS, localCluster, TINY } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";
import { toRequest } from "../support/oracle/query-tree.ts";
import { fold, tokenize } from "../support/oracle/text.ts";

const written = await sample(story, 300);
const live = new Map(written.map((document) => [String(document.id), document]));
const oracle = new Oracle(FULL_STORIES, live.values());
/** Likelier than any live word for some of what is typed, until they are deleted. */
const doomed = Array.from({ length: 40 }, (_, at) => ({ id: 1000 + at, body: "cocoon exporter koffie trane" }));

/** Every version of every document, a restart, and deletes that no merge has swept up yet. */
async function withHistory(partitions: number) {
  const cluster = await localCluster({ partitions, tuning: TINY });
  const stories = await createCollection(cluster.broker, FULL_STORIES, doomed);
  for (let from = 0; from < written.length; from += 30) await stories.write(written.slice(from, from + 30));
  await stories.write(doomed);
  await stories.write([...live.values()]);
  await cluster.compact();
  await cluster.restart(0);
  await stories.write([...live.values()].slice(0, 5));
  await Promise.all(doomed.map(({ id }) => stories.delete(id)));
  return stories;
}

const word = zipfian(WORDS).filter((text) => !/[-.]/.test(text));
const options = given({
  fields: sometimes(2, fc.subarray(TEXT_FIELDS, { minLength: 1 })),
  filter: sometimes(3, filters()),
});

test.each(LAYOUTS)("%i partitions suggest and find the like from live documents alone", async (partitions) => {
  const stories = await withHistory(partitions);
  const fresh = await createCollection((await localCluster({ partitions: 1 })).broker, FULL_STORIES, [
    ...live.values(),
  ]);
  async function suggest(text: string, { fields, filter }, completions: number) {
    const request = { ...toRequest({ filter }), text, fields, completions };
    const answer = await stories.service.suggest(stories.name, request);
    expect(answer, JSON.stringify(request)).toEqual(await fresh.service.suggest(fresh.name, request));
    return answer;
  }

  let completed = 0;
  const typing = fc.tuple(fc.array(word, { maxLength: 2 }), word, fc.integer({ min: 1, max: 4 }), options);
  for (const [earlier, last, length, { fields, filter }] of await sample(typing, scaled(60))) {
    const prefix = [...last].slice(0, length).join("");
    const text = [...earlier, prefix].join(" ");
    const { completions } = await suggest(text, { fields, filter }, length + 1);
    const weights = fields && Object.fromEntries(fields.map((name) => [name, 1]));
    expect(
      completions.map(({ word, count }) => ({ word: fold(word), count })),
      JSON.stringify({ ...toRequest({ filter }), text, fields }),
    ).toEqual(oracle.completions(earlier, prefix, length + 1, { fields: weights, filter }));
    completed += Number(completions.length > 0);
  }
  expect(completed).toBeGreaterThan(20);

  let corrected = 0;
  const typo = fc.constantFrom("cocoon", "exporter", "koffie", "trane", "cokoa", "expotr", "gatteau", "trad", "zzzz");
  for (const [text, { fields, filter }] of await sample(fc.tuple(typo, options), scaled(30))) {
    const { didYouMean } = await suggest(text, { fields, filter }, 0);
    if (didYouMean === undefined) continue;
    const [correction] = tokenize(didYouMean);
    expect(oracle.completions([], correction, 100, { filter }).map(({ word }) => word)).toContain(correction);
    corrected++;
  }
  expect(corrected).toBeGreaterThan(10);

  const like = given({ id: fc.constantFrom(...live.keys()), words: sometimes(2, fc.integer({ min: 1, max: 8 })) });
  for (const [{ query: _, text: __, ...search }, source] of await sample(fc.tuple(searches(), like), scaled(40))) {
    await expectExact(stories, oracle, { ...search, like: source });
  }
});
