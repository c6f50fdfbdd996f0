import { formatBytes } from "../../core/limits.ts";
import type { BackedUp } from "../backup/manifest.ts";
import type { ClientFlags } from "../program/flags.ts";
import { formatCount, print, table } from "../program/terminal.ts";

export function printBackedUp(heading: string, backedUp: readonly BackedUp[], { json }: ClientFlags): void {
  const collections = backedUp.map(({ name, documents, file, bytes }) => ({ name, documents, file, bytes }));
  const rows = collections.map(({ name, documents, bytes }) => [name, formatCount(documents), formatBytes(bytes)]);
  if (json) print(JSON.stringify({ collections }));
  else if (rows.length === 0) print(`${heading}: no collections.`);
  else print(`${heading}:`, ...table([["collection", "documents", "size"], ...rows]));
}
