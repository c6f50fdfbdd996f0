/** Turns a server's flags into its options, reading the files that they name. */
import { commaSeparated, type ListenFlags, MIB, type ServerFlags } from "./flags.ts";
import { openLog } from "./logging.ts";
import { readKeys, serverSecurity } from "./read-credentials.ts";

export async function serverOptions(flags: ServerFlags) {
  const { queueCalls, queueMb, drainMs } = flags;
  return { ...serverSecurity(flags), queueCalls, queueBytes: queueMb * MIB, drainMs, log: await openLog(flags) };
}

export async function portOptions(flags: ListenFlags) {
  const { host, grpcPort, httpPort, parallelSearches, slowMs, drainNoticeMs } = flags;
  return {
    ...(await serverOptions(flags)),
    ...{ host, grpcPort, httpPort, parallelSearches, slowMs, drainNoticeMs },
    allowedHosts: flags.allowedHost?.flatMap(commaSeparated),
    adminKeys: readKeys("admin-key", flags.adminKey, flags.adminKeyFile),
    searchKeys: readKeys("search-key", flags.searchKey, flags.searchKeyFile),
  };
}
