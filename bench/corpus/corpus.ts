import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { digestOf } from "../folders.ts";
import { progress } from "../progress.ts";
import { downloadPassages, type Passage } from "./debian-passages.ts";
import { readRecords } from "./records.ts";

const CORPUS_YEAR = 2009;

/** January is 0, and 12 is the end of the corpus's year. */
export function monthStart(month: number): string {
  return new Date(Date.UTC(CORPUS_YEAR, month)).toISOString();
}

export interface CorpusDocument extends Passage {
  /** The line number, from 1. */
  readonly id: number;
  readonly date: string;
}

/** A JSON Lines file, held as bytes: on the heap it would lengthen the load generator's garbage collections. */
export class Corpus {
  readonly size: number;
  /** Of the content. */
  readonly digest: string;
  readonly #bytes: Buffer;
  readonly #lineStarts = [0];

  constructor(readonly path: string) {
    this.#bytes = readFileSync(path);
    this.digest = digestOf(this.#bytes);
    for (let end = this.#bytes.indexOf("\n"); end >= 0; end = this.#bytes.indexOf("\n", end + 1)) {
      this.#lineStarts.push(end + 1);
    }
    this.size = this.#lineStarts.length - 1;
  }

  get meanBytes(): number {
    return this.#bytes.length / this.size;
  }

  /** With its newline. */
  line(id: number): Buffer {
    return this.#bytes.subarray(this.#lineStarts[id - 1], this.#lineStarts[id]);
  }

  document(id: number): CorpusDocument {
    return JSON.parse(this.line(id).toString());
  }
}

/** The whole corpus, or its first `size` passages. Either is built once and kept in `cache`. */
export async function openCorpus(cache: string, size?: number): Promise<Corpus> {
  const path = join(cache, size === undefined ? "corpus.jsonl" : `corpus-${size}.jsonl`);
  if (!existsSync(path)) {
    progress(`Building ${path}`);
    mkdirSync(cache, { recursive: true });
    const passages = size === undefined ? downloadPassages(join(cache, "packages")) : firstPassages(cache, size);
    writeCorpus(path, await passages);
  }
  return new Corpus(path);
}

const outsideDocument = z.object({ title: z.string().nullish(), body: z.string().nullish() });

/** A corpus of the documents in a JSON Lines file that have a body, with their lines joined. */
export function convertCorpus(cache: string, file: string): Corpus {
  const onOneLine = (text?: string | null) => text?.replace(/[\s\p{Cc}]+/gu, " ").trim() ?? "";
  const passages = readRecords(file, outsideDocument)
    .map(({ title, body }) => ({ title: onOneLine(title), body: onOneLine(body), source: basename(file) }))
    .filter(({ body }) => body !== "");
  if (passages.length === 0) throw new Error(`${file} holds no document with a "body"`);
  const path = join(cache, "converted.jsonl");
  writeCorpus(path, passages);
  return new Corpus(path);
}

async function firstPassages(cache: string, size: number): Promise<Passage[]> {
  const whole = await openCorpus(cache);
  if (size > whole.size) throw new Error(`the corpus has only ${whole.size} documents, not ${size}`);
  return Array.from({ length: size }, (_, index) => whole.document(index + 1));
}

/** Dates are made up: they rise with the id through one year, as in an archive that numbers on arrival. */
function writeCorpus(path: string, passages: readonly Passage[]): void {
  const [start, end] = [Date.UTC(CORPUS_YEAR, 0, 1), Date.UTC(CORPUS_YEAR + 1, 0, 1)];
  const unfinished = `${path}.part`;
  const file = openSync(unfinished, "w");
  for (const [index, { title, body, source }] of passages.entries()) {
    const date = `${new Date(start + ((end - start) * index) / passages.length).toISOString().slice(0, 19)}Z`;
    writeFileSync(file, `${JSON.stringify({ id: index + 1, title, body, source, date })}\n`);
  }
  closeSync(file);
  renameSync(unfinished, path);
}
