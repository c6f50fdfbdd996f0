/** The same vectors in each engine's form, built once and kept in the cache. */
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type BulkRow, bulkLoad } from "../../client/index.ts";
import { run, using } from "../child-process.ts";
import { Concord } from "../engines/concord.ts";
import { COLLECTION } from "../engines/engine.ts";
import { luceneProgram } from "../engines/lucene.ts";
import { nodeProgram, SearchProgram } from "../engines/search-program.ts";
import { cachedFolder, digestOf, indexingCodeDigest } from "../folders.ts";
import { progress } from "../progress.ts";
import { settleWith } from "../stage.ts";
import { DIMENSIONS, embeddings, PRECISION } from "./embeddings.ts";

export const FIELD = "embedding";
const SEED = "documents";
const FILE = "vectors.f32";
const VECTORS_PER_CHUNK = 1000;

export class VectorIndexes {
  readonly #digest: string;

  constructor(
    private readonly cache: string,
    private readonly count: number,
  ) {
    this.#digest = digestOf(readFileSync(join(import.meta.dirname, "embeddings.js")), SEED, `${count}`);
  }

  async openConcord(): Promise<Concord> {
    const folder = await this.#cached("concord", indexingCodeDigest(), (empty) =>
      using([() => Concord.start(empty)], ([concord]) => this.#load(concord)),
    );
    return Concord.start(folder);
  }

  async openScan(): Promise<SearchProgram> {
    return SearchProgram.start("Scan", [...nodeProgram("float-scan"), await this.#file()]);
  }

  async openLucene(): Promise<SearchProgram> {
    const [{ command, digest }, file] = [await luceneProgram(this.cache, "LuceneVectors"), await this.#file()];
    const folder = await this.#cached("lucene", digest, (empty) =>
      run([...command, "index", empty, file, `${DIMENSIONS}`]),
    );
    return SearchProgram.start("Lucene", [...command, "search", folder]);
  }

  #cached(name: string, format: string, fill: (folder: string) => unknown): Promise<string> {
    return cachedFolder(join(this.cache, `vectors-${this.count}`, name), digestOf(this.#digest, format), fill);
  }

  /** Rows of float32, in the order of the ids, from 1. */
  async #file(): Promise<string> {
    return join(await this.#cached("float32", "", (empty) => writeFile(join(empty, FILE), this.#bytes())), FILE);
  }

  *#bytes(): Generator<Buffer> {
    for (const chunk of this.#chunks()) yield Buffer.concat(chunk.map(({ vector }) => Buffer.from(vector.buffer)));
  }

  *#chunks(): Generator<{ id: number; vector: Float32Array }[]> {
    const supply = embeddings(SEED);
    for (let done = 0; done < this.count; done += VECTORS_PER_CHUNK) {
      const length = Math.min(VECTORS_PER_CHUNK, this.count - done);
      yield Array.from({ length }, (_, at) => ({ id: done + at + 1, vector: supply.next().value }));
    }
  }

  async #load(concord: Concord): Promise<void> {
    await concord.ready();
    const schema = { fields: { [FIELD]: { type: "vector", dimensions: DIMENSIONS, metric: "cosine" } } } as const;
    await concord.client.collection(COLLECTION).create(schema);
    const start = performance.now();
    await bulkLoad(concord.client.json, COLLECTION, this.#rows());
    progress(`Made and loaded ${this.count} vectors in ${((performance.now() - start) / 1000).toFixed(0)} s`);
    await settleWith(concord, this.count);
  }

  *#rows(): Generator<BulkRow[]> {
    // Printing each number anew would take longer than the import.
    const texts = Array.from({ length: 2 * PRECISION + 1 }, (_, step) => `${(step - PRECISION) / PRECISION}`);
    for (const chunk of this.#chunks()) {
      yield chunk.map(({ id, vector }) => {
        const values = new Array<string>(DIMENSIONS);
        for (let at = 0; at < DIMENSIONS; at++) values[at] = texts[Math.round(vector[at] * PRECISION) + PRECISION];
        return { id: `${id}`, json: Buffer.from(`{"id":${id},"${FIELD}":[${values}]}`) };
      });
    }
  }
}
