import { compressSync, uncompressSync } from "lz4-napi";
import { asBuffer } from "../../core/json-lines.ts";

/** Most postings, ids and terms are shorter, and for them a loop beats the call that copies natively. */
const SHORT_BYTES = 48;

function isShortAscii(text: string): boolean {
  if (text.length >= SHORT_BYTES) return false;
  for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) > 0x7f) return false;
  return true;
}

/** A growing buffer. Integers are unsigned LEB128 varints below 2^31. */
export class ByteWriter {
  #buffer: Buffer;
  length = 0;

  constructor(
    capacity = 256,
    private readonly allocate: (size: number) => Buffer = Buffer.allocUnsafe,
  ) {
    this.#buffer = allocate(capacity);
  }

  varint(value: number): void {
    if (this.length + 5 > this.#buffer.length) this.#grow(5);
    const buffer = this.#buffer;
    let rest = value;
    for (; rest > 0x7f; rest >>>= 7) buffer[this.length++] = rest | 0x80;
    buffer[this.length++] = rest;
  }

  byte(value: number): void {
    if (this.length === this.#buffer.length) this.#grow(1);
    this.#buffer[this.length++] = value;
  }

  bytes(source: Uint8Array, start = 0, end = source.length): void {
    if (this.length + end - start > this.#buffer.length) this.#grow(end - start);
    const buffer = this.#buffer;
    if (end - start < SHORT_BYTES) for (let from = start, to = this.length; from < end;) buffer[to++] = source[from++];
    else buffer.set(end - start === source.length ? source : source.subarray(start, end), this.length);
    this.length += end - start;
  }

  /** The size, and then the text. */
  string(text: string): void {
    this.varint(isShortAscii(text) ? text.length : Buffer.byteLength(text));
    this.utf8(text);
  }

  utf8(text: string): void {
    const isCopied = isShortAscii(text);
    const size = isCopied ? text.length : Buffer.byteLength(text);
    if (this.length + size > this.#buffer.length) this.#grow(size);
    if (isCopied) for (let index = 0; index < size; index++) this.#buffer[this.length + index] = text.charCodeAt(index);
    else this.#buffer.write(text, this.length);
    this.length += size;
  }

  /** What has been written. It is valid until the next write. */
  view(): Buffer {
    return this.#buffer.subarray(0, this.length);
  }

  #grow(extra: number): void {
    const larger = this.allocate(Math.max(this.#buffer.length * 2, this.length + extra));
    this.#buffer.copy(larger, 0, 0, this.length);
    this.#buffer = larger;
  }
}

export class ByteReader {
  readonly buffer: Buffer;
  position = 0;

  constructor(bytes: Uint8Array) {
    this.buffer = asBuffer(bytes);
  }

  get isAtEnd(): boolean {
    return this.position >= this.buffer.length;
  }

  varint(): number {
    let byte = this.buffer[this.position++];
    let value = byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) {
      byte = this.buffer[this.position++];
      value |= (byte & 0x7f) << shift;
    }
    return value;
  }

  varints(count: number): Int32Array {
    const values = new Int32Array(count);
    for (let index = 0; index < count; index++) values[index] = this.varint();
    return values;
  }

  /** Reads `count` sizes as the `count + 1` offsets between them. */
  offsets(count: number): Int32Array {
    const offsets = new Int32Array(count + 1);
    for (let index = 0; index < count; index++) offsets[index + 1] = offsets[index] + this.varint();
    return offsets;
  }

  bytes(length: number): Buffer {
    this.position += length;
    return this.buffer.subarray(this.position - length, this.position);
  }

  string(): string {
    return this.bytes(this.varint()).toString();
  }
}

export function encodeVarints(values: ArrayLike<number>): Buffer {
  const writer = new ByteWriter(values.length + 5);
  for (let index = 0; index < values.length; index++) writer.varint(values[index]);
  return writer.view();
}

/** A number for each document, compressed so that a field that few of them have takes little room. */
export function packCounts(counts: Int32Array): Buffer {
  return compressSync(encodeVarints(counts));
}

export function unpackCounts(packed: Buffer): ByteReader {
  return new ByteReader(uncompressSync(packed));
}

/** A typed array's own bytes. Files therefore hold them little-endian, like every platform that Concord runs on. */
export function bytesOf(array: Int32Array | Float32Array | Float64Array): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

/** A copy that starts at offset 0, as typed arrays need. */
export function aligned(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}
