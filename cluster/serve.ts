import { checkPorts, type PortOptions } from "./port-options.ts";
import type { PublicPorts } from "./public-ports.ts";
import { startInSteps } from "./start-in-steps.ts";
import type { SupervisedBackend } from "./supervised-backend.ts";
import { SupervisedHost, type SupervisionOptions } from "./supervised-host.ts";

export type ServeOptions = SupervisionOptions & PortOptions;

export interface ServedCluster extends PublicPorts {
  /** Those that it started with. */
  readonly backends: readonly Pick<SupervisedBackend, "address" | "pid">[];
}

/** A whole cluster on this machine: the broker in this process, and a child process for each partition. */
export function serve(options: ServeOptions): Promise<ServedCluster> {
  return startInSteps(async (onClose) => {
    checkPorts(options);
    const host = new SupervisedHost(options);
    onClose(() => host.close());
    // The broker's code loads while the backends start.
    const [layout, { Broker }, { openPorts }] = await Promise.all([
      host.start(),
      import("../broker/broker.ts"),
      import("./public-ports.ts"),
    ]);
    const { close, ...addresses } = await openPorts((runSearch) => new Broker(layout, host, runSearch), options);
    onClose(close);
    onClose(() => host.keepForDraining());
    return { ...addresses, backends: host.backends };
  });
}
