import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { bulkLoad } from "../../client/bulk-loader.ts";
import { DEFAULT_BROKER } from "../../client/remote-broker.ts";
import type { ServedCluster } from "../../cluster/serve.ts";
import { ConcordError } from "../../core/errors.ts";
import type { ConcordService } from "../../core/service.ts";
import { findDefinition } from "../ingest/import.ts";
import type { ServeFlags } from "../program/flags.ts";
import { reportLoad } from "../program/load-report.ts";
import { Progress } from "../program/progress.ts";
import { serveUntilStopped } from "../program/serve-until-stopped.ts";
import { formatCount, print } from "../program/terminal.ts";
import { WORDNET_DEFINITION, wordnetRows } from "./wordnet.ts";

const COLLECTION = "wordnet";
const QUERY = "tropical fruit tree";

export function serveDemo(flags: ServeFlags): Promise<void> {
  return serveUntilStopped(flags, async (cluster) => {
    await loadOnce(cluster.service, flags.data);
    printInstructions(cluster);
  });
}

async function loadOnce(service: ConcordService, data: string): Promise<void> {
  // Written last, so that a load that was interrupted is done again.
  const marker = join(data, `${COLLECTION}.loaded`);
  if (existsSync(marker) && (await findDefinition(service, COLLECTION))) return;
  await rm(marker, { force: true });
  await service.putCollection(COLLECTION, WORDNET_DEFINITION);
  print("", "Loading WordNet's definitions...");
  const progress = new Progress();
  const { written } = await bulkLoad(service, COLLECTION, wordnetRows(), {
    ...reportLoad(progress, () => undefined),
    onRejected({ id }, message) {
      throw new ConcordError("INTERNAL", `WordNet's entry ${id} was rejected: ${message}`);
    },
  }).finally(() => progress.clear());
  await writeFile(marker, "");
  print(`Loaded ${formatCount(written, "definition")}.`);
}

function printInstructions({ grpcAddress, httpUrl }: ServedCluster): void {
  const flags = `--collection ${COLLECTION}${grpcAddress === DEFAULT_BROKER ? "" : ` --broker ${grpcAddress}`}`;
  print(
    "",
    `Search in a browser:  ${httpUrl}/`,
    "",
    "Or from another terminal, in this folder:",
    `  npx concord search "${QUERY}" ${flags}`,
    `  curl ${httpUrl}/v1/collections/${COLLECTION}/search -H 'content-type: application/json' -d '{"query": "${QUERY}"}'`,
    `  grpcurl -plaintext -d '{"collection": "${COLLECTION}", "query": "${QUERY}"}' ${grpcAddress} concord.v1.Broker/Search`,
    "",
    "Check that the partitions answer exactly as one index does:",
    `  npx concord verify ${flags}`,
    "",
    "Ready. Ctrl-C stops the cluster.",
  );
}
