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

/** For what a flood of calls could cause. Each entry says how many were `skipped` before it, if any were. */
export function throttled(log: Log, entries: number, periodMs: number): Log {
  let periodEndsAt = 0;
  let left = 0;
  let skipped = 0;
  return logTo((level, fields, message) => {
    if (performance.now() >= periodEndsAt) [periodEndsAt, left] = [performance.now() + periodMs, entries];
    if (left === 0) return void skipped++;
    log[level](skipped > 0 ? { ...fields, skipped } : fields, message);
    [left, skipped] = [left - 1, 0];
  });
}
