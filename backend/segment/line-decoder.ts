import { uncompressSync } from "lz4-napi";

const NEWLINE = 0x0a;
/** lz4-napi puts the uncompressed size before each block. */
const SIZE_BYTES = 4;
const MIN_MATCH = 4;
const MORE = 15;

/** A chunk of several documents is never larger. */
export const CHUNK_BYTES = 4096;
/** Most runs are shorter. Copying this much whatever their length saves a branch that is often guessed wrong. */
const STRIDE = 16;
/** Newlines are looked for each time that this much more has been decoded. */
const STEP_BYTES = 384;

const output = Buffer.alloc(CHUNK_BYTES + STRIDE);
const outputView = new DataView(output.buffer, output.byteOffset, output.length);
/** The block, with room to read past its end. Even one that does not compress is less than twice as large. */
const input = Buffer.alloc(2 * CHUNK_BYTES);
const inputView = new DataView(input.buffer, input.byteOffset, input.length);

/**
 * One line of an LZ4 block of lines. The library decodes only whole blocks, each into a new native buffer that
 * takes a full garbage collection to free. This stops soon after the line, and allocates only its text.
 */
export function decodeLine(block: Buffer, line: number): string {
  if (block.readUInt32LE() > CHUNK_BYTES) return uncompressSync(block).subarray(0, -1).toString();
  input.set(block);
  const progress = { from: SIZE_BYTES, to: 0 };
  let start = 0;
  for (let passed = 0; ;) {
    const end = output.indexOf(NEWLINE, start);
    // What lies past `to` is left over from other blocks.
    if (end < 0 || end >= progress.to) decodeSome(progress, block.length);
    else if (passed++ === line) return output.toString("utf8", start, end);
    else start = end + 1;
  }
}

function decodeSome(progress: { from: number; to: number }, blockEnd: number): void {
  let { from, to } = progress;
  if (from >= blockEnd) throw new RangeError("the block has no such line");
  for (const enough = to + STEP_BYTES; to < enough;) {
    const token = input[from++];
    let literals = token >> 4;
    for (let more = literals === MORE; more; more = input[from++] === 0xff) literals += input[from];
    copy(inputView, from, to, literals);
    from += literals;
    to += literals;
    if (from >= blockEnd) break;
    const distance = inputView.getUint16(from, true);
    from += 2;
    let length = (token & MORE) + MIN_MATCH;
    for (let more = length === MORE + MIN_MATCH; more; more = input[from++] === 0xff) length += input[from];
    if (distance >= Int32Array.BYTES_PER_ELEMENT) copy(outputView, to - distance, to, length);
    else for (let at = to; at < to + length; at++) output[at] = output[at - distance];
    to += length;
  }
  progress.from = from;
  progress.to = to;
}

/** Copies to `output` in whole strides, a word at a time, and so may write past `length`. */
function copy(source: DataView, from: number, to: number, length: number): void {
  let done = 0;
  do {
    outputView.setInt32(to + done, source.getInt32(from + done, true), true);
    outputView.setInt32(to + done + 4, source.getInt32(from + done + 4, true), true);
    outputView.setInt32(to + done + 8, source.getInt32(from + done + 8, true), true);
    outputView.setInt32(to + done + 12, source.getInt32(from + done + 12, true), true);
    done += STRIDE;
  } while (done < length);
}
