const ISO_DATE =
  /^(?:\d{4}|[+-]0\d{5})(?:-\d\d(?:-\d\d(?:[Tt ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[Zz]|[+-]\d\d(?::?\d\d)?)?)?)?)?$/;
const FRACTION_AND_OFFSET = /^(?:[.,](\d{1,3})\d*)? ?(?:([+-])(\d\d):?(\d\d)?)?/;
const ZERO = 48;

export const DAY_MS = 86_400_000;
/** The Gregorian calendar repeats every 400 years. Going that far ahead keeps `Date.UTC` from reading 87 as 1987. */
const CALENDAR_CYCLE_MS = 146_097 * DAY_MS;
/** One cycle after any earlier year, `Date.UTC` would again see two digits. */
const EARLIEST_YEAR = -300;

export interface IsoDate {
  /** Milliseconds since 1970. For a year, month or day, its start in UTC. */
  readonly ms: number;
  readonly precision: "year" | "month" | "day" | "time";
}

/** Reads ISO 8601. A time without an offset is UTC, and digits below a millisecond are ignored. */
export function parseIsoDate(text: string): IsoDate | undefined {
  return text[0] === "+" || text[0] === "-" ? undefined : parseDateBound(text);
}

/** Also reads signed years, as in `+010000-01-01`: a period around a date in 0000 or 9999 may reach into one. */
export function parseDateBound(text: string): IsoDate | undefined {
  if (!ISO_DATE.test(text)) return undefined;
  // Every date of an import comes through here, and reading parts by their places is far quicker than capturing them.
  const yearEnd = text[0] === "+" || text[0] === "-" ? 7 : 4;
  const year = (text[0] === "-" ? -1 : 1) * digitsAt(text, yearEnd === 4 ? 0 : 1, yearEnd);
  const hasMonth = text.length > yearEnd;
  const hasDay = text.length > yearEnd + 3;
  const monthIndex = hasMonth ? digitsAt(text, yearEnd + 1, yearEnd + 3) - 1 : 0;
  const dayOfMonth = hasDay ? digitsAt(text, yearEnd + 4, yearEnd + 6) : 1;
  if (year < EARLIEST_YEAR) return undefined;
  const dayStart = Date.UTC(year + 400, monthIndex, dayOfMonth);
  const overflowsMonth = dayOfMonth > 28 && dayStart >= Date.UTC(year + 400, monthIndex + 1);
  if (monthIndex < 0 || monthIndex > 11 || dayOfMonth < 1 || overflowsMonth) return undefined;
  const ms = dayStart - CALENDAR_CYCLE_MS;
  if (text.length <= yearEnd + 6) return { ms, precision: hasDay ? "day" : hasMonth ? "month" : "year" };
  const timeMs = timeAt(text, yearEnd + 7);
  return timeMs === undefined ? undefined : { ms: ms + timeMs, precision: "time" };
}

/** The milliseconds from the start of the day in UTC to the well-formed time that ends the text, if it exists. */
function timeAt(text: string, start: number): number | undefined {
  const minute = digitsAt(text, start + 3, start + 5);
  const hasSecond = text.startsWith(":", start + 5);
  const second = hasSecond ? digitsAt(text, start + 6, start + 8) : 0;
  const seconds = (digitsAt(text, start, start + 2) * 60 + minute) * 60 + second;
  if (seconds > 86_400 || minute > 59 || second > 60) return undefined;
  const rest = text.slice(start + (hasSecond ? 8 : 5));
  if (rest.length <= 1) return seconds * 1000;

  const [, fraction = "", sign, offsetHour = 0, offsetMinute = 0] = FRACTION_AND_OFFSET.exec(rest) as RegExpExecArray;
  const offsetMinutes = Number(offsetHour) * 60 + Number(offsetMinute);
  if (offsetMinutes >= 24 * 60 || Number(offsetMinute) > 59) return undefined;
  return seconds * 1000 + Number(fraction.padEnd(3, "0")) - (sign === "-" ? -offsetMinutes : offsetMinutes) * 60_000;
}

function digitsAt(text: string, start: number, end: number): number {
  let number = 0;
  for (let at = start; at < end; at++) number = number * 10 + text.charCodeAt(at) - ZERO;
  return number;
}

/**
 * A date as it is indexed. A bare day is that calendar day in every zone, so it must stay apart from the
 * instant at which it starts in UTC: it is kept as that instant plus half a millisecond.
 */
export function indexedDate({ ms, precision }: IsoDate): number {
  return precision === "time" ? ms : ms + 0.5;
}

/** The inverse of `indexedDate`. */
export function formatIndexedDate(indexed: number): string {
  return isCalendarDay(indexed) ? formatDay(indexed - 0.5) : formatInstant(indexed);
}

export function formatDay(ms: number): string {
  return new Date(ms).toISOString().split("T")[0];
}

export function formatInstant(ms: number): string {
  return new Date(ms).toISOString().replace(".000Z", "Z");
}

export function isCalendarDay(indexed: number): boolean {
  return !Number.isInteger(indexed);
}
