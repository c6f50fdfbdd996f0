import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { DEFAULTS } from "../../core/limits.ts";
import { Child, run, using } from "../child-process.ts";
import { termsFile } from "../corpus/terms-file.ts";
import { cachedFolder, digestOf } from "../folders.ts";
import type { Stage } from "../stage.ts";
import { installPackage, PACKAGES } from "./conda.ts";
import { PARTITIONS } from "./engine.ts";
import { freePorts } from "./http-client.ts";
import { SearchProgram, sourcePath } from "./search-program.ts";

const SHARDS = Array.from({ length: PARTITIONS }, (_, shard) => `${shard}`);
/** Its connections wait while Concord has its turn. */
const IDLE_TIMEOUT_MS = 3_600_000;
/** Its BM25 is not Concord's. Being compiled, it needs little warm-up once its files are in memory. */
const TRAITS = { ranksOtherwise: true, warmUpShare: 0.04 };

/** Runs `use` with a client of three `xapian-tcpsrv` backends on loopback. */
export async function withXapian<Result>(
  stage: Stage,
  use: (client: SearchProgram) => Promise<Result>,
): Promise<Result> {
  const environment = await installPackage(stage.options.cache, "xapian");
  const folder = await buildProgramAndShards(stage, environment);
  for (const shard of SHARDS) readIntoPageCache(join(folder, shard));
  const ports = await freePorts(PARTITIONS);
  const backends = ports.map((port, shard) => () => {
    const listening = ["--interface", DEFAULTS.host, "--port", `${port}`, "--idle-timeout", `${IDLE_TIMEOUT_MS}`];
    return new Child([
      join(environment, PACKAGES.xapian.program),
      "--quiet",
      ...listening,
      join(folder, SHARDS[shard]),
    ]);
  });
  return using(backends, async (servers) => {
    for (const [shard, server] of servers.entries()) await server.until("listen", () => accepts(ports[shard]));
    const command = [join(folder, "xapian"), "search", DEFAULTS.host, ...ports.map(String)];
    return using([() => SearchProgram.start("Xapian", command, TRAITS)], ([client]) => use(client));
  });
}

async function buildProgramAndShards(stage: Stage, environment: string): Promise<string> {
  const [source, terms] = [sourcePath("xapian.cc"), await termsFile(stage)];
  const digest = digestOf(readFileSync(source), PACKAGES.xapian.spec, environment, terms.digest, `${PARTITIONS}`);
  return cachedFolder(stage.folder("xapian"), digest, async (folder) => {
    const [program, headers, libraries] = [
      join(folder, "xapian"),
      join(environment, "include"),
      join(environment, "lib"),
    ];
    const linking = [`-L${libraries}`, `-Wl,-rpath,${libraries}`, "-lxapian"];
    await run(["c++", "-std=c++17", "-O2", `-I${headers}`, source, "-o", program, ...linking]);
    const env = { XAPIAN_FLUSH_THRESHOLD: "100000" };
    await Promise.all(
      SHARDS.map((shard) => run([program, "index", join(folder, shard), terms.path, shard, `${PARTITIONS}`], { env })),
    );
  });
}

function readIntoPageCache(folder: string): void {
  for (const name of readdirSync(folder)) readFileSync(join(folder, name));
}

async function accepts(port: number): Promise<boolean> {
  const socket = connect(port, DEFAULTS.host);
  await once(socket, "connect");
  socket.destroy();
  return true;
}
