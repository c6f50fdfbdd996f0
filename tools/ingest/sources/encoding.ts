import { isUtf8 } from "node:buffer";
import { getBOMEncoding, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { invalid, quote } from "../../../core/errors.ts";
import { formatPlace } from "../rows.ts";
import { close, peek } from "./peek.ts";
import type { Bytes, ReaderContext, Records } from "./reader.ts";

const ENCODING_ADVICE =
  "name the file's encoding with --encoding, such as --encoding windows-1252 (it applies to every file given)";
const UTF16_ADVICE = "add --encoding utf-16le or --encoding utf-16be";
const NOT_UTF8 = `the document is not valid UTF-8; ${ENCODING_ADVICE}`;
const START_BYTES = 16;

type Origin = Pick<ReaderContext, "file" | "options">;

/** Text as UTF-8. Bytes that should be UTF-8 already pass through unchecked, byte order mark and all. */
export async function* asUtf8(bytes: Bytes, context: ReaderContext): AsyncGenerator<Buffer> {
  const [encoding, whole] = await encodingOf(bytes, context);
  yield* encoding === "utf-8" ? whole : transcode(whole, encoding, context);
}

/** Text as valid UTF-8 with no byte order mark. `advice` is for files that `--encoding` does not apply to. */
export async function* asCheckedUtf8(bytes: Bytes, context: Origin, advice?: string): AsyncGenerator<Buffer> {
  const [encoding, whole] = await encodingOf(bytes, context, advice);
  yield* transcode(whole, encoding, context, advice);
}

async function encodingOf(bytes: Bytes, { file, options }: Origin, advice = UTF16_ADVICE): Promise<[string, Bytes]> {
  const [head, whole] = await peek(bytes, ({ length }) => length >= START_BYTES);
  const encoding = getBOMEncoding(head) ?? normalizeEncoding(options.encoding ?? "") ?? "utf-8";
  // A zero byte is valid UTF-8, so the decoder would let it by.
  if (encoding !== "utf-8" || !head.subarray(0, START_BYTES).includes(0)) return [encoding, whole];
  await close(whole);
  throw invalid(`${file} is not UTF-8 text; if it is UTF-16, ${advice}`);
}

/** Checks a record that came through `asUtf8`. */
export function encodingProblem(json: Buffer): string | undefined {
  return isUtf8(json) ? undefined : NOT_UTF8;
}

/** One such record puts the encoding of the whole file in doubt. */
export async function* refuseOtherEncoding(records: Records): Records {
  for await (const batch of records) {
    const bad = batch.find(({ problem }) => problem === NOT_UTF8);
    if (bad) throw invalid(`${formatPlace(bad)}: ${NOT_UTF8}, or reject only such rows with --encoding utf-8`);
    yield batch;
  }
}

export function checkEncodingName(name: string): void {
  if ((normalizeEncoding(name) ?? "replacement") !== "replacement") return;
  throw invalid(`--encoding ${quote(name)} is not known; use a name such as windows-1252 or utf-16le`);
}

async function* transcode(
  bytes: Bytes,
  encoding: string,
  { file }: Origin,
  advice = ENCODING_ADVICE,
): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const decode = (chunk?: Buffer) => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      throw invalid(`${file} is not valid ${encoding.toUpperCase()}; ${advice}`);
    }
  };
  for await (const chunk of bytes) yield decode(chunk);
  yield decode();
}
