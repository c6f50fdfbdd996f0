import type { JsonObject } from "../../core/json-text.ts";
import { LIMITS } from "../../core/limits.ts";

export type Scalar = string | number | boolean;

export interface ValueVisitor {
  /** `listLength` is that of the innermost list around the value, or 0. */
  scalar(field: string, value: Scalar, listLength: number): void;
  /** Hears of a list of nothing but numbers, outside any other list, in place of its items. */
  numbers?(field: string, list: readonly number[]): void;
  object?(field: string): void;
}

/** Visits each value under the dotted name that a schema would give it. The id is not a field. */
export function visitValues(document: JsonObject, visitor: ValueVisitor): void {
  for (const key in document) if (key !== "id") visit(key, document[key], 0, 1, visitor);
}

function visit(field: string, value: unknown, listLength: number, depth: number, visitor: ValueVisitor): void {
  if (value === null || value === "" || depth > LIMITS.documentDepth) return;
  if (typeof value !== "object") {
    visitor.scalar(field, value as Scalar, listLength);
  } else if (Array.isArray(value)) {
    if (visitor.numbers && listLength === 0 && isListOfNumbers(value)) visitor.numbers(field, value);
    else for (const item of value) visit(field, item, value.length, depth + 1, visitor);
  } else {
    visitor.object?.(field);
    for (const [key, inner] of Object.entries(value)) visit(`${field}.${key}`, inner, listLength, depth + 1, visitor);
  }
}

function isListOfNumbers(list: unknown[]): list is number[] {
  return list.length > 0 && list.every((item) => typeof item === "number");
}
