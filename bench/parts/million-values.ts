import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../../core/limits.ts";
import { difference } from "../comparisons/comparison.ts";
import { type Concord, withNewCluster } from "../engines/concord.ts";
import { PARTITIONS } from "../engines/engine.ts";
import { format, list } from "../report/markdown.ts";
import { memoryOf, untilQuiet } from "../resource-usage.ts";
import type { Part } from "./part.ts";

const DOCUMENTS = 100_000;
const TAGS_PER_DOCUMENT = 10;
/**
 * Each is in one document of each partition, and sorts last. No partition can tell them from its other
 * values, which is the worst case for an exact facet.
 */
const WINNERS = Array.from({ length: 10 }, (_, index) => `winner-${index}`);

/** On a cluster of its own, restarted after the import, so that the broker's memory shows nothing else. */
export const millionValues: Part = {
  name: "million-values",
  run({ options }) {
    const folder = join(options.cache, this.name);
    return withNewCluster(folder, PARTITIONS, async (concord) => {
      const path = join(folder, "tags.jsonl");
      writeFileSync(path, Array.from({ length: DOCUMENTS }, (_, id) => documentLine(id)).join(""));
      await concord.import({ path }, { fields: { tags: { type: "keyword" } } });
      await concord.settle();
      await concord.restart();
      await concord.search({ limit: 1 });
      await untilQuiet([concord]);
      return { sections: { "An exact facet on a million values": await timeFacet(concord) } };
    });
  },
};

async function timeFacet(concord: Concord): Promise<string> {
  // `concord serve` is itself the broker, and the backends are its children.
  const before = memoryOf(concord.server.pid);
  const start = performance.now();
  const request = { limit: 0, facets: [{ field: "tags", limit: WINNERS.length }], timeoutMs: LIMITS.timeoutMs };
  const { facets } = await concord.search(request);
  const seconds = (performance.now() - start) / 1000;
  const { residentBytes, peakBytes } = memoryOf(concord.server.pid);
  const expected = WINNERS.map((value) => ({ value, count: PARTITIONS }));
  const fault = difference("buckets", facets?.tags, expected);
  if (fault) throw new Error(`Concord counted a million values wrongly: ${fault}`);
  const values = DOCUMENTS * TAGS_PER_DOCUMENT + WINNERS.length;
  const megabytes = (bytes: number) => `${format(bytes / 1e6, 0)} MB`;
  return list([
    `The ten commonest of ${format(values, 0)} values took ${format(seconds, 2)} s, just after a restart`,
    `The broker's resident memory was ${megabytes(before.residentBytes)} before and ${megabytes(residentBytes)} after`,
    `It was at most ${megabytes(peakBytes)} since the restart`,
  ]);
}

function documentLine(id: number): string {
  const own = Array.from({ length: TAGS_PER_DOCUMENT }, (_, index) => `tag-${id}-${index}`);
  return `${JSON.stringify({ id, tags: id < PARTITIONS ? [...own, ...WINNERS] : own })}\n`;
}
