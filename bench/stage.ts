import { join, parse } from "node:path";
import type { Corpus } from "./corpus/corpus.ts";
import { Concord } from "./engines/concord.ts";
import { installPackage } from "./engines/conda.ts";
import type { Engine } from "./engines/engine.ts";
import { INDEX, OpenSearch } from "./engines/opensearch.ts";
import { digestOf, emptyFolder, indexingCodeDigest, isMarked, mark, unmark } from "./folders.ts";
import type { Options } from "./options.ts";
import { progress } from "./progress.ts";
import { Reference } from "./reference/reference.ts";
import { diskBytes, untilQuiet } from "./resource-usage.ts";

export interface IndexFigures {
  /** Undefined for a reused index. */
  readonly documentsPerSecond: number | undefined;
  readonly segments: number;
  readonly diskBytes: number;
}

/** Leaves the engine holding the corpus, with its merges done. */
export async function fillIndex(engine: Engine, corpus: Corpus, isReused = false): Promise<IndexFigures> {
  progress(`${isReused ? "Reusing" : "Importing"} ${corpus.size} documents in ${engine.name}`);
  const documentsPerSecond = isReused ? undefined : corpus.size / (await engine.import(corpus));
  const segments = await settleWith(engine, corpus.size);
  return { documentsPerSecond, segments, diskBytes: diskBytes(engine) };
}

/** Waits for the merges, checks the number of documents, and gives that of segments. */
export async function settleWith(engine: Engine, expected: number): Promise<number> {
  const { documents, segments } = await engine.settle();
  if (documents !== expected) throw new Error(`${engine.name} holds ${documents} documents, not ${expected}`);
  return segments;
}

/** A corpus, and the servers that hold it. They start when a part first asks, and stay warm for the next part. */
export class Stage {
  readonly indexes = new Map<Engine, IndexFigures>();
  readonly #running: Engine[] = [];
  #concord: Promise<Concord> | undefined;
  #openSearch: Promise<OpenSearch> | undefined;
  #reference: Reference | undefined;

  constructor(
    readonly options: Options,
    readonly corpus: Corpus,
  ) {}

  get reference(): Reference {
    this.#reference ??= new Reference(this.corpus);
    return this.#reference;
  }

  /** Where something made from this corpus is kept. */
  folder(name: string): string {
    return join(this.options.cache, `indexes-${parse(this.corpus.path).name}`, name);
  }

  concord(): Promise<Concord> {
    this.#concord ??= this.#launch("Concord", indexingCodeDigest(), Concord.start);
    return this.#concord;
  }

  /** Concord, and OpenSearch unless it is left out. */
  async engines(): Promise<Engine[]> {
    const concord = await this.concord();
    if (!this.options.peer) return [concord];
    const environment = await installPackage(this.options.cache, "opensearch");
    this.#openSearch ??= this.#launch("OpenSearch", JSON.stringify(INDEX), (folder) =>
      OpenSearch.start(environment, folder),
    );
    return [concord, await this.#openSearch];
  }

  /** For a part that is about to change the documents: no later run may reuse the indexes. */
  spoil(): void {
    for (const { name } of this.#running) unmark(this.folder(name));
  }

  async stop(): Promise<void> {
    [this.#concord, this.#openSearch] = [undefined, undefined];
    await Promise.all(this.#running.splice(0).map((engine) => engine.stop()));
  }

  async #launch<Started extends Engine>(
    name: Started["name"],
    format: string,
    start: (folder: string) => Promise<Started>,
  ): Promise<Started> {
    const [folder, digest] = [this.folder(name), digestOf(this.corpus.digest, format)];
    const isReused = this.options.reuse === true && isMarked(folder, digest);
    if (!isReused) emptyFolder(folder);
    const engine = await start(folder);
    this.#running.push(engine);
    await engine.ready();
    await untilQuiet(this.#running);
    this.indexes.set(engine, await fillIndex(engine, this.corpus, isReused));
    mark(folder, digest);
    return engine;
  }
}
