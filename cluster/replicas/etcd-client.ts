import { Channel, InterceptingCall, type Interceptor, Metadata, status } from "@grpc/grpc-js";
// These policies go to etcd3, so cockatiel stays at the major version that it uses.
import { noop } from "cockatiel";
import { Etcd3 } from "etcd3";
import { ConcordError } from "../../core/errors.ts";
import { routeTo } from "../../proto/channels.ts";
import type { EtcdOptions } from "./etcd-options.ts";

const CALL_TIMEOUT_MS = 1500;

export function callLimits(): { deadline: number } {
  return { deadline: Date.now() + CALL_TIMEOUT_MS };
}

/** etcd3's own channels cannot use TLS to an IP address, and its own login cannot be given others. */
export function connectToEtcd(endpoint: string, options: EtcdOptions): Etcd3 {
  const { login, certificate } = options;
  const { target, transport, channelOptions } = routeTo(endpoint, options, certificate);
  const logIn = async () => {
    const request = { name: login?.username, password: login?.password };
    return (await client.auth.authenticate(request, callLimits())).token;
  };
  const client: Etcd3 = new Etcd3({
    hosts: target,
    faultHandling: { host: () => noop, global: noop },
    grpcOptions: {
      channelFactoryOverride: () => new Channel(target, transport, channelOptions),
      interceptors: login ? [showingToken(logIn)] : [],
    },
  });
  return client;
}

/** etcd3 makes a call again if its token has expired, and that call gets a new one. */
function showingToken(logIn: () => Promise<string>): Interceptor {
  let token: Promise<string> | undefined;
  return (options, nextCall) => {
    if (options.method_definition.path.endsWith("/Authenticate")) return new InterceptingCall(nextCall(options));
    return new InterceptingCall(nextCall(options), {
      async start(metadata, listener, next) {
        token ??= logIn();
        try {
          metadata.set("token", await token);
        } catch (error) {
          const details = ConcordError.from(error).message;
          return listener.onReceiveStatus({ code: status.UNAVAILABLE, details, metadata: new Metadata() });
        }
        next(metadata, {
          onReceiveStatus(outcome, pass) {
            if (outcome.code === status.UNAUTHENTICATED) token = undefined;
            pass(outcome);
          },
        });
      },
    });
  };
}
