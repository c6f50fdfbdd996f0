import { createReadStream } from "node:fs";
import { LocalCluster } from "../../cluster/local-cluster.ts";
import { BACKEND_FLAGS } from "../../cluster/runtime-tuning.ts";
import { wholeLines } from "../../core/json-lines.ts";
import { cachedFolder, digestOf, indexingCodeDigest } from "../folders.ts";
import type { Stage } from "../stage.ts";
import { SCHEMA } from "./concord.ts";
import { COLLECTION } from "./engine.ts";
import { nodeProgram, SearchProgram } from "./search-program.ts";

const BATCH_BYTES = 4 * 2 ** 20;

/** Concord's broker and one partition of one segment, on one thread of one process. */
export async function openInProcess(stage: Stage): Promise<SearchProgram> {
  const { corpus } = stage;
  const digest = digestOf(corpus.digest, JSON.stringify(SCHEMA), indexingCodeDigest());
  const folder = await cachedFolder(stage.folder("one-segment"), digest, async (data) => {
    const cluster = await LocalCluster.open({ partitions: 1, data });
    try {
      await cluster.broker.putCollection(COLLECTION, SCHEMA);
      for await (const lines of wholeLines(createReadStream(corpus.path, { highWaterMark: BATCH_BYTES }))) {
        await cluster.broker.writeDocuments(COLLECTION, lines);
      }
      await cluster.compact();
    } finally {
      await cluster.close();
    }
  });
  return SearchProgram.start("Concord", [...nodeProgram("concord", ...BACKEND_FLAGS), folder], {
    lineOf: ({ concord }) => JSON.stringify(concord),
  });
}
