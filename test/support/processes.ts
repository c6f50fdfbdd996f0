import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { vi } from "vitest";
import { afterTest, REPOSITORY, scratchFolder } from "./scratch.ts";

/** `concord backend` as a real process. It keeps its address when it starts again. */
export class BackendProcess {
  address = "127.0.0.1:0";
  #child: ChildProcess | undefined;
  #ended: Promise<unknown> | undefined;

  constructor(
    readonly data: string,
    readonly place: string,
  ) {
    afterTest(() => this.kill());
  }

  /** Rejects with the process's output if it ends before it listens. */
  async start(): Promise<void> {
    const args = ["backend", "--data", this.data, "--partition", this.place, "--listen", this.address];
    const child = spawn(process.execPath, [join(REPOSITORY, "dist/tools/cli/main.js"), ...args]);
    let output = "";
    let isClosed = false;
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    this.#child = child;
    this.#ended = once(child, "close").then(() => (isClosed = true));
    const announced = () => /^Serving .* on (\S+)\n/m.exec(output)?.[1];
    await vi.waitUntil(() => isClosed || announced(), { timeout: 60_000, interval: 10 });
    if (isClosed) throw new Error(output);
    this.address = announced() as string;
  }

  signal(name: NodeJS.Signals): void {
    this.#child?.kill(name);
  }

  async kill(): Promise<void> {
    this.signal("SIGKILL");
    await this.#ended;
  }
}

export async function backendProcesses(count: number): Promise<BackendProcess[]> {
  const folder = scratchFolder();
  const backends = Array.from(
    { length: count },
    (_, at) => new BackendProcess(join(folder, `${at}`), `${at}/${count}`),
  );
  await Promise.all(backends.map((backend) => backend.start()));
  return backends;
}

/** Tries until the call succeeds. The limit only guards against a hang. */
export function eventually<Result>(call: () => Promise<Result>): Promise<Result> {
  return vi.waitFor(call, { timeout: 30_000, interval: 20 });
}

export function until(holds: () => unknown): Promise<unknown> {
  return vi.waitUntil(holds, { timeout: 30_000, interval: 20 });
}
