import { indexTable } from "../report/tables.ts";
import { residentBytes } from "../resource-usage.ts";
import { SearchTrial } from "../search-trial.ts";
import { ratio } from "../statistics.ts";
import { atLeast, atMost } from "../targets.ts";
import { MIXED, MIXED_WITH_DOCUMENTS } from "../workloads/ranking.ts";
import type { Part } from "./part.ts";

const BASELINE_IMPORT_RATIO = 1;
const MIN_IMPORT_RATIO = 2;
const MAX_DISK_RATIO = 1.5;
const MAX_MEMORY_GB = 1;

/** The import's speed, and what the index takes on disk and in memory. */
export const footprint: Part = {
  name: "index",
  usesServers: true,
  async run(stage) {
    const engines = await stage.engines();
    // Memory counts after searches, even when no other part has run any.
    await new SearchTrial(this.name, stage, engines).warmUp([MIXED, MIXED_WITH_DOCUMENTS]);
    const [ours, theirs] = engines.map((engine) => stage.indexes.get(engine));
    const importRatio = ratio(ours?.documentsPerSecond, theirs?.documentsPerSecond);
    return {
      sections: { Index: indexTable(engines, stage.indexes) },
      verdicts: [
        ...atLeast("Baseline: import ratio", importRatio, BASELINE_IMPORT_RATIO),
        ...atLeast("Import ratio", importRatio, MIN_IMPORT_RATIO),
        ...atMost("Disk ratio", ratio(ours?.diskBytes, theirs?.diskBytes), MAX_DISK_RATIO),
        ...atMost("Resident memory, GB", residentBytes(engines[0]) / 1e9, MAX_MEMORY_GB),
      ],
    };
  },
};
