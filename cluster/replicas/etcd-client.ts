import { Channel, InterceptingCall, type Interceptor, status } from "@grpc/grpc-js";
// These policies go to etcd3, so cockatiel stays at the major version that it uses.
import { noop } from "cockatiel";
import { Etcd3 } from "etcd3";
import { routeTo } from "../../proto/channels.ts";
import type { EtcdOptions } from "./etcd-options.ts";

const CALL_TIMEOUT_MS = 1500;
const LOGIN_EXPIRED = "the login has expired";

export type EtcdCall<Result> = (client: Etcd3, limits: { deadline: number }) => Promise<Result>;

/** One member of etcd. etcd3's own channels cannot use TLS to an IP address, and its own login takes no others. */
export class EtcdClient {
  readonly #client: Etcd3;
  #loggingIn: Promise<void> | undefined;
  #token = "";

  constructor(
    endpoint: string,
    private readonly options: EtcdOptions,
  ) {
    const { target, transport, channelOptions } = routeTo(endpoint, options, options.certificate);
    this.#client = new Etcd3({
      hosts: target,
      faultHandling: { host: () => noop, global: noop },
      grpcOptions: {
        channelFactoryOverride: () => new Channel(target, transport, channelOptions),
        interceptors: [this.#showToken],
      },
    });
  }

  /** A call that is refused for its token has had no effect, and is made once more. */
  call<Result>(send: EtcdCall<Result>): Promise<Result> {
    return this.#callLoggedIn(send).catch((error: Error) => {
      if (!error.message.includes(LOGIN_EXPIRED)) throw error;
      this.#loggingIn = undefined;
      return this.#callLoggedIn(send);
    });
  }

  close(): void {
    this.#client.close();
  }

  async #callLoggedIn<Result>(send: EtcdCall<Result>): Promise<Result> {
    this.#loggingIn ??= this.#logIn();
    await this.#loggingIn;
    return send(this.#client, callLimits());
  }

  async #logIn(): Promise<void> {
    const { login } = this.options;
    if (!login) return;
    const request = { name: login.username, password: login.password };
    this.#token = (await this.#client.auth.authenticate(request, callLimits())).token;
  }

  readonly #showToken: Interceptor = (options, nextCall) =>
    new InterceptingCall(nextCall(options), {
      start: (metadata, _, next) => {
        if (this.#token && !options.method_definition.path.endsWith("/Authenticate"))
          metadata.set("token", this.#token);
        next(metadata, {
          // In etcd's own words, it would have etcd3 repeat the call with the same token until its deadline.
          onReceiveStatus: (outcome, pass) =>
            pass(outcome.code === status.UNAUTHENTICATED ? { ...outcome, details: LOGIN_EXPIRED } : outcome),
        });
      },
    });
}

function callLimits(): { deadline: number } {
  return { deadline: Date.now() + CALL_TIMEOUT_MS };
}
