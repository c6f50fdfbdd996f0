import { setTimeout as sleep } from "node:timers/promises";
import { SeededRandom } from "../../tools/evaluation/seeded-random.ts";
import { type FaultyProcess, record } from "./process.ts";
import type { Node, ProcessCluster } from "./process-cluster.ts";

const KINDS = [
  ["kill", "primary"],
  ["kill", "follower"],
  ["pause", "primary"],
  ["pause", "follower"],
  ["kill", "broker"],
  ["pause", "broker"],
  ["kill", "etcd member"],
  ["pause", "etcd member"],
  ["kill", "whole etcd"],
  ["pause", "whole etcd"],
  ["stop", "primary"],
  // A broker is cut off too, so that it goes on sending searches to the replica after its eviction.
  ["cut from etcd", "primary"],
  ["cut from etcd", "follower"],
] as const;

/** Harms processes and mends them again. Every kind of fault comes once before any comes twice. */
export class Faults {
  readonly struck: string[] = [];
  /** The output of processes that ended by themselves. */
  readonly crashes: string[] = [];
  readonly #random: SeededRandom;
  readonly #harmed = new Map<FaultyProcess, Promise<void>>();
  #deck: (typeof KINDS)[number][] = [];

  constructor(
    private readonly cluster: ProcessCluster,
    private readonly etcd: readonly FaultyProcess[],
    seed: number,
    private readonly leaseMs: number,
  ) {
    this.#random = new SeededRandom(seed);
  }

  /** Begins the next fault, once it has a target. */
  async strike(): Promise<void> {
    if (this.#deck.length === 0) this.#deck = [...KINDS];
    const [[action, role]] = this.#deck.splice(this.#random.integer(0, this.#deck.length - 1), 1);
    const choice = this.#random.integer(0, 9999);
    const lastingMs = this.#random.integer(action === "cut from etcd" ? 2 * this.leaseMs : 200, 3 * this.leaseMs);
    let victims: FaultyProcess[] = [];
    for (; victims.length === 0; await sleep(50)) {
      const [candidates, brokers] = [this.#candidates(role), this.#free(this.cluster.brokers)];
      if (role === "whole etcd") victims = candidates.length === this.etcd.length ? candidates : [];
      else if (candidates.length > 0) victims = [candidates[choice % candidates.length]];
      if (action === "cut from etcd" && victims.length > 0)
        victims = brokers.length > 0 ? [...victims, brokers[0]] : [];
      for (const victim of victims) {
        const mended = this.#harm(victim as Node, action, lastingMs).catch(
          (error) => void this.crashes.push(error.message),
        );
        this.#harmed.set(
          victim,
          mended.then(() => void this.#harmed.delete(victim)),
        );
      }
    }
    this.struck.push(`${action}: ${role}`);
    record(
      "faults",
      `${new Date().toISOString()} ${action}, for ${lastingMs} ms: ${victims.map(({ name }) => name)}\n`,
    );
  }

  /** Waits for the faults that have begun. */
  async ended(): Promise<void> {
    await Promise.all(this.#harmed.values());
  }

  #free<Process extends FaultyProcess>(processes: readonly Process[]): Process[] {
    return processes.filter((process) => !this.#harmed.has(process));
  }

  #candidates(role: string): FaultyProcess[] {
    const { brokers, backends } = this.cluster;
    if (role.includes("etcd")) return this.#free(this.etcd);
    // One broker is always left for the clients.
    if (role === "broker") return brokers.every(({ announced }) => announced) ? this.#free(brokers) : [];
    // A backend's last word on its role also covers those of a layout that is still being filled.
    const said = ({ output }: Node) => [...output.matchAll(/it is (the primary|in sync)/g)].at(-1)?.[1];
    return this.#free(backends).filter((backend) => said(backend) === (role === "primary" ? "the primary" : "in sync"));
  }

  async #harm(victim: Node, action: string, lastingMs: number): Promise<void> {
    if (victim.hasEnded) this.crashes.push(`${victim.name}: ${victim.output.slice(-2000)}`);
    if (action === "pause") victim.signal("SIGSTOP");
    else if (action === "cut from etcd") victim.route.setCut(true);
    else await victim.stop(action === "stop" ? "SIGTERM" : "SIGKILL");
    await sleep(lastingMs);
    if (action === "pause") victim.signal("SIGCONT");
    else if (action === "cut from etcd") victim.route.setCut(false);
    else await victim.start();
  }
}
