import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Broker } from "../broker/broker.ts";
import { addHealth, addReflection } from "../broker/grpc/conventions.ts";
import { createGrpcServer } from "../broker/grpc/grpc-server.ts";
import { createHttpServer } from "../broker/http/http-server.ts";
import type { SearchRunner } from "../broker/serving/search-runner.ts";
import { servingOf } from "../broker/serving/serving.ts";
import { ConcordError } from "../core/errors.ts";
import { NO_LOG } from "../core/log.ts";
import type { ConcordService } from "../core/service.ts";
import { formatAddress, listen } from "../proto/channels.ts";
import { drain } from "../proto/draining.ts";
import type { PortOptions } from "./port-options.ts";
import { startInSteps } from "./start-in-steps.ts";

/** A flood brings connections faster than a busy process accepts them. Past Node's 511, callers get a reset, not a 429. */
const LISTEN_BACKLOG = 4096;

export interface PublicPorts {
  /** For this process itself, which needs no key. */
  readonly service: ConcordService;
  readonly grpcAddress: string;
  readonly httpAddress: string;
  /** With the scheme. */
  readonly httpUrl: string;
  close(): Promise<void>;
}

/** Serves a broker over gRPC and HTTP. The options have passed `checkPorts`. */
export function openPorts(brokerWith: (runSearch: SearchRunner) => Broker, options: PortOptions): Promise<PublicPorts> {
  const { host, grpcPort, httpPort, allowedHosts = [], certificate, log = NO_LOG } = options;
  return startInSteps(async (onClose) => {
    const serving = servingOf(brokerWith, options, log);

    const grpc = createGrpcServer(serving);
    onClose(() => grpc.forceShutdown());
    addReflection(grpc);
    onClose(await addHealth(grpc, serving.health));
    const grpcAddress = await listen(grpc, { host, port: grpcPort }, certificate);

    const http = createHttpServer(serving, [host, ...allowedHosts], certificate);
    onClose(() => http.close());
    await http.listen({ host, port: httpPort, backlog: LISTEN_BACKLOG }).catch((error: Error) => {
      throw new ConcordError(
        "UNAVAILABLE",
        `cannot listen on ${formatAddress({ host, port: httpPort })}: ${error.message}`,
      );
    });

    onClose(async () => {
      const { queue } = serving.gate;
      log.info({}, "stopping: calls in flight may finish");
      serving.health.leave(queue.stopping);
      if (options.drainNoticeMs) await sleep(options.drainNoticeMs);
      await drain(grpc, queue, options.drainMs ?? 0, log);
    });
    const httpAddress = formatAddress({ host, port: (http.server.address() as AddressInfo).port });
    return {
      service: serving.broker,
      grpcAddress,
      httpAddress,
      httpUrl: `${certificate ? "https" : "http"}://${httpAddress}`,
    };
  });
}
