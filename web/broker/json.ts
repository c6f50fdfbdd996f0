export type Scalar = string | number | boolean | null | RawJSON;
export type Json = Scalar | Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json;
}

/** A number that a double would spell differently, such as a 64-bit id, stays as it was written. */
export function parseKeepingDigits(text: string): unknown {
  return JSON.parse(text, (_, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && context?.source && context.source !== `${value}`
      ? JSON.rawJSON(context.source)
      : value,
  );
}

export function isScalar(value: Json): value is Scalar {
  return typeof value !== "object" || value === null || JSON.isRawJSON?.(value) === true;
}

export function textOf(value: Scalar): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** A field's values as text. As in a schema, a dotted name also reaches into nested objects and lists of them. */
export function valuesOf(json: Json | undefined, field: string): string[] {
  if (json === undefined || json === null || json === "") return [];
  if (Array.isArray(json)) return json.flatMap((item) => valuesOf(item, field));
  if (isScalar(json)) return field === "" ? [textOf(json)] : [];
  return Object.entries(json).flatMap(([key, value]) =>
    field === key || field.startsWith(`${key}.`) ? valuesOf(value, field.slice(key.length + 1)) : [],
  );
}
