import { ByteReader, type ByteWriter } from "../storage/bytes.ts";

export interface Change {
  /** The new JSON, or null for a deletion. */
  readonly document: Buffer | null;
  /** Whether an older segment may hold, or come to hold, a document with this id. */
  readonly shadows: boolean;
}

/** The latest change to each id. */
export type Changes = Map<string, Change>;

/** About what `encodeChanges` writes. */
export function encodedSize(changes: Changes): number {
  let size = 0;
  changes.forEach(({ document }, id) => {
    size += id.length + (document?.length ?? 0) + 8;
  });
  return size;
}

/** A log record holds whole documents, so replaying one that a segment already has changes nothing. */
export function encodeChanges(changes: Changes, output: ByteWriter): void {
  changes.forEach(({ document }, id) => {
    output.string(id);
    output.varint(document?.length ?? 0);
    if (document) output.bytes(document);
  });
}

export function decodeChanges(bytes: Buffer, changes: Changes): void {
  for (const input = new ByteReader(bytes); !input.isAtEnd;) {
    const id = input.string();
    const length = input.varint();
    changes.set(id, { document: length > 0 ? input.bytes(length) : null, shadows: true });
  }
}
