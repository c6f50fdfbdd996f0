export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

/**
 * Where a server tells what happens to it. Fields are plain data, and never hold a key.
 *
 * @example
 * log.warn({ partition: 2 }, "the disk is full; will retry");
 */
export type Log = Record<LogLevel, (fields: object, message: string) => void>;

export function logTo(write: (level: LogLevel, fields: object, message: string) => void): Log {
  return Object.fromEntries(LOG_LEVELS.map((level) => [level, write.bind(undefined, level)])) as Log;
}

export const NO_LOG = logTo(() => {});
