/** What a caller shows and trusts, what a server shows, and what either must have to go beyond this machine. */
import { BlockList, isIPv6 } from "node:net";
import { invalid } from "../core/errors.ts";

export interface Credentials {
  /** Sent with every call, as `Authorization: Bearer`. */
  readonly key?: string;
  /** Use TLS, and trust the usual public authorities. */
  readonly tls?: boolean;
  /** Use TLS, and trust only these authorities, in PEM. */
  readonly ca?: string;
  /** Let the key leave this machine without TLS. */
  readonly allowPlaintext?: boolean;
}

/** In PEM. */
export interface Certificate {
  readonly cert: string;
  readonly key: string;
}

export interface ServerSecurity {
  /** With one, every port speaks TLS only. */
  readonly certificate?: Certificate;
  /** Listen beyond loopback without TLS, as behind a proxy that provides it. */
  readonly allowPlaintext?: boolean;
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

/** Any name but `localhost` counts as beyond, since what it resolves to can change. */
function isLoopback(host: string): boolean {
  return host.toLowerCase() === "localhost" || LOOPBACK.check(host, isIPv6(host) ? "ipv6" : "ipv4");
}

export function usesTls({ tls, ca }: Credentials): boolean {
  return tls === true || ca !== undefined;
}

export function checkCalling(host: string, credentials: Credentials): void {
  const { key, allowPlaintext } = credentials;
  if (key === undefined) return;
  // gRPC's own complaint about a header would quote it.
  if (!/^[!-~]+$/.test(key)) throw invalid("a key is printable ASCII, with no spaces or line breaks");
  if (usesTls(credentials) || allowPlaintext || isLoopback(host)) return;
  throw invalid(`the key would travel to ${host} unencrypted; use TLS, or allow plaintext`);
}

/** `lacking` names the credentials that the server would ask of its callers, if it has none. */
export function checkListening(host: string, security: ServerSecurity, lacking: string | undefined): void {
  if (isLoopback(host)) return;
  const refusal = `refusing to listen on ${host}, which other machines can reach,`;
  if (lacking) throw invalid(`${refusal} without ${lacking}`);
  if (security.certificate || security.allowPlaintext) return;
  throw invalid(`${refusal} without TLS; give --tls-cert and --tls-key, or --allow-plaintext`);
}
