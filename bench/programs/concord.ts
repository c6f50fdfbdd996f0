/** Searches a one-partition folder through the real broker. Usage: concord.js FOLDER */
import { DEFAULT_TUNING } from "../../backend/tuning.ts";
import { LocalCluster } from "../../cluster/local-cluster.ts";
import { tuneRuntimeForServing } from "../../cluster/runtime-tuning.ts";
import { COLLECTION, PARTITIONS } from "../engines/engine.ts";
import { answerTimed } from "./timed-searches.ts";

tuneRuntimeForServing();
// The one partition holds what the cluster's backends share, so it gets all their caches.
const tuning = { cacheBytes: PARTITIONS * DEFAULT_TUNING.cacheBytes };
const cluster = await LocalCluster.open({ partitions: 1, data: process.argv[2], tuning });
await answerTimed(
  `Concord on Node ${process.versions.node}, with a ${tuning.cacheBytes / 2 ** 20} MiB cache`,
  (line) => {
    const request = JSON.parse(line);
    return async () => (await cluster.broker.search(COLLECTION, request)).hits;
  },
);
await cluster.close();
