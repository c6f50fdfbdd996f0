/** The program of a backend that `serve` supervises. Its one argument is its options as JSON. */
import { toPlainError } from "../core/errors.ts";
import { logTo } from "../core/log.ts";
import { startBackend } from "./backend-node.ts";
import { tuneRuntimeForServing } from "./runtime-tuning.ts";
import type { BackendMessage } from "./supervised-backend.ts";

tuneRuntimeForServing();

// The channel closes however the supervisor ends, even by kill -9. Everything acknowledged is on disk, so
// leaving at once is safe, and it frees the folder for the next supervisor.
process.on("disconnect", () => process.exit());
if (!process.connected) process.exit();
// A signal may have gone to the whole process group, and the broker has to stop first. So the supervisor decides.
for (const signal of ["SIGINT", "SIGHUP"]) process.on(signal, () => {});
process.on("SIGTERM", () => report({ signalled: true }));
const stopRequested = new Promise((resolve) => process.once("message", resolve));

function report(message: BackendMessage): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}

try {
  const backend = await startBackend({
    ...JSON.parse(process.argv[2]),
    secrets: [process.env.CONCORD_SECRET],
    log: logTo((...entry) => report({ entry })),
  });
  await report({ address: backend.address });
  await stopRequested;
  await backend.close();
  process.exit();
} catch (error) {
  await report({ error: toPlainError(error) });
  process.exit(1);
}
