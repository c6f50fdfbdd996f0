const NEWLINE = 0x0a;

export interface Line {
  /** Counts from 1, blank lines included. */
  readonly number: number;
  readonly bytes: Buffer;
}

/** The lines of a JSON Lines text that are not blank. */
export function* splitLines(text: Uint8Array): Generator<Line> {
  const buffer = asBuffer(text);
  for (let start = 0, number = 1; start < buffer.length; number++) {
    for (; isSpace(buffer[start]); start++) if (buffer[start] === NEWLINE) number++;
    const newline = buffer.indexOf(NEWLINE, start);
    const end = newline < 0 ? buffer.length : newline;
    const bytes = trim(buffer, start, end);
    if (bytes.length > 0) yield { number, bytes };
    start = end + 1;
  }
}

/** A view without the white space around it, or the byte order mark that joined files carry on any line. */
export function trim(buffer: Buffer, start = 0, end = buffer.length): Buffer {
  let from = buffer[start] === 0xef && buffer[start + 1] === 0xbb && buffer[start + 2] === 0xbf ? start + 3 : start;
  let to = end;
  while (from < to && isSpace(buffer[from])) from++;
  while (to > from && isSpace(buffer[to - 1])) to--;
  return buffer.subarray(from, to);
}

function isSpace(byte: number): boolean {
  return byte === 0x20 || byte === 0x09 || byte === 0x0d || byte === NEWLINE;
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Puts JSON on one line. Like a line break, a tab is white space between values and an error inside a string. */
export function onOneLine(json: string): string {
  return json.replace(/[\r\n]/g, "\t");
}

/** Regroups a stream of bytes so that no piece ends inside a line. */
export async function* wholeLines(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  const unfinished: Uint8Array[] = [];
  for await (const piece of pieces) {
    const end = piece.lastIndexOf(NEWLINE) + 1;
    // Only the line that was cut in two is copied.
    const start = end > 0 && unfinished.length > 0 ? piece.indexOf(NEWLINE) + 1 : 0;
    if (start > 0) yield Buffer.concat([...unfinished.splice(0), piece.subarray(0, start)]);
    if (start < end) yield asBuffer(piece).subarray(start, end);
    if (end < piece.length) unfinished.push(piece.subarray(end));
  }
  if (unfinished.length > 0) yield Buffer.concat(unfinished);
}

/** Ends every line with a line break. */
export function joinLines(lines: readonly Uint8Array[]): Buffer {
  const joined = Buffer.allocUnsafe(lines.reduce((size, line) => size + line.length + 1, 0));
  let position = 0;
  for (const line of lines) {
    joined.set(line, position);
    position += line.length;
    joined[position++] = NEWLINE;
  }
  return joined;
}
