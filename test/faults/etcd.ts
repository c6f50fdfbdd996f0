import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { freePorts } from "../../bench/engines/http-client.ts";
import { afterTest, scratchFolder } from "../support/scratch.ts";
import { FaultyProcess } from "./process.ts";

const HOST = "127.0.0.1";

/** A real etcd, from the PATH, on loopback. With `tlsFlags`, clients need TLS. */
export async function startEtcd(count: number, tlsFlags: string[] = []) {
  const folder = scratchFolder();
  const ports = await freePorts(2 * count);
  const peers = ports.slice(count).map((port) => `http://${HOST}:${port}`);
  const endpoints = ports.slice(0, count).map((port) => `${HOST}:${port}`);
  const members = peers.map((peer, at) => {
    const client = `${tlsFlags.length > 0 ? "https" : "http"}://${endpoints[at]}`;
    const flags = {
      name: `member${at}`,
      "data-dir": join(folder, `${at}`),
      "listen-peer-urls": peer,
      "initial-advertise-peer-urls": peer,
      "listen-client-urls": client,
      "advertise-client-urls": client,
      "initial-cluster": peers.map((url, other) => `member${other}=${url}`).join(),
    };
    const command = ["etcd", ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`), ...tlsFlags];
    return new FaultyProcess(`etcd ${at}`, command, /etcd Version|etcd-version/);
  });
  await Promise.all(members.map((member) => member.start()));
  return { members, endpoints };
}

/** One process's way to etcd. While it is cut, nothing passes and nothing is refused, as on a failed network. */
export class EtcdRoute {
  readonly endpoints: string[] = [];
  readonly #sockets = new Set<Socket>();
  #isCut = false;

  static async to(endpoints: readonly string[]): Promise<EtcdRoute> {
    const route = new EtcdRoute();
    for (const endpoint of endpoints) {
      const server = createServer((inner) => route.#join(inner, connect(Number(endpoint.split(":")[1]), HOST)));
      await once(server.listen(0, HOST), "listening");
      afterTest(() => server.close());
      route.endpoints.push(`${HOST}:${(server.address() as AddressInfo).port}`);
    }
    return route;
  }

  /** What was sent during a cut arrives late. */
  setCut(isCut: boolean): void {
    this.#isCut = isCut;
    for (const socket of this.#sockets) socket[isCut ? "pause" : "resume"]();
  }

  #join(...ends: Socket[]): void {
    for (const [from, to] of [ends, ends.toReversed()]) {
      this.#sockets.add(from);
      from.setNoDelay().on("data", (bytes) => to.write(bytes));
      from.on("error", () => {});
      from.on("close", () => {
        this.#sockets.delete(from);
        to.destroy();
      });
      if (this.#isCut) from.pause();
    }
  }
}
