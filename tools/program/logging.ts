import { pino } from "pino";
import type { Log } from "../../core/log.ts";
import type { LogFlags } from "./flags.ts";
import { warn } from "./terminal.ts";

/** Logs to standard error: JSON lines, or text where a person is reading. */
export async function openLog({
  logLevel,
  logFormat = process.stderr.isTTY ? "text" : "json",
}: LogFlags): Promise<Log> {
  const format =
    logFormat === "text"
      ? (await import("pino-pretty")).prettyFactory({ colorize: false, singleLine: true, ignore: "pid,hostname" })
      : (line: string) => line;
  return pino<never>(
    { level: logLevel, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    { write: (line) => warn(format(line).trimEnd()) },
  );
}
