import { numericValue } from "./field-values.ts";
import { LIMITS } from "./limits.ts";
import type { Field, Schema } from "./schema.ts";

const [QUOTE, BACKSLASH, COMMA, COLON, MINUS, PLUS, DOT, ZERO, LETTER_E, LETTER_U] = Buffer.from('"\\,:-+.0eu');
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = Buffer.from("{}[]");
const [TRUE, FALSE, NULL] = ["true", "false", "null"].map((word) => new TextEncoder().encode(word));

function byteSet(holds: RegExp): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(holds.test(String.fromCharCode(byte))));
}

const IS_SPACE = byteSet(/[ \t\r\n]/);
const IS_DIGIT = byteSet(/\d/);
const IS_HEX = byteSet(/[\da-f]/i);
const IS_SHORT_ESCAPE = byteSet(/["\\/bfnrt]/);
const STANDS_FOR_ITSELF = byteSet(/[ !#-[\]-\xff]/);

/** What is wrong, or merely unusual, ends the reading with this in place of a position. */
const GIVEN_UP = -1;
/** Far below the limit for one field, which therefore needs no check. */
const MOST_VALUES = 4096;
/** Objects keyed by data can have any number of keys. */
const REMEMBERED = { keys: 4096, keyBytes: 4 * LIMITS.fieldNameLength };
const SAFE_DIGITS = 15;

const STRING = 0;
const ESCAPED_STRING = 1;
const NUMBER = 2;
const BOOLEAN = 3;

/** A top-level key. Documents mostly repeat the keys of the one before, so each is decoded once. */
export class Key {
  readonly isId: boolean;
  readonly field: Field | undefined;
  /** The field's place in the schema, or -1. */
  readonly place: number;
  lastDocument = 0;
  /** The key that followed it last time. */
  next: Key | undefined = undefined;

  constructor(
    readonly name: string,
    /** With its quotes. */
    readonly bytes: Uint8Array,
    schema: Schema | undefined,
  ) {
    this.isId = name === "id";
    this.field = schema?.find(name);
    this.place = schema && this.field ? schema.fields.indexOf(this.field) : -1;
  }
}

/**
 * Finds the values of the usual document in its bytes, without building it: one object of scalars and lists of them,
 * with no key twice. Whatever it declines is left to `ParsedDocument`, which alone refuses documents and says why.
 *
 * One instance reads many documents, and holds the values of the last. Nulls and empty strings are no values.
 */
export class FlatDocument {
  bytes: Buffer = Buffer.alloc(0);
  valueCount = 0;
  /** For each value. Those of one key are neighbours. */
  readonly keys: Key[] = [];
  /** Where each value's text lies in `bytes`, without any quotes. */
  readonly starts = new Int32Array(MOST_VALUES);
  readonly ends = new Int32Array(MOST_VALUES);
  readonly #kinds = new Uint8Array(MOST_VALUES);
  readonly #known = new Map<string, Key>();
  readonly #beforeFirst = new Key("", new Uint8Array(), undefined);
  #key = this.#beforeFirst;
  #documents = 0;
  #idValue = -1;
  #hasEscape = false;
  #end = 0;

  constructor(private readonly schema?: Schema) {}

  /** Whether the bytes, which are valid UTF-8 with no white space around them, are a flat document. */
  read(bytes: Buffer, start = 0, end = bytes.length): boolean {
    if (bytes[start] !== OPEN_OBJECT || bytes[end - 1] !== CLOSE_OBJECT || end - start > LIMITS.documentBytes) {
      return false;
    }
    this.bytes = bytes;
    this.valueCount = 0;
    this.#idValue = -1;
    this.#key = this.#beforeFirst;
    this.#documents++;
    // Only a string can run over the closing brace, so nothing else looks out for the end.
    this.#end = end - 1;
    let at = start;
    do {
      at = this.#readMember(skipSpace(bytes, at + 1));
      if (at === GIVEN_UP) return false;
      at = skipSpace(bytes, at);
    } while (bytes[at] === COMMA);
    return at === end - 1;
  }

  /** The id, if it is a short string without escapes or a small whole number. */
  id(): string | undefined {
    const value = this.#idValue;
    if (value < 0) return undefined;
    const { bytes } = this;
    const start = this.starts[value];
    const end = this.ends[value];
    if (this.#kinds[value] === STRING) return end - start > LIMITS.idBytes ? undefined : this.string(value);
    if (this.#kinds[value] !== NUMBER || end - start > SAFE_DIGITS || skipDigits(bytes, start) !== end)
      return undefined;
    let id = 0;
    for (let at = start; at < end; at++) id = id * 10 + (bytes[at] - ZERO);
    return String(id);
  }

  /** Whether every value suits its field. */
  fits(): boolean {
    for (let value = 0; value < this.valueCount; value++) {
      const { field } = this.keys[value];
      if (field === undefined) continue;
      if (field.keyword) {
        if (this.isEscaped(value) && !this.string(value).isWellFormed()) return false;
      } else if (field.type !== "text" && this.number(value, field) === undefined) return false;
    }
    return true;
  }

  /** If not, the value's bytes are its text. */
  isEscaped(value: number): boolean {
    return this.#kinds[value] === ESCAPED_STRING;
  }

  /** A number or boolean stands for its spelling. */
  string(value: number): string {
    return decodeString(this.bytes, this.starts[value], this.ends[value], this.isEscaped(value));
  }

  /** A value of a number, date or boolean field, as it is indexed. */
  number(value: number, { type }: Field): number | undefined {
    const text = this.string(value);
    return numericValue(type, this.#kinds[value] === NUMBER ? Number(text) : text);
  }

  #readMember(start: number): number {
    const { bytes } = this;
    const expected = this.#key.next;
    const key =
      expected !== undefined && startsWith(bytes, start, this.#end, expected.bytes) ? expected : this.#findKey(start);
    if (key === undefined || key.lastDocument === this.#documents || key.field?.space) return GIVEN_UP;
    key.lastDocument = this.#documents;
    this.#key.next = key;
    this.#key = key;
    let at = skipSpace(bytes, start + key.bytes.length);
    if (bytes[at] !== COLON) return GIVEN_UP;
    at = skipSpace(bytes, at + 1);
    if (bytes[at] !== OPEN_LIST) return this.#readScalar(at);
    return key.isId ? GIVEN_UP : this.#readList(at);
  }

  #findKey(start: number): Key | undefined {
    const { bytes } = this;
    const end = bytes[start] === QUOTE ? this.#endOfString(start + 1) : GIVEN_UP;
    if (end === GIVEN_UP || this.#hasEscape || end - start > REMEMBERED.keyBytes) return undefined;
    const name = bytes.toString("utf8", start + 1, end);
    if (!this.#known.has(name) && this.#known.size < REMEMBERED.keys) {
      const key = new Key(name, new Uint8Array(bytes.subarray(start, end + 1)), this.schema);
      this.#known.set(name, key);
    }
    return this.#known.get(name);
  }

  #readList(start: number): number {
    const { bytes } = this;
    let at = skipSpace(bytes, start + 1);
    if (bytes[at] === CLOSE_LIST) return at + 1;
    for (; ; at = skipSpace(bytes, at + 1)) {
      at = this.#readScalar(at);
      if (at === GIVEN_UP) return GIVEN_UP;
      at = skipSpace(bytes, at);
      if (bytes[at] !== COMMA) return bytes[at] === CLOSE_LIST ? at + 1 : GIVEN_UP;
    }
  }

  #readScalar(start: number): number {
    const { bytes } = this;
    if (this.valueCount === MOST_VALUES) return GIVEN_UP;
    if (bytes[start] === QUOTE) {
      const end = this.#endOfString(start + 1);
      if (end === GIVEN_UP) return GIVEN_UP;
      if (end > start + 1) this.#add(this.#hasEscape ? ESCAPED_STRING : STRING, start + 1, end);
      return end + 1;
    }
    const end = endOfNumber(bytes, start);
    if (end !== GIVEN_UP) return this.#add(NUMBER, start, end);
    if (startsWith(bytes, start, this.#end, NULL)) return start + NULL.length;
    const word = bytes[start] === TRUE[0] ? TRUE : FALSE;
    return startsWith(bytes, start, this.#end, word) ? this.#add(BOOLEAN, start, start + word.length) : GIVEN_UP;
  }

  #add(kind: number, start: number, end: number): number {
    const value = this.valueCount++;
    if (this.#key.isId) this.#idValue = value;
    this.keys[value] = this.#key;
    this.#kinds[value] = kind;
    this.starts[value] = start;
    this.ends[value] = end;
    return end;
  }

  /** Where the closing quote is. */
  #endOfString(start: number): number {
    const { bytes } = this;
    const end = this.#end;
    this.#hasEscape = false;
    for (let at = skipPlainText(bytes, start, end); at < end; at = skipPlainText(bytes, at, end)) {
      if (bytes[at] === QUOTE) return at;
      if (bytes[at] !== BACKSLASH) break;
      this.#hasEscape = true;
      if (IS_SHORT_ESCAPE[bytes[at + 1]] === 1) at += 2;
      else if (bytes[at + 1] === LETTER_U && at + 6 < end && isFourHexDigits(bytes, at + 2)) at += 6;
      else break;
    }
    return GIVEN_UP;
  }
}

/** The text of a JSON string, or of a part of one that cuts no escape or character in two. */
export function decodeString(bytes: Buffer, start: number, end: number, mayHaveEscapes: boolean): string {
  const text = bytes.toString("utf8", start, end);
  return mayHaveEscapes && text.includes("\\") ? JSON.parse(`"${text}"`) : text;
}

function skipPlainText(bytes: Buffer, start: number, end: number): number {
  const plain = STANDS_FOR_ITSELF;
  let at = start;
  while (
    at + 4 <= end &&
    (plain[bytes[at]] & plain[bytes[at + 1]] & plain[bytes[at + 2]] & plain[bytes[at + 3]]) === 1
  ) {
    at += 4;
  }
  while (at < end && plain[bytes[at]] === 1) at++;
  return at;
}

function skipSpace(bytes: Buffer, start: number): number {
  let at = start;
  while (IS_SPACE[bytes[at]] === 1) at++;
  return at;
}

function skipDigits(bytes: Buffer, start: number): number {
  let at = start;
  while (IS_DIGIT[bytes[at]] === 1) at++;
  return at;
}

function endOfNumber(bytes: Buffer, start: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  if (IS_DIGIT[bytes[first]] === 0) return GIVEN_UP;
  let at = bytes[first] === ZERO ? first + 1 : skipDigits(bytes, first);
  if (bytes[at] === DOT && IS_DIGIT[bytes[at + 1]] === 1) at = skipDigits(bytes, at + 1);
  if ((bytes[at] | 0x20) !== LETTER_E) return at;
  at += bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? 2 : 1;
  return IS_DIGIT[bytes[at]] === 1 ? skipDigits(bytes, at) : GIVEN_UP;
}

function isFourHexDigits(bytes: Buffer, at: number): boolean {
  return (IS_HEX[bytes[at]] & IS_HEX[bytes[at + 1]] & IS_HEX[bytes[at + 2]] & IS_HEX[bytes[at + 3]]) === 1;
}

function startsWith(bytes: Buffer, start: number, end: number, prefix: Uint8Array): boolean {
  if (start + prefix.length > end) return false;
  for (let index = 0; index < prefix.length; index++) if (bytes[start + index] !== prefix[index]) return false;
  return true;
}
