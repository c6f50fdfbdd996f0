import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DEFAULTS } from "../../core/limits.ts";
import { Child, run } from "../child-process.ts";

/** Twice its default, and ten times the index. */
export const HEAP = "2g";
/** OpenSearch refuses to run as root. */
const NOBODY = 65534;

/** One node on loopback. It writes into its home, so it runs from a copy of the installation. */
export async function launchOpenSearch(environment: string, folder: string, port: number): Promise<Child> {
  const home = join(folder, "home");
  rmSync(home, { recursive: true, force: true });
  cpSync(join(environment, "libexec/opensearch"), home, { recursive: true });
  for (const name of ["plugins", "tmp"]) mkdirSync(join(home, name), { recursive: true });
  const settings = {
    "discovery.type": "single-node",
    "network.host": DEFAULTS.host,
    "http.port": port,
    "transport.port": 0,
    "path.data": join(folder, "data"),
    // A disk that is mostly full of other things would otherwise make the index read-only.
    "cluster.routing.allocation.disk.threshold_enabled": false,
  };
  writeFileSync(join(home, "config/opensearch.yml"), JSON.stringify(settings, null, 2));

  const userId = process.getuid?.() === 0 ? NOBODY : undefined;
  if (userId !== undefined) {
    execFileSync("chown", ["-R", `${userId}:${userId}`, folder]);
    await run(["ls", home, environment], { userId }).catch(() => {
      throw new Error(`OpenSearch runs as "nobody", who cannot read ${folder}: give --cache a folder open to all`);
    });
  }
  const env = {
    OPENSEARCH_HOME: home,
    OPENSEARCH_PATH_CONF: join(home, "config"),
    OPENSEARCH_TMPDIR: join(home, "tmp"),
    OPENSEARCH_JAVA_HOME: join(environment, "lib/jvm"),
    OPENSEARCH_JAVA_OPTS: `-Xms${HEAP} -Xmx${HEAP}`,
  };
  return new Child([join(home, "bin/opensearch")], { cwd: home, env, userId });
}
