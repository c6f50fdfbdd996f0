/** Writes Parquet's stored values as JSON. hyparquet's own conversions would round decimals and timestamps. */
import { isUtf8 } from "node:buffer";
import type { SchemaElement, TimeUnit } from "hyparquet";
import { parseFloat16 } from "hyparquet/src/convert.js";
import { DAY_MS, formatDay } from "../../../../core/dates.ts";
import { asBuffer } from "../../../../core/json-lines.ts";
import { isJson } from "../members.ts";

export type Encoder = (value: unknown) => string;

/** Costs one row. */
export class BadValue extends Error {}
/** Costs the file, unless the column is left out. */
export class BadColumn extends Error {}

const NANOS_IN: Record<TimeUnit, bigint> = { MILLIS: 1_000_000n, MICROS: 1000n, NANOS: 1n };
const DAY_NANOS = BigInt(DAY_MS) * NANOS_IN.MILLIS;
const EXACT_POWERS = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
const [FIRST_DAY, LAST_DAY] = ["0000-01-01", "9999-12-31"].map((day) => Date.parse(day) / DAY_MS);

/** Takes a value that is not null. Newer files have a logical type, and older ones only a converted type. */
export function leafEncoder({ type, converted_type, logical_type: logical, scale }: SchemaElement): Encoder {
  const meaning: string = logical?.type ?? converted_type ?? "";
  if (meaning === "DECIMAL") {
    const places = logical?.type === "DECIMAL" ? logical.scale : (scale ?? 0);
    return (value) => decimal(value instanceof Uint8Array ? signedInteger(value) : BigInt(value as bigint), places);
  }
  if (meaning === "DATE") return (days) => `"${day(days as number)}"`;
  if (meaning.startsWith("TIME") || type === "INT96") {
    const stated = logical && "unit" in logical ? logical : undefined;
    const unit = NANOS_IN[stated?.unit ?? (meaning.split("_")[1] as TimeUnit | undefined) ?? "NANOS"];
    if (/^TIME(?:_|$)/.test(meaning)) return (value) => `"${timeOfDay(BigInt(value as bigint) * unit)}"`;
    const zone = stated?.isAdjustedToUTC === false ? "" : "Z";
    return (value) => `"${timestamp((value as bigint) * unit)}${zone}"`;
  }
  if (meaning.startsWith("UINT") || (logical?.type === "INTEGER" && !logical.isSigned)) {
    return (value) => String(typeof value === "bigint" ? BigInt.asUintN(64, value) : (value as number) >>> 0);
  }
  if (meaning === "FLOAT16") return (value) => float(parseFloat16(value as Uint8Array) ?? Number.NaN);
  if (meaning === "UUID") {
    return (value) =>
      `"${bytes(value)
        .toString("hex")
        .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-")}"`;
  }
  if (meaning === "JSON") return embeddedJson;
  if (["STRING", "UTF8", "ENUM"].includes(meaning)) return (value) => JSON.stringify(text(value));
  if (!/^(?:INT_\d+|INTEGER|NULL|)$/.test(meaning)) throw new BadColumn(`its type, ${meaning}, has no form in JSON`);
  if (type === "FLOAT") return (value) => float(shortestSingle(value as number));
  if (type === "DOUBLE") return (value) => float(value as number);
  return type?.endsWith("BYTE_ARRAY") ? unmarkedText : String;
}

function bytes(value: unknown): Buffer {
  return asBuffer(value as Uint8Array);
}

function text(value: unknown): string {
  if (!isUtf8(value as Uint8Array)) throw new BadValue("text that is not valid UTF-8");
  return bytes(value).toString();
}

/** Older writers do not mark their strings. */
function unmarkedText(value: unknown): string {
  if (!isUtf8(value as Uint8Array)) throw new BadColumn("it holds binary data, which has no form in JSON");
  return JSON.stringify(text(value));
}

function embeddedJson(value: unknown): string {
  const json = text(value);
  if (!isJson(json)) throw new BadValue("JSON that is not valid");
  return json.replace(/[\r\n]/g, " ");
}

/** Data frames use NaN for no value. */
function float(value: number): string {
  if (Math.abs(value) === Number.POSITIVE_INFINITY) throw new BadValue("an infinity, which JSON cannot hold");
  return JSON.stringify(value);
}

/** 1.1 for the 32-bit float that a double shows as 1.100000023841858. */
function shortestSingle(value: number): number {
  const exponent = Math.floor(Math.log10(Math.abs(value)));
  for (let digits = 6; digits <= 9; digits++) {
    // Dividing by an exact power of ten gives the decimal's own double, in a tenth of the time that text takes.
    const scale = EXACT_POWERS[digits - 1 - exponent];
    const short = scale ? Math.round(value * scale) / scale : Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

function signedInteger(bigEndian: Uint8Array): bigint {
  return BigInt.asIntN(bigEndian.length * 8, BigInt(`0x0${bytes(bigEndian).toString("hex")}`));
}

function decimal(unscaled: bigint, places: number): string {
  if (places <= 0) return String(unscaled * 10n ** BigInt(-places));
  const digits = String(unscaled < 0 ? -unscaled : unscaled).padStart(places + 1, "0");
  return `${unscaled < 0 ? "-" : ""}${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

function day(days: number): string {
  if (days < FIRST_DAY || days > LAST_DAY) throw new BadValue("a date outside the years 0000 to 9999");
  return formatDay(days * DAY_MS);
}

function timestamp(nanos: bigint): string {
  const sinceMidnight = ((nanos % DAY_NANOS) + DAY_NANOS) % DAY_NANOS;
  return `${day(Number((nanos - sinceMidnight) / DAY_NANOS))}T${timeOfDay(sinceMidnight)}`;
}

function timeOfDay(nanos: bigint): string {
  const fraction = String(Number(nanos) % 1e9)
    .padStart(9, "0")
    .replace(/(?:000)+$/, "");
  return new Date(Number(nanos / NANOS_IN.MILLIS)).toISOString().slice(11, 19) + (fraction && `.${fraction}`);
}
