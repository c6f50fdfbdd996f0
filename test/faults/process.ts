import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { afterTest } from "../support/scratch.ts";

/** With CONCORD_FAULT_LOGS, the faults and each process's output go to files in that folder. */
export function record(name: string, text: string): void {
  const folder = process.env.CONCORD_FAULT_LOGS;
  if (folder) appendFileSync(join(folder, `${name.replaceAll(/\W+/g, "-")}.log`), text);
}

/** A server that a test kills, pauses and starts again. */
export class FaultyProcess {
  output = "";
  /** What `announcement` matched, while the process runs. */
  announced: RegExpExecArray | undefined;
  #child: ChildProcess | undefined;
  #ended: Promise<unknown> | undefined;

  constructor(
    readonly name: string,
    private readonly command: readonly string[],
    private readonly announcement: RegExp,
    private readonly env = {},
  ) {
    afterTest(() => this.stop());
  }

  /** Rejects with the process's output if it ends before its announcement. */
  async start(): Promise<void> {
    const child = spawn(this.command[0], this.command.slice(1), { env: { ...process.env, ...this.env } });
    this.output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        this.output += text;
        record(this.name, text);
      });
    }
    this.#child = child;
    this.#ended = once(child, "close").catch((error) => (this.output += error));
    await vi.waitUntil(() => this.hasEnded || this.announcement.test(this.output), { timeout: 90_000, interval: 20 });
    if (this.hasEnded) throw new Error(`${this.name} has ended: ${await this.#ended.then(() => this.output)}`);
    this.announced = this.announcement.exec(this.output) ?? undefined;
  }

  get hasEnded(): boolean {
    return this.#child?.exitCode !== null || this.#child.signalCode !== null;
  }

  signal(name: NodeJS.Signals): void {
    this.#child?.kill(name);
  }

  async stop(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    this.announced = undefined;
    this.signal(signal);
    await this.#ended;
  }
}
