/** What every format's reader is given, and what it gives. */
import type { FieldDefinition } from "../../../core/schema.ts";
import type { SourceRecord } from "../rows.ts";
import type { ReadOptions } from "./read-flags.ts";

/** The types that the user gave or the collection has. */
export interface ColumnHints {
  readonly fields: ReadonlyMap<string, FieldDefinition>;
  readonly idField: string;
  /** Only what refuses a file is of interest, so sound records after the first few may be left out. */
  readonly isCheck?: boolean;
}

export interface ReaderContext {
  readonly file: string;
  readonly options: ReadOptions;
  /** The columns of the import's tables so far, so that a later file may spell them in another case. */
  readonly columnNames: Set<string>;
  /** Tells the user, once, of something that was detected. */
  note(text: string): void;
}

export type Bytes = AsyncIterable<Buffer>;
export type Records = AsyncIterable<SourceRecord[]>;

/** Called once for a preview and again for the import, so it may remember what it found out. */
export type Reader = (bytes: Bytes, hints: ColumnHints) => Records;
