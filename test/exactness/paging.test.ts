import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createCollection } from "../support/documents.ts";
import { expectPages } from "../support/expectations.ts";
import { sample, scaled } from "../support/generators/runs.ts";
import { searches } from "../support/generators/searches.ts";
import { FULL_STORIES, story } from "../support/generators/stories.ts";
import { LAYOUTS, localCluster, TINY } from "../support/local-clusters.ts";
import { Oracle } from "../support/oracle/oracle.ts";

const batches = await sample(fc.array(story, { minLength: 3, maxLength: 3 }), 500);

test.each(LAYOUTS)(
  "on %i partitions, a cursor's pages are slices of the ranking that it began on",
  async (partitions) => {
    const cluster = await localCluster({ partitions, tuning: TINY });
    const first = await createCollection(cluster.broker, FULL_STORIES);
    const brokers = [first, first.through(cluster.newBroker())];
    const live = new Map<string, object>();
    let changes = 0;
    async function change() {
      const [removed, ...written] = batches[changes++ % batches.length];
      if (live.delete(String(removed.id))) await first.delete(removed.id);
      await first.write(written);
      for (const document of written) live.set(String(document.id), document);
      if (changes % 16 === 0) await cluster.compact();
    }
    while (changes < 50) await change();

    let laterPages = 0;
    for (const [at, search] of (await sample(searches(), scaled(60))).entries()) {
      const oracle = new Oracle(FULL_STORIES, live.values());
      const beforePage = async (page: number) => {
        if (page > 0) laterPages++;
        if (page % 3 === 1) await change();
        return brokers[page % 2];
      };
      await expectPages(beforePage, oracle, { ...search, limit: 3 + (at % 9) });
    }
    expect(laterPages).toBeGreaterThan(100);
  },
);
