/** The parts that time Concord alone, with the same corpus held in another way. */
import { DEFAULT_TUNING } from "../../backend/tuning.ts";
import { type Concord, withNewCluster } from "../engines/concord.ts";
import { overHttp, PARTITIONS } from "../engines/engine.ts";
import { format, table } from "../report/markdown.ts";
import { FIGURE_UNITS, soleRouteCells } from "../report/tables.ts";
import { diskBytes, residentBytes } from "../resource-usage.ts";
import { SearchTrial } from "../search-trial.ts";
import { fillIndex, type Stage } from "../stage.ts";
import { MIXED } from "../workloads/ranking.ts";
import type { Part } from "./part.ts";

const MIB = 2 ** 20;
const INDEX_TO_CACHE = 4;
const PARTITION_COUNTS = [1, 2, 4, 8, 16];
/** There is no JVM to warm, and only one workload. */
const WARM_UP_SHARE = 0.2;
const SEARCH_COLUMNS = [...FIGURE_UNITS, "Memory, MB"];

export const smallCache: Part = {
  name: "small-cache",
  usesServers: true,
  async run(stage) {
    const concord = await stage.concord();
    const partitionMib = diskBytes(concord) / PARTITIONS / MIB;
    const rows: string[][] = [];
    // The default comes last, and stays for the next part.
    for (const cacheMib of [Math.max(1, Math.floor(partitionMib / INDEX_TO_CACHE)), DEFAULT_TUNING.cacheBytes / MIB]) {
      await concord.restart("--cache-mb", `${cacheMib}`);
      rows.push([`${cacheMib}`, format(partitionMib / cacheMib, 1), ...(await searchCells(this.name, stage, concord))]);
    }
    const header = ["Cache of a backend, MiB", "Index / cache", ...SEARCH_COLUMNS];
    return { sections: { "A small cache: `mixed` over HTTP": table(header, rows) } };
  },
};

export const partitions: Part = {
  name: "partitions",
  async run(stage) {
    const rows: string[][] = [];
    for (const count of PARTITION_COUNTS) {
      await withNewCluster(stage.folder(this.name), count, async (concord) => {
        const index = await fillIndex(concord, stage.corpus);
        const figures = [count, index.documentsPerSecond, index.diskBytes / 1e6].map((figure) => format(figure, 0));
        rows.push([...figures, ...(await searchCells(this.name, stage, concord))]);
      });
    }
    const header = ["Partitions", "Import, documents/s", "Disk, MB", ...SEARCH_COLUMNS];
    return { sections: { "Partitions: `mixed` over HTTP": table(header, rows) } };
  },
};

export async function searchCells(name: string, stage: Stage, concord: Concord): Promise<string[]> {
  const trial = new SearchTrial(name, stage, [overHttp(concord, { warmUpShare: WARM_UP_SHARE })]);
  const [result] = await trial.run([MIXED]);
  return [...soleRouteCells(result), format(residentBytes(concord) / 1e6, 0)];
}
