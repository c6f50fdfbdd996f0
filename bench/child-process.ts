import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

const OUTPUT_TAIL_LENGTH = 4000;
const READY_TIMEOUT_MS = 300_000;
const STOP_TIMEOUT_MS = 20_000;

export interface ChildOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** The user and group to run as. Needs root. */
  readonly userId?: number;
  /** Keeps its input and output for `write` and `readLine`. */
  readonly isPiped?: boolean;
}

/**
 * A program that cannot outlive the benchmark: `setpriv` has the kernel signal it when its parent ends,
 * even by `kill -9`. It leads a process group of its own, which is killed whole if it will not stop.
 */
export class Child {
  readonly #process: ChildProcess;
  readonly #ended: Promise<unknown>;
  readonly #startedAt = performance.now();
  readonly #lines: AsyncIterator<string> | undefined;
  #output = "";

  constructor(
    private readonly command: readonly string[],
    { cwd, env, userId, isPiped }: ChildOptions = {},
  ) {
    const user = userId === undefined ? [] : [`--reuid=${userId}`, `--regid=${userId}`, "--clear-groups"];
    this.#process = spawn("setpriv", [...user, "--pdeathsig=TERM", ...command], {
      cwd,
      env: { ...process.env, ...env },
      detached: true,
      stdio: [isPiped ? "pipe" : "ignore", "pipe", "pipe"],
    });
    const record = (text: string) => {
      this.#output = (this.#output + text).slice(-OUTPUT_TAIL_LENGTH);
    };
    const stdout = this.#process.stdout as Readable;
    if (isPiped) this.#lines = createInterface({ input: stdout })[Symbol.asyncIterator]();
    else stdout.setEncoding("utf8").on("data", record);
    this.#process.stdin?.on("error", (error) => record(error.message));
    this.#process.stderr?.setEncoding("utf8").on("data", record);
    this.#ended = once(this.#process, "close").catch((error: Error) => record(error.message));
  }

  get pid(): number {
    return this.#process.pid as number;
  }

  get ageSeconds(): number {
    return (performance.now() - this.#startedAt) / 1000;
  }

  write(text: string): void {
    this.#process.stdin?.write(text);
  }

  async readLine(): Promise<string> {
    const next = await this.#lines?.next();
    if (next?.done === false) return next.value;
    await this.#ended;
    throw this.#failure("ended before it answered");
  }

  async succeeded(): Promise<void> {
    await this.#ended;
    if (this.#process.exitCode !== 0) throw this.#failure("failed");
  }

  /** Asks until `probe` gives a truthy value. A probe that throws counts as "not yet". */
  async until<Value>(what: string, probe: () => Promise<Value>, pauseMs = 200): Promise<NonNullable<Value>> {
    const deadline = Date.now() + READY_TIMEOUT_MS;
    let lastError = "";
    while (this.#process.exitCode === null && this.#process.signalCode === null) {
      try {
        const value = await probe();
        if (value) return value;
      } catch (error) {
        lastError = ` (${error})`;
      }
      if (Date.now() > deadline) throw this.#failure(`took too long to ${what}${lastError}`);
      await sleep(pauseMs);
    }
    throw this.#failure(`ended before it could ${what}`);
  }

  async stop(): Promise<void> {
    this.#process.kill("SIGTERM");
    const force = setTimeout(() => process.kill(-this.pid, "SIGKILL"), STOP_TIMEOUT_MS);
    await this.#ended;
    clearTimeout(force);
  }

  #failure(what: string): Error {
    return new Error(`\`${this.command.join(" ")}\` ${what}. Its last output:\n${this.#output}`);
  }
}

export function run(command: readonly string[], options?: ChildOptions): Promise<void> {
  return new Child(command, options).succeeded();
}

/** Starts each in turn, and stops all that started however `use` ends. */
export async function using<Started extends { stop(): Promise<void> }, Result>(
  starts: readonly (() => Started | Promise<Started>)[],
  use: (started: Started[]) => Promise<Result>,
): Promise<Result> {
  const started: Started[] = [];
  try {
    for (const start of starts) started.push(await start());
    return await use(started);
  } finally {
    await Promise.all(started.map((each) => each.stop()));
  }
}
