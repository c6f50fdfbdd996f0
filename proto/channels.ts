import { isIP } from "node:net";
import { checkServerIdentity } from "node:tls";
import {
  ChannelCredentials,
  type ChannelOptions,
  Client,
  InterceptingCall,
  type Interceptor,
  Server,
  ServerCredentials,
  type ServerInterceptor,
} from "@grpc/grpc-js";
import { ConcordError, invalid, quote } from "../core/errors.ts";
import { type Certificate, type Credentials, checkCalling, usesTls } from "./credentials.ts";

const KEEPALIVE: ChannelOptions = {
  "grpc.keepalive_time_ms": 10_000,
  "grpc.keepalive_timeout_ms": 20_000,
  "grpc.enable_channelz": 0,
};

export interface Address {
  readonly host: string;
  readonly port: number;
}

export function parseAddress(address: string): Address {
  // It is not quoted, since what stands before the sign may be a password.
  if (address.includes("@")) throw invalid("an address like HOST:PORT cannot hold a login; give that by its own flags");
  const [, bracketed, plain, port] = /^(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+)):(\d{1,5})$/.exec(address) ?? [];
  if (port === undefined || Number(port) > 65_535) throw invalid(`${quote(address)} is not an address like HOST:PORT`);
  return { host: bracketed ?? plain, port: Number(port) };
}

export function formatAddress({ host, port }: Address): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}

interface Route {
  readonly target: string;
  readonly transport: ChannelCredentials;
  readonly channelOptions: ChannelOptions;
}

/** What a channel needs to reach an address directly, on a connection of its own. */
export function routeTo(address: string, credentials: Credentials, certificate?: Certificate): Route {
  const { host, port } = parseAddress(address);
  const authority = formatAddress({ host, port });
  const bytes = (pem: string | undefined) => (pem === undefined ? null : Buffer.from(pem));
  const transport = usesTls(credentials)
    ? ChannelCredentials.createSsl(bytes(credentials.ca), bytes(certificate?.key), bytes(certificate?.cert), {
        checkServerIdentity: (_, shown) => checkServerIdentity(host, shown),
      })
    : ChannelCredentials.createInsecure();
  const channelOptions = {
    // grpc-js would give an IP address as TLS's server name, which Node refuses.
    ...(isIP(host) && { "grpc.ssl_target_name_override": "unnamed.invalid" }),
    "grpc.default_authority": authority,
    "grpc.enable_channelz": 0,
    "grpc.enable_http_proxy": 0,
    "grpc.service_config_disable_resolution": 1,
    "grpc.use_local_subchannel_pool": 1,
  };
  return { target: `dns:${authority}`, transport, channelOptions };
}

/** A connection that comes back within a quarter of a second of its server. */
export function connect(address: string, credentials: Credentials = {}): Client {
  const { key } = credentials;
  checkCalling(parseAddress(address).host, credentials);
  const { target, transport, channelOptions } = routeTo(address, credentials);
  return new Client(target, transport, {
    interceptors: key === undefined ? [] : [showing(key)],
    ...channelOptions,
    ...KEEPALIVE,
    "grpc.enable_retries": 0,
    "grpc.initial_reconnect_backoff_ms": 50,
    "grpc.max_reconnect_backoff_ms": 250,
    "grpc.dns_min_time_between_resolutions_ms": 1000,
    "grpc.max_receive_message_length": -1,
    "grpc-node.flow_control_window": 8 * 1024 * 1024,
  });
}

/** gRPC's own call credentials work only over TLS, and loopback needs none. */
function showing(key: string): Interceptor {
  return (options, nextCall) =>
    new InterceptingCall(nextCall(options), {
      start(metadata, listener, next) {
        metadata.set("authorization", `Bearer ${key}`);
        next(metadata, listener);
      },
    });
}

/** With channelz off, grpc-js's `forceShutdown` leaves open streams running. Draining each port ends them. */
class StoppableServer extends Server {
  override forceShutdown(): void {
    for (const address of boundAddresses.get(this) ?? []) this.drain(address, 0);
    super.forceShutdown();
  }
}

const boundAddresses = new WeakMap<Server, string[]>();

export function createServer(maxMessageBytes: number, interceptors: ServerInterceptor[] = []): Server {
  return new StoppableServer({ ...KEEPALIVE, "grpc.max_receive_message_length": maxMessageBytes, interceptors });
}

/** Sends callers away, and resolves when their last connection has closed. Those left after `graceMs` are cut. */
export function stopAccepting(server: Server, graceMs: number): Promise<unknown> {
  for (const address of boundAddresses.get(server) ?? []) server.drain(address, graceMs);
  return new Promise((resolve) => server.tryShutdown(resolve));
}

/** Returns the address that was bound, which differs when the port is 0. */
export function listen(server: Server, address: Address, certificate?: Certificate): Promise<string> {
  const transport = certificate
    ? ServerCredentials.createSsl(null, [
        { cert_chain: Buffer.from(certificate.cert), private_key: Buffer.from(certificate.key) },
      ])
    : ServerCredentials.createInsecure();
  return new Promise((resolve, reject) => {
    server.bindAsync(formatAddress(address), transport, (error, port) => {
      if (!error) {
        const bound = formatAddress({ host: address.host, port });
        boundAddresses.getOrInsert(server, []).push(bound);
        return resolve(bound);
      }
      const cause = /errors: \[(.*)\]/.exec(error.message)?.[1] ?? error.message;
      reject(new ConcordError("UNAVAILABLE", `cannot listen on ${formatAddress(address)}: ${cause}`));
    });
  });
}
