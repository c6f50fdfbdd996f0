import { useBatchScheduling } from "../../cluster/runtime-tuning.ts";
import { type ServedCluster, serve } from "../../cluster/serve.ts";
import { memoryLimits, type ServeFlags } from "./flags.ts";
import { stopRequested } from "./run-program.ts";
import { portOptions } from "./server-options.ts";
import { formatCount, print } from "./terminal.ts";

/** `onReady` runs beside the serving cluster, and is abandoned if a stop signal comes first. */
export async function serveUntilStopped(
  flags: ServeFlags,
  onReady?: (cluster: ServedCluster) => Promise<void>,
): Promise<void> {
  useBatchScheduling();
  const { data, partitions } = flags;
  const cluster = await serve({
    data,
    partitions,
    ...memoryLimits(flags),
    ...(await portOptions(flags)),
  });
  try {
    const stopped = stopRequested();
    print(
      `Serving ${formatCount(cluster.backends.length, "partition")} from ${data} (pid ${process.pid})`,
      ...cluster.backends.map(({ address, pid }, partition) => `  partition ${partition}  ${address}  pid ${pid}`),
      `  gRPC  ${cluster.grpcAddress}`,
      `  HTTP  ${cluster.httpUrl}`,
      `  Search page  ${cluster.httpUrl}/`,
    );
    await Promise.race([stopped, onReady?.(cluster)]);
    await stopped;
  } finally {
    await cluster.close();
  }
}
