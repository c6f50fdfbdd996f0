import { rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  type ClusterStatus,
  type CollectionDefinition,
  ConcordClient,
  type SearchRequest,
  type WriteResponse,
} from "../../client/index.ts";
import { DEFAULTS } from "../../core/limits.ts";
import { Child, run } from "../child-process.ts";
import type { Corpus, CorpusDocument } from "../corpus/corpus.ts";
import { SYNONYMS } from "../corpus/synonyms.ts";
import { emptyFolder } from "../folders.ts";
import { sum } from "../statistics.ts";
import { searchOf } from "../workloads/workload.ts";
import { type Answer, COLLECTION, type Engine, PARTITIONS, type Route, routeOf } from "./engine.ts";
import { freePorts, HttpClient, jsonBytes } from "./http-client.ts";

export const HTTP = "Concord HTTP";
export const GRPC = "Concord gRPC";
export const CONCORD = [process.execPath, fileURLToPath(new URL("../../tools/cli/main.js", import.meta.url))];
const COLLECTION_PATH = `/v1/collections/${COLLECTION}`;
const SEARCH_PATH = `${COLLECTION_PATH}/search`;
/** Short, because a restart is timed. */
const READY_PAUSE_MS = 20;

export const SCHEMA: CollectionDefinition = {
  fields: { title: { type: "text" }, body: { type: "text" }, source: { type: "keyword" }, date: { type: "date" } },
};

/** Concord as a user runs it: `concord serve` and `concord import`, with their defaults. */
export class Concord implements Engine {
  readonly name = "Concord";
  server: Child;
  readonly dataFolder: string;
  readonly routes: readonly Route[];
  readonly #serveCommand: readonly string[];
  /** The gRPC address. */
  readonly broker: string;
  readonly #http: HttpClient;
  #grpc: ConcordClient | undefined;
  /** Unknown at first: an interrupted run may have left them on. */
  #hasSynonyms: boolean | undefined;

  static start(folder: string, partitions = PARTITIONS): Promise<Concord> {
    return Concord.run(folder, ["serve", "--data", join(folder, "data"), "--partitions", `${partitions}`]);
  }

  /** `command` is `serve` or `broker`, with its flags. */
  static async run(folder: string, command: readonly string[]): Promise<Concord> {
    const [grpcPort, httpPort] = await freePorts(2);
    return new Concord(folder, command, grpcPort, httpPort);
  }

  private constructor(
    private readonly folder: string,
    command: readonly string[],
    grpcPort: number,
    httpPort: number,
  ) {
    this.dataFolder = join(folder, "data");
    this.broker = `${DEFAULTS.host}:${grpcPort}`;
    this.#http = new HttpClient(httpPort);
    const ports = ["--grpc-port", `${grpcPort}`, "--http-port", `${httpPort}`];
    this.#serveCommand = [...CONCORD, ...command, ...ports];
    this.server = new Child(this.#serveCommand);
    this.routes = [this.#httpRoute(), this.#grpcRoute()];
  }

  get client(): ConcordClient {
    this.#grpc ??= new ConcordClient(this.broker);
    return this.#grpc;
  }

  async ready(): Promise<void> {
    await this.server.until("answer", () => this.#http.send("GET", "/healthz"), READY_PAUSE_MS);
  }

  /** New processes on the same files. */
  async restart(...flags: string[]): Promise<void> {
    this.#grpc?.close();
    this.#grpc = undefined;
    await this.server.stop();
    this.server = new Child([...this.#serveCommand, ...flags]);
    await this.ready();
  }

  async describe(): Promise<string> {
    const { version } = createRequire(import.meta.url)("#package") as { version: string };
    return `Concord ${version} on Node ${process.versions.node}`;
  }

  async import({ path }: Pick<Corpus, "path">, schema = SCHEMA): Promise<number> {
    const schemaFile = join(this.folder, "schema.json");
    writeFileSync(schemaFile, JSON.stringify(schema));
    const flags = ["--collection", COLLECTION, "--schema", schemaFile, "--broker", this.broker];
    const start = performance.now();
    await run([...CONCORD, "import", path, ...flags]);
    return (performance.now() - start) / 1000;
  }

  settle(): Promise<{ documents: number; segments: number }> {
    return this.server.until("finish merging", async () => {
      const { partitions } = await this.#http.json<ClusterStatus>("GET", "/v1/status");
      if (partitions.some(({ up, busy }) => busy || !up)) return undefined;
      return {
        documents: sum(partitions.map(({ documents }) => documents)),
        segments: sum(partitions.map(({ segments }) => segments)),
      };
    });
  }

  async useSynonyms(isOn: boolean): Promise<void> {
    if (isOn === this.#hasSynonyms) return;
    await this.#http.json("PUT", COLLECTION_PATH, { ...SCHEMA, synonyms: isOn ? SYNONYMS : [] });
    this.#hasSynonyms = isOn;
  }

  async replace(documents: readonly CorpusDocument[]): Promise<void> {
    const { rejected } = await this.client.collection<CorpusDocument>(COLLECTION).write(documents);
    if (rejected.length > 0) throw new Error(`Concord rejected a document: ${rejected[0].message}`);
  }

  /** JSON Lines, over HTTP. */
  async write(batch: Buffer): Promise<WriteResponse> {
    return (await this.#http.send<WriteResponse>("POST", `${COLLECTION_PATH}/documents`, batch))();
  }

  async delete(ids: readonly number[]): Promise<void> {
    await this.client.collection(COLLECTION).deleteMany({ ids });
  }

  search(request: SearchRequest): Promise<Answer> {
    return this.#http.json("POST", SEARCH_PATH, request);
  }

  async stop(): Promise<void> {
    this.#grpc?.close();
    await this.#http.close();
    await this.server.stop();
  }

  #httpRoute(): Route {
    return routeOf(HTTP, ({ concord, pages }) => {
      if ("suggest" in concord) {
        const body = jsonBytes(concord.suggest);
        return () => this.#http.send<Answer>("POST", `${COLLECTION_PATH}/suggest`, body);
      }
      if (pages) return () => this.#walk(concord, pages);
      const body = jsonBytes(concord);
      return () => this.#http.send<Answer>("POST", SEARCH_PATH, body);
    });
  }

  async #walk(request: SearchRequest, pages: number): Promise<() => Answer> {
    const answers: Answer[] = [];
    for (
      let cursor: string | undefined = "start";
      cursor && answers.length < pages;
      cursor = answers.at(-1)?.nextCursor
    ) {
      answers.push(await this.search({ ...request, cursor }));
    }
    return () => ({ hits: answers.flatMap(({ hits }) => hits) });
  }

  /** Unlike over HTTP, encoding and decoding are on the clock: they are what the client does. */
  #grpcRoute(): Route {
    return routeOf(GRPC, (question) => {
      const [collection, request] = [this.client.collection(COLLECTION), searchOf(question)];
      return () => collection.search(request).then((answer) => () => answer);
    });
  }
}

/** Runs `use` on a new, empty cluster, whose folder is removed afterwards. */
export async function withNewCluster<Result>(
  folder: string,
  partitions: number,
  use: (concord: Concord) => Promise<Result>,
): Promise<Result> {
  emptyFolder(folder);
  const concord = await Concord.start(folder, partitions);
  try {
    await concord.ready();
    return await use(concord);
  } finally {
    await concord.stop();
    rmSync(folder, { recursive: true });
  }
}
