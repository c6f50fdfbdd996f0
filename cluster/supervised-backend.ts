import { type ChildProcess, fork } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { ConcordError, fromPlainError, type PlainError } from "../core/errors.ts";
import type { Log, LogLevel } from "../core/log.ts";
import { parseAddress } from "../proto/channels.ts";
import type { BackendOptions } from "./backend-node.ts";
import { BACKEND_ENVIRONMENT, BACKEND_FLAGS } from "./runtime-tuning.ts";

export type BackendReport = { address: string } | { error: PlainError };
export type BackendMessage =
  BackendReport | { signalled: true } | { entry: [level: LogLevel, fields: object, message: string] };

const PROGRAM = new URL("./backend-process.js", import.meta.url);
const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 2000;
const STOP_GRACE_MS = 3000;

/** One backend in a child process, which is started again on the same port whenever it ends. */
export class SupervisedBackend {
  address = "";
  /** A SIGTERM often goes to a whole process group. The backend then stays until the broker has drained. */
  isNeededToDrain = false;
  #options: BackendOptions;
  #child: ChildProcess | undefined;
  /** Says how the current child ended. */
  #ended: Promise<string> = Promise.resolve("");
  readonly #stopping = new AbortController();

  constructor(
    options: BackendOptions,
    private readonly secret: string,
    private readonly log: Log,
  ) {
    this.#options = options;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** A backend that cannot start the first time is not tried again: its error is thrown. */
  async start(): Promise<void> {
    this.address = await this.#launch();
    this.#options = { ...this.#options, listen: parseAddress(this.address) };
    void this.#keepRunning();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#askToStop();
    // A stopped process acts on no signal but SIGKILL until it is continued.
    if (process.platform !== "win32") this.#child?.kill("SIGCONT");
    const timer = setTimeout(() => this.kill(), STOP_GRACE_MS);
    await this.#ended;
    clearTimeout(timer);
  }

  kill(): void {
    this.#child?.kill("SIGKILL");
  }

  #askToStop(): void {
    // It may have ended already.
    this.#child?.send("stop", () => {});
  }

  async #keepRunning(): Promise<void> {
    for (;;) {
      const ending = await this.#ended;
      if (this.#stopping.signal.aborted) return;
      this.log.warn({}, `${this.#name} (pid ${this.pid}) ${ending}; restarting it`);
      await this.#restart();
    }
  }

  async #restart(): Promise<void> {
    const { signal } = this.#stopping;
    let lastMessage: string | undefined;
    for (let backoffMs = FIRST_BACKOFF_MS; !signal.aborted; backoffMs = Math.min(backoffMs * 2, LONGEST_BACKOFF_MS)) {
      try {
        await this.#launch();
        return this.log.info({}, `${this.#name} is back (pid ${this.pid})`);
      } catch (error) {
        const { message } = ConcordError.from(error);
        if (message !== lastMessage && !signal.aborted) this.log.error({}, `${message}; still trying`);
        lastMessage = message;
      }
      await sleep(backoffMs, undefined, { signal }).catch(() => {});
    }
  }

  /** Gives the address once the backend listens. If it throws, the child has ended. */
  async #launch(): Promise<string> {
    const child = fork(PROGRAM, [JSON.stringify(this.#options)], {
      stdio: ["ignore", "inherit", "inherit", "ipc"],
      execArgv: [...process.execArgv, ...BACKEND_FLAGS],
      // Other users can read a process's arguments, but not its environment.
      env: { ...BACKEND_ENVIRONMENT, ...process.env, CONCORD_SECRET: this.secret },
    });
    this.#child = child;
    this.#ended = new Promise((resolve) => {
      child.on("close", (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with status ${code}`));
      child.on("error", (error) => resolve(`could not be run (${error.message})`));
    });
    const reported = new Promise<BackendReport>((resolve) =>
      child.on("message", (message: BackendMessage) => {
        if ("signalled" in message) return this.isNeededToDrain || this.#askToStop();
        if (!("entry" in message)) return resolve(message);
        const [level, fields, text] = message.entry;
        this.log[level](fields, text);
      }),
    );
    const outcome = await Promise.race([reported, this.#ended]);
    if (typeof outcome === "string") throw new ConcordError("UNAVAILABLE", `${this.#name} ${outcome} while starting`);
    if ("address" in outcome) return outcome.address;
    await this.#ended;
    throw fromPlainError({ ...outcome.error, message: `${this.#name} cannot start: ${outcome.error.message}` });
  }

  get #name(): string {
    return `partition ${this.#options.partition}`;
  }
}
