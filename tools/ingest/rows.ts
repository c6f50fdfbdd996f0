import type { BulkRow } from "../../client/bulk-loader.ts";
import { isJsonObject, type JsonObject } from "../../core/json-text.ts";

export interface Place {
  readonly file: string;
  readonly line: number;
}

/** What a reader of any format gives: one record as JSON, or the reason why it has none. */
export interface SourceRecord extends Place {
  readonly json: Buffer;
  readonly problem: string | undefined;
}

export type Row = BulkRow & Place;

export interface DocumentObserver {
  observe(document: JsonObject, place: Place): void;
  /** Whether scalars under this top-level key would tell it nothing new. A document of only such keys may go unseen. */
  knows?(key: string): boolean;
}

export function formatPlace({ file, line }: Place): string {
  return `${file}:${line}`;
}

/** Nothing, unless the record is a JSON object. */
export function documentOf({ json, problem }: SourceRecord): JsonObject | undefined {
  if (problem !== undefined) return undefined;
  try {
    const value: unknown = JSON.parse(json.toString());
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
