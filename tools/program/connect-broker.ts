import { RemoteBroker } from "../../client/remote-broker.ts";
import type { ClientFlags } from "./flags.ts";
import { clientCredentials } from "./read-credentials.ts";

export function connectBroker(flags: ClientFlags): RemoteBroker {
  return new RemoteBroker(flags.broker, clientCredentials(flags));
}

/** What is left is the command's own request. */
export function withoutClientFlags<Flags extends ClientFlags>(flags: Flags) {
  const { broker, json, key, keyFile, tls, tlsCa, allowPlaintext, ...request } = flags;
  return request;
}
