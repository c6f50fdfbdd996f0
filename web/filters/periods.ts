/** The bars of the date histogram. Days are `YYYY-MM-DD` in UTC, so a link means the same everywhere. */
import type { FacetBucket } from "../../core/api.ts";

/** Both ends are included. */
export interface Days {
  readonly from: string;
  readonly to: string;
}

export interface Scale extends Days {
  readonly interval: "day" | "week" | "month" | "year";
}

export interface Bar extends Days {
  readonly count: number;
}

const DAY_MS = 86_400_000;
const MOST_BARS = 62;
/** A filter takes no later day, and data often uses this one for "never". */
const LAST_DAY_MS = Date.parse("9999-12-31");

const dayOf = (ms: number) => new Date(ms).toISOString().split("T")[0];
export const addDays = (day: string, days: number) => dayOf(Date.parse(day) + days * DAY_MS);

function scaleOver(days: Days): Scale {
  const perBar = (Date.parse(days.to) - Date.parse(days.from)) / DAY_MS / MOST_BARS;
  return { ...days, interval: perBar < 1 ? "day" : perBar < 7 ? "week" : perBar < 31 ? "month" : "year" };
}

/** The whole collection; or, where its bars would be years and the chosen days lie in one, that year. */
export function scaleOf(span: Days, chosen: Days): Scale {
  const whole = scaleOver(span);
  const year = /^\d{4}-/.exec(chosen.from)?.[0];
  if (whole.interval !== "year" || !year || !chosen.to.startsWith(year)) return whole;
  return { from: `${year}01-01`, to: `${year}12-31`, interval: "month" };
}

/** Empty periods too, which the broker leaves out. Over centuries, a bar takes several years. */
export function barsOf(scale: Scale, buckets: readonly FacetBucket[]): Bar[] {
  const first = new Date(scale.from);
  const last = Date.parse(scale.to);
  const years = Math.ceil((new Date(last).getUTCFullYear() - first.getUTCFullYear() + 1) / MOST_BARS);
  const [months, days] = { day: [0, 1], week: [0, 7], month: [1, 0], year: [12 * years, 0] }[scale.interval];
  if (scale.interval === "week") first.setUTCDate(first.getUTCDate() - ((first.getUTCDay() + 6) % 7));
  if (months > 0) first.setUTCMonth(scale.interval === "year" ? 0 : first.getUTCMonth(), 1);

  const counts = buckets.map(({ from, count }) => ({ ms: Date.parse(`${from}`), count }));
  const bars: Bar[] = [];
  for (const next = first; next.getTime() <= last;) {
    const start = next.getTime();
    const end = next.setUTCMonth(next.getUTCMonth() + months, next.getUTCDate() + days);
    const count = counts.reduce((sum, { ms, count }) => sum + (ms >= start && ms < end ? count : 0), 0);
    bars.push({ from: dayOf(start), to: dayOf(Math.min(end - DAY_MS, LAST_DAY_MS)), count });
  }
  return bars;
}
