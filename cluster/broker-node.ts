import { Broker } from "../broker/broker.ts";
import { NO_LOG } from "../core/log.ts";
import type { Credentials } from "../proto/credentials.ts";
import { FixedHost } from "./fixed-host.ts";
import { checkPorts, type PortOptions } from "./port-options.ts";
import { openPorts, type PublicPorts } from "./public-ports.ts";
import type { EtcdOptions } from "./replicas/etcd-options.ts";
import { startInSteps } from "./start-in-steps.ts";

export interface BrokerOptions extends PortOptions {
  readonly backends: readonly string[];
  /** In place of `backends`. */
  readonly etcd?: EtcdOptions;
  readonly backendCredentials?: Credentials;
}

export type RunningBroker = PublicPorts;

/** Serves the public API, over gRPC and HTTP, for the backends at fixed addresses or in etcd. */
export function startBroker(options: BrokerOptions): Promise<RunningBroker> {
  return startInSteps(async (onClose) => {
    checkPorts(options);
    const { etcd, backendCredentials: credentials, log = NO_LOG } = options;
    const host = etcd
      ? (await import("./replicas/on-etcd.ts")).openHost(etcd, credentials, log, onClose)
      : new FixedHost({ credentials, log });
    onClose(() => host.close());
    const layout = await host.connect(options.backends);
    const { close, ...addresses } = await openPorts((runSearch) => new Broker(layout, host, runSearch), options);
    onClose(close);
    return addresses;
  });
}
