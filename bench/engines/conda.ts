import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { run } from "../child-process.ts";
import { progress } from "../progress.ts";

export const PACKAGES = {
  opensearch: { spec: "opensearch=3.5", program: "bin/opensearch" },
  etcd: { spec: "etcd", program: "bin/etcd" },
  xapian: { spec: "xapian-core=2.0", program: "bin/xapian-tcpsrv" },
};

/** Gives the conda environment's folder. */
export async function installPackage(cache: string, name: keyof typeof PACKAGES): Promise<string> {
  const { spec, program } = PACKAGES[name];
  const environment = join(cache, name);
  if (!existsSync(join(environment, program))) {
    progress(`Installing ${spec} from conda-forge with micromamba (--no-peer runs without it)`);
    await run(["micromamba", "create", "-y", "-p", environment, "--override-channels", "-c", "conda-forge", spec]);
  }
  return realpathSync(environment);
}
