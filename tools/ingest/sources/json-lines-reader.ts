import { splitLines, wholeLines } from "../../../core/json-lines.ts";
import { formatBytes, LIMITS } from "../../../core/limits.ts";
import type { SourceRecord } from "../rows.ts";
import { encodingProblem } from "./encoding.ts";

const NEWLINE = 0x0a;
/** A little over a document's limit, which does not count the white space around it. */
const KEPT_LINE_BYTES = LIMITS.documentBytes + 1024;
const TOO_LONG = `the line is longer than a document's limit of ${formatBytes(LIMITS.documentBytes)}`;

/** The lines that are not blank, in chunks. Each is a view of the bytes that were read. */
export async function* readJsonLines(
  file: string,
  bytes: AsyncIterable<Buffer>,
  skipsValidText = () => false,
): AsyncGenerator<SourceRecord[]> {
  let linesBefore = 0;
  for await (const piece of wholeLines(cutLongLines(bytes))) {
    const isValid = encodingProblem(piece) === undefined;
    if (!isValid || !skipsValidText()) yield recordsOf(file, piece, linesBefore, isValid);
    linesBefore += countLineBreaks(piece);
  }
}

function recordsOf(file: string, piece: Buffer, linesBefore: number, isValid: boolean): SourceRecord[] {
  const records: SourceRecord[] = [];
  for (const { number, bytes: json } of splitLines(piece)) {
    const problem = json.length > LIMITS.documentBytes ? TOO_LONG : isValid ? undefined : encodingProblem(json);
    records.push({ file, line: linesBefore + number, json, problem });
  }
  return records;
}

function countLineBreaks(piece: Buffer): number {
  let count = 0;
  for (let at = piece.indexOf(NEWLINE); at >= 0; at = piece.indexOf(NEWLINE, at + 1)) count++;
  return count;
}

/** Drops the rest of a line that is already too long, so that a file with no line breaks is never held whole. */
async function* cutLongLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let lineBytes = 0;
  for await (const chunk of chunks) {
    const lastBreak = chunk.lastIndexOf(NEWLINE);
    if (lineBytes <= KEPT_LINE_BYTES) yield chunk;
    else if (lastBreak >= 0) yield chunk.subarray(chunk.indexOf(NEWLINE));
    lineBytes = lastBreak < 0 ? lineBytes + chunk.length : chunk.length - lastBreak - 1;
  }
}
