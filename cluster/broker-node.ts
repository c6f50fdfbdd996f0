import { Broker } from "../broker/broker.ts";
import type { Credentials } from "../proto/credentials.ts";
import { FixedHost } from "./fixed-host.ts";
import { checkPorts, type PortOptions } from "./port-options.ts";
import { openPorts, type PublicPorts } from "./public-ports.ts";
import { startInSteps } from "./start-in-steps.ts";

export interface BrokerOptions extends PortOptions {
  readonly backends: readonly string[];
  readonly backendCredentials?: Credentials;
}

export type RunningBroker = PublicPorts;

/** Serves the public API, over gRPC and HTTP, for the backends at fixed addresses. */
export function startBroker(options: BrokerOptions): Promise<RunningBroker> {
  return startInSteps(async (onClose) => {
    checkPorts(options);
    const host = new FixedHost({ credentials: options.backendCredentials, log: options.log });
    onClose(() => host.close());
    const layout = await host.connect(options.backends);
    const { close, ...addresses } = await openPorts((runSearch) => new Broker(layout, host, runSearch), options);
    onClose(close);
    return addresses;
  });
}
