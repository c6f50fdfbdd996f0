/** Like `JSON.parse`, but an integer too large for a double becomes a `bigint`. */
export function parseExact(json: string): unknown {
  if (!/\d{16}/.test(json)) return JSON.parse(json);
  return JSON.parse(json, (_, value: unknown, { source = "" }) =>
    !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value,
  );
}

/** Like `JSON.stringify`, but a `bigint` becomes its digits. */
export function stringifyExact(value: unknown): string {
  return JSON.stringify(value, (_, item) => (typeof item === "bigint" ? JSON.rawJSON(`${item}`) : item));
}
