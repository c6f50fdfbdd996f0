import { constants } from "node:os";
import { type Command, CommanderError } from "commander";
import { ConcordError, hasCode } from "../../core/errors.ts";
import { readEnvironment } from "./environment.ts";
import { warn } from "./terminal.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

let onStop: (() => void) | undefined;

/** Runs a command line to its end. A failure is one line and a non-zero status, never a stack. */
export async function runProgram(program: Command): Promise<never> {
  // grpc-js would log failures that are also thrown. It reads this when a command first loads it.
  process.env.GRPC_VERBOSITY ??= "NONE";
  // A reader that has seen enough, such as `head`, is no failure, and no reason to stop a server or an import.
  process.stdout.on("error", (error) => hasCode(error, "EPIPE") || fail(error));
  process.stderr.on("error", () => {});
  process.on("uncaughtException", fail);
  for (const signal of STOP_SIGNALS) process.on(signal, () => stop(signal));
  try {
    readEnvironment(program);
    await program.parseAsync();
  } catch (error) {
    process.exitCode = error instanceof CommanderError ? error.exitCode : 1;
    if (!(error instanceof CommanderError)) report(error);
  }
  // A failed command may leave standard input or a connection open, so the process does not wait for them.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  await new Promise(setImmediate);
  process.exit();
}

/** Lets a server close in good order at the next stop signal. One more ends the process at once. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    onStop = resolve;
  });
}

/** For a command with nothing to clean up. A handler would have to wait for a long computation to end. */
export function stopWithoutCleanUp(): void {
  for (const signal of STOP_SIGNALS) process.removeAllListeners(signal);
}

function stop(signal: (typeof STOP_SIGNALS)[number]): void {
  // Unlike a signal's default action, `exit` runs the listeners that clean up.
  if (!onStop) process.exit(128 + constants.signals[signal]);
  onStop();
  // npm passes on the Ctrl-C that its child has already had, and that echo is not a second request.
  setTimeout(() => {
    onStop = undefined;
  }, 500);
}

function report(error: unknown): void {
  warn(`error: ${ConcordError.from(error).message}`);
}

function fail(error: unknown): never {
  report(error);
  process.exit(1);
}
