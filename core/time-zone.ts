import { DAY_MS } from "./dates.ts";
import { invalid, quote } from "./errors.ts";

/** Converts between instants and a zone's wall clock, both as milliseconds since 1970. */
export interface TimeZone {
  wallClockAt(instant: number): number;
  /** The first instant of the day that starts at this wall-clock time. */
  startOfDay(wallClock: number): number;
}

const UTC: TimeZone = { wallClockAt: (instant) => instant, startOfDay: (wallClock) => wallClock };

export function timeZoneNamed(name = "UTC"): TimeZone {
  if (name === "UTC") return UTC;
  const at = (instant: number) => Temporal.Instant.fromEpochMilliseconds(instant).toZonedDateTimeISO(name);
  try {
    at(0);
  } catch {
    throw invalid(`timeZone: ${quote(name)} is not an IANA time zone, such as Europe/Paris`);
  }
  const epoch = new Temporal.PlainDate(1970, 1, 1);
  return {
    wallClockAt: (instant) => instant + at(instant).offsetNanoseconds / 1e6,
    startOfDay: (wallClock) => epoch.add({ days: wallClock / DAY_MS }).toZonedDateTime(name).epochMilliseconds,
  };
}
