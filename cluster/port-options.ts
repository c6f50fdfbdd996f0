import type { ServingOptions } from "../broker/serving/serving.ts";
import type { Log } from "../core/log.ts";
import { checkListening, type ServerSecurity } from "../proto/credentials.ts";

/** How a broker faces its callers. */
export interface PortOptions extends ServingOptions, ServerSecurity {
  readonly host: string;
  readonly grpcPort: number;
  readonly httpPort: number;
  /** Names, besides `host`, localhost and IP addresses, by which HTTP clients may reach the broker. */
  readonly allowedHosts?: readonly string[];
  /** How long closing goes on serving with bad health, for load balancers to notice. Default 0. */
  readonly drainNoticeMs?: number;
  /** How long it then waits for calls in flight. Default 0. */
  readonly drainMs?: number;
  readonly log?: Log;
}

/** Comes before anything is started or waited for. */
export function checkPorts(options: PortOptions): void {
  const { host, adminKeys = [], searchKeys = [] } = options;
  const hasKeys = adminKeys.length + searchKeys.length > 0;
  checkListening(host, options, hasKeys ? undefined : "keys; give --admin-key-file, or set CONCORD_ADMIN_KEY");
}
