/** The flags that several commands share, and the readers of their values. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { DEFAULTS, LIMITS } from "../../core/limits.ts";
import { LOG_LEVELS, type LogLevel } from "../../core/log.ts";
import {
  addBrokerKeyFlags,
  addCertificateFlags,
  addKeyFlags,
  type BrokerKeyFlags,
  type CertificateFlags,
  type KeyFlags,
} from "./access-flags.ts";

export const MIB = 1024 * 1024;

export interface ClientFlags extends KeyFlags {
  readonly broker: string;
  readonly json?: boolean;
}

export interface CollectionFlags extends ClientFlags {
  readonly collection: string;
}

export interface LogFlags {
  readonly logLevel: LogLevel;
  readonly logFormat?: "json" | "text";
}

export interface ServerFlags extends LogFlags, CertificateFlags {
  readonly queueCalls: number;
  readonly queueMb: number;
  readonly drainMs: number;
}

export interface ListenFlags extends ServerFlags, BrokerKeyFlags {
  readonly parallelSearches: number;
  readonly slowMs: number;
  readonly drainNoticeMs: number;
  readonly host: string;
  readonly grpcPort: number;
  readonly httpPort: number;
  readonly allowedHost?: string[];
}

export interface StorageFlags {
  readonly data: string;
  readonly cacheMb?: number;
  readonly vectorMb?: number;
}

export interface ServeFlags extends ListenFlags, StorageFlags {
  readonly partitions?: number;
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    const range = most === Number.MAX_SAFE_INTEGER ? `from ${least}` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Expected a whole number ${range}.`);
  };
}

export function commaSeparated(text: string): string[] {
  return text.split(",").flatMap((item) => item.trim() || []);
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** An unset shell variable must not mean the current folder, or every network interface. */
export function notEmpty(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It is empty.");
  return text;
}

export function partitionOfCount(text: string): { partition: number; partitionCount: number } {
  const [, partition, partitionCount] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).map(Number);
  if (partition < partitionCount && partitionCount <= LIMITS.partitions) return { partition, partitionCount };
  throw new InvalidArgumentError(`Expected one such as 0/3, counted from 0, of at most ${LIMITS.partitions}.`);
}

export function memoryLimits({ cacheMb, vectorMb }: StorageFlags) {
  return { cacheBytes: cacheMb && cacheMb * MIB, vectorBytes: vectorMb && vectorMb * MIB };
}

export function addClientFlags(command: Command): Command {
  command
    .option("--broker <host:port>", "the broker's gRPC address", `${DEFAULTS.host}:${DEFAULTS.grpcPort}`)
    .option("--json", "print the result as JSON");
  return addKeyFlags(command);
}

export function addCollectionFlags(command: Command): Command {
  return addClientFlags(command.requiredOption("--collection <name>", "the collection"));
}

export function addLogFlags(command: Command): Command {
  return command
    .addOption(new Option("--log-level <level>", "the least that is logged").choices(LOG_LEVELS).default("info"))
    .addOption(new Option("--log-format <format>", "default: text on a terminal").choices(["json", "text"]));
}

const duration = wholeNumber(0, LIMITS.timeoutMs);

/** For brokers and backends alike. */
export function addServerFlags(command: Command): Command {
  return addLogFlags(addCertificateFlags(command))
    .option("--queue-calls <count>", "calls of one kind to hold before shedding", wholeNumber(1), DEFAULTS.queueCalls)
    .option("--queue-mb <size>", "MiB of such calls", wholeNumber(1), DEFAULTS.queueBytes / MIB)
    .option("--drain-ms <ms>", "how long stopping waits for calls in flight", duration, DEFAULTS.drainMs);
}

export function addListenFlags(command: Command): Command {
  command
    .option("--host <address>", "the address that the broker listens on", notEmpty, DEFAULTS.host)
    .option("--grpc-port <port>", "0 picks a free port", wholeNumber(0, 65_535), DEFAULTS.grpcPort)
    .option("--http-port <port>", "0 picks a free port", wholeNumber(0, 65_535), DEFAULTS.httpPort)
    .option("--allowed-host <name,...>", "host names that HTTP requests may use; repeatable", repeated);
  return addServerFlags(addBrokerKeyFlags(command))
    .option("--drain-notice-ms <ms>", "how long stopping first serves on with bad health", duration, 0)
    .option("--parallel-searches <count>", "searches that run at once", wholeNumber(1), DEFAULTS.parallelSearches)
    .option("--slow-ms <ms>", "log searches that take this long", duration, DEFAULTS.slowMs);
}

export function addCacheFlag(command: Command): Command {
  return command
    .option(
      "--cache-mb <size>",
      "MiB of index data that a backend keeps in memory (default: grows with the index)",
      wholeNumber(1),
    )
    .option("--vector-mb <size>", "MiB of quantized vectors that a backend keeps in memory", wholeNumber(1));
}

export function addServeFlags(command: Command): Command {
  const description = `default: as many as the folder holds, or ${DEFAULTS.partitions} for a new one`;
  command.option("--partitions <count>", description, wholeNumber(1, LIMITS.partitions));
  return addCacheFlag(addListenFlags(command));
}
