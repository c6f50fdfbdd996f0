import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../folders.ts";
import { progress } from "../progress.ts";
import { downloadPassages, type Passage } from "./debian-passages.ts";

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
