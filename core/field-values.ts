import { indexedDate, parseIsoDate } from "./dates.ts";
import type { FieldType } from "./schema.ts";

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;

export const EXPECTED_VALUE: Record<FieldType, string> = {
  text: "text",
  keyword: "a string",
  number: "a finite number",
  date: "an ISO 8601 date such as 2009-03-01 or 2009-03-01T12:00:00Z",
  boolean: "true or false",
  vector: "a list of numbers",
};

/** The number under which a value of a number, date or boolean field is indexed, if it is such a value. */
export function numericValue(type: FieldType, value: unknown): number | undefined {
  if (type === "boolean") {
    if (value === true || value === "true") return 1;
    return value === false || value === "false" ? 0 : undefined;
  }
  if (type === "date") {
    const date = typeof value === "string" ? parseIsoDate(value) : undefined;
    return date && indexedDate(date);
  }
  const number = typeof value === "string" && DECIMAL.test(value) ? Number(value) : value;
  // Adding 0 turns -0 into 0, so that the two are one value.
  return typeof number === "number" && Number.isFinite(number) ? number + 0 : undefined;
}
