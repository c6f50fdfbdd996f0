/** Times the same corpus without replicas, and on etcd with one and with two. All of them share this machine and its disk. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Child, using } from "../child-process.ts";
import { CONCORD, Concord, withNewCluster } from "../engines/concord.ts";
import { installPackage } from "../engines/conda.ts";
import { PARTITIONS } from "../engines/engine.ts";
import { freePorts } from "../engines/http-client.ts";
import { emptyFolder } from "../folders.ts";
import { CLIENTS, timeCalls } from "../load.ts";
import { format, table } from "../report/markdown.ts";
import { FIGURE_UNITS } from "../report/tables.ts";
import { fillIndex, type Stage, settleWith } from "../stage.ts";
import { median } from "../statistics.ts";
import { revise } from "../steady-updates.ts";
import { searchCells } from "./layouts.ts";
import { needsPeer, type Part } from "./part.ts";

const WRITES = { warmUp: 1000, alone: 500, together: 4000 };
const HEADER = ["Replicas", "Import, documents/s", "One write, median ms", `Writes/s, ${CLIENTS} clients`];

export const replicas: Part = {
  name: "replicas",
  objection: needsPeer,
  async run(stage) {
    const folder = stage.folder(this.name);
    const measure = (concord: Concord) => cells(this.name, stage, concord);
    const rows = [["None: `serve`", ...(await withNewCluster(folder, PARTITIONS, measure)), ""]];
    const etcd = join(await installPackage(stage.options.cache, "etcd"), "bin/etcd");
    for (const count of [1, 2]) {
      await withReplicas(etcd, folder, count, async (concord, addReplicas) => {
        const figures = await measure(concord);
        const start = performance.now();
        const adding = count === 1 ? await addReplicas().then(() => format((performance.now() - start) / 1000, 1)) : "";
        rows.push([`${count}, on etcd`, ...figures, adding]);
      });
    }
    const header = [...HEADER, ...FIGURE_UNITS, "Adding a replica to each partition, s"];
    return { sections: { "Replicas: writes of one document, and `mixed` over HTTP": table(header, rows) } };
  },
};

async function cells(name: string, stage: Stage, concord: Concord): Promise<string[]> {
  const { corpus } = stage;
  const { documentsPerSecond } = await fillIndex(concord, corpus);
  // The last cell is the memory of the broker's process and its children, which here are not the backends.
  const searches = (await searchCells(name, stage, concord)).slice(0, -1);
  const write = () => concord.replace([revise(corpus)]).then(() => () => ({ hits: [] }));
  const time = (count: number, clients: number) => timeCalls(Array(count).fill(write), clients);
  await time(WRITES.warmUp, CLIENTS);
  const { latenciesMs } = await time(WRITES.alone, 1);
  const { seconds } = await time(WRITES.together, CLIENTS);
  await settleWith(concord, corpus.size);
  return [
    format(documentsPerSecond, 0),
    format(median(latenciesMs), 2),
    format(WRITES.together / seconds, 0),
    ...searches,
  ];
}

/** `addReplicas` starts one more replica of each partition, and waits until they all answer. */
async function withReplicas(
  etcdProgram: string,
  folder: string,
  count: number,
  use: (concord: Concord, addReplicas: () => Promise<void>) => Promise<void>,
): Promise<void> {
  emptyFolder(folder);
  const [client, peer] = (await freePorts(2)).map((port) => `http://127.0.0.1:${port}`);
  const urls = ["--listen-client-urls", client, "--advertise-client-urls", client, "--listen-peer-urls", peer];
  urls.push("--initial-advertise-peer-urls", peer, "--initial-cluster", `default=${peer}`);
  const backends: Child[] = [];
  const startEtcd = () => new Child([etcdProgram, "--data-dir", join(folder, "etcd"), ...urls]);
  const startBroker = () => Concord.run(folder, ["broker", "--etcd", client]);
  try {
    await using([startEtcd], () =>
      using([startBroker], async ([concord]) => {
        async function addReplicas(): Promise<void> {
          for (let partition = 0; partition < PARTITIONS; partition++) {
            const place = [
              "--data",
              join(concord.dataFolder, `${backends.length}`),
              "--partition",
              `${partition}/${PARTITIONS}`,
            ];
            backends.push(new Child([...CONCORD, "backend", ...place, "--listen", "127.0.0.1:0", "--etcd", client]));
          }
          await concord.server.until("see every replica answer", async () => {
            const { partitions } = await concord.client.status();
            return (
              partitions.flatMap(({ replicas = [] }) => replicas.filter(({ up }) => up)).length === backends.length
            );
          });
        }
        try {
          for (let added = 0; added < count; added++) await addReplicas();
          await use(concord, addReplicas);
        } finally {
          await Promise.all(backends.map((backend) => backend.stop()));
        }
      }),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}
