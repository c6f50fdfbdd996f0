import { availableParallelism, cpus, release, totalmem, type } from "node:os";
import { PARTITIONS } from "../engines/engine.ts";
import type { Stage } from "../stage.ts";
import { format, list } from "./markdown.ts";

export function describeSetup({ corpus, options: { passes, perKind, warmUp, seed } }: Stage): string {
  const memory = `${format(totalmem() / 2 ** 30, 0)} GiB`;
  return list([
    `${availableParallelism()} cores of ${cpus()[0].model}, shared with the client; ${memory}; ${type()} ${release()}`,
    `${format(corpus.size, 0)} documents in ${PARTITIONS} partitions; ${format(warmUp, 0)} requests to warm up`,
    `Medians of ${passes} passes, with ${perKind} new queries of each kind in each (seed ${seed})`,
    "A ratio is Concord's figure divided by the peer's",
  ]);
}
