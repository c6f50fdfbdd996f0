import type { AddressInfo } from "node:net";
import { Broker } from "../broker/broker.ts";
import { addHealth, addReflection } from "../broker/grpc/conventions.ts";
import { createGrpcServer } from "../broker/grpc/grpc-server.ts";
import { createHttpServer } from "../broker/http/http-server.ts";
import { ConcordError } from "../core/errors.ts";
import type { Log } from "../core/log.ts";
import { formatAddress, listen } from "../proto/channels.ts";
import type { Credentials } from "../proto/credentials.ts";
import { FixedLayout } from "./fixed-layout.ts";
import { startInSteps } from "./start-in-steps.ts";

export interface BrokerOptions {
  readonly backends: readonly string[];
  readonly host: string;
  readonly grpcPort: number;
  readonly httpPort: number;
  /** Names, besides `host`, localhost and IP addresses, by which HTTP clients may reach the broker. */
  readonly allowedHosts?: readonly string[];
  readonly backendCredentials?: Credentials;
  readonly log?: Log;
}

export interface RunningBroker {
  readonly grpcAddress: string;
  readonly httpAddress: string;
  close(): Promise<void>;
}

/** Serves the public API, over gRPC and HTTP, for the backends at fixed addresses. */
export function startBroker(options: BrokerOptions): Promise<RunningBroker> {
  const { host, grpcPort, httpPort, allowedHosts = [] } = options;
  return startInSteps(async (onClose) => {
    const layout = await FixedLayout.connect(options.backends, {
      credentials: options.backendCredentials,
      log: options.log,
    });
    onClose(() => layout.close());
    const broker = new Broker(layout);

    const grpc = createGrpcServer(broker);
    onClose(() => grpc.forceShutdown());
    addReflection(grpc);
    onClose(await addHealth(grpc, broker));
    const grpcAddress = await listen(grpc, { host, port: grpcPort });

    const http = createHttpServer(broker, [host, ...allowedHosts]);
    onClose(() => http.close());
    await http.listen({ host, port: httpPort }).catch((error: Error) => {
      throw new ConcordError(
        "UNAVAILABLE",
        `cannot listen on ${formatAddress({ host, port: httpPort })}: ${error.message}`,
      );
    });
    return { grpcAddress, httpAddress: formatAddress({ host, port: (http.server.address() as AddressInfo).port }) };
  });
}
