import { join } from "node:path";
import type { Child } from "../child-process.ts";
import type { Corpus, CorpusDocument } from "../corpus/corpus.ts";
import { SYNONYM_ANALYZER, SYNONYMS } from "../corpus/synonyms.ts";
import { runClients } from "../load.ts";
import { type Answer, COLLECTION, type Engine, PARTITIONS, type Route, routeOf } from "./engine.ts";
import { freePorts, HttpClient, jsonBytes } from "./http-client.ts";
import { type SearchReply, toAnswer } from "./opensearch-reply.ts";
import { HEAP, launchOpenSearch } from "./opensearch-server.ts";

const SEARCH_PATH = `/${COLLECTION}/_search?request_cache=false`;
/** Scores from the whole index's statistics, as Concord's are. */
const SCORED_SEARCH_PATH = `${SEARCH_PATH}&search_type=dfs_query_then_fetch`;
const BULK_PATH = `/${COLLECTION}/_bulk?filter_path=errors,items.*.error`;
/** About 3 MB. */
const BULK_DOCUMENTS = 10_000;
const BULK_CLIENTS = 4;

const WORD_FILTERS = ["lowercase", "asciifolding"];

export const INDEX = {
  settings: {
    number_of_shards: PARTITIONS,
    number_of_replicas: 0,
    // Bulk loading as recommended: one refresh, at the end. The log is still synced for every request.
    refresh_interval: -1,
    // Its standard tokenizer keeps `a.b` and `a_b` whole. This one splits ASCII as Concord does.
    analysis: {
      tokenizer: { words: { type: "char_group", tokenize_on_chars: ["whitespace", "punctuation", "symbol"] } },
      filter: { synonyms: { type: "synonym_graph", synonyms: SYNONYMS.map((set) => set.join(", ")) } },
      analyzer: {
        default: { tokenizer: "words", filter: WORD_FILTERS },
        [SYNONYM_ANALYZER]: { tokenizer: "words", filter: [...WORD_FILTERS, "synonyms"] },
      },
    },
  },
  mappings: {
    dynamic: "strict",
    properties: {
      id: { type: "integer", index: false },
      title: { type: "text" },
      // For completions. It is built on first use, so the import does not pay for it.
      body: { type: "text", fielddata: true },
      source: { type: "keyword" },
      date: { type: "date" },
    },
  },
};

interface StatsReply {
  _all: { primaries: { docs: { count: number }; segments: { count: number }; merges: { current: number } } };
}

export class OpenSearch implements Engine {
  readonly name = "OpenSearch";
  readonly routes: readonly Route[] = [this.#httpRoute()];

  static async start(environment: string, folder: string): Promise<OpenSearch> {
    const [port] = await freePorts(1);
    return new OpenSearch(
      await launchOpenSearch(environment, folder, port),
      join(folder, "data"),
      new HttpClient(port),
    );
  }

  private constructor(
    readonly server: Child,
    readonly dataFolder: string,
    private readonly http: HttpClient,
  ) {}

  async ready(): Promise<void> {
    await this.server.until("answer", () => this.http.send("GET", "/_cluster/health?wait_for_status=green"));
  }

  async describe(): Promise<string> {
    const { version } = await this.http.json<{ version: { number: string; lucene_version: string } }>("GET", "/");
    const [{ jdk }] = await this.http.json<{ jdk: string }[]>("GET", "/_cat/nodes?h=jdk&format=json");
    return `OpenSearch ${version.number} (Lucene ${version.lucene_version}) on Java ${jdk} with a ${HEAP} heap`;
  }

  /** The bulk bodies are made before the clock starts, so that OpenSearch is not charged for this loader. */
  async import(corpus: Corpus): Promise<number> {
    const bodies = Array.from(bulkBodies(corpus));
    await this.http.json("PUT", `/${COLLECTION}`, INDEX);
    const start = performance.now();
    await runClients(bodies, BULK_CLIENTS, (body) => this.#bulk(body));
    await this.http.json("POST", `/${COLLECTION}/_refresh`);
    return (performance.now() - start) / 1000;
  }

  /** The flush drops the log from the disk figure, and the refresh shows searches the merged segments. */
  settle(): Promise<{ documents: number; segments: number }> {
    let previousSegments = -1;
    return this.server.until("finish merging", async () => {
      await this.http.json("POST", `/${COLLECTION}/_flush`);
      await this.http.json("POST", `/${COLLECTION}/_refresh`);
      const { _all } = await this.http.json<StatsReply>("GET", `/${COLLECTION}/_stats/docs,segments,merge`);
      const { docs, segments, merges } = _all.primaries;
      const isSettled = merges.current === 0 && segments.count === previousSegments;
      previousSegments = merges.current === 0 ? segments.count : -1;
      return isSettled ? { documents: docs.count, segments: segments.count } : undefined;
    });
  }

  /** Back to its default, by which a write shows within a second. */
  async endBulkLoad(): Promise<void> {
    await this.http.json("PUT", `/${COLLECTION}/_settings`, { refresh_interval: null });
  }

  replace(documents: readonly CorpusDocument[]): Promise<void> {
    const lines = documents.map((document) => `${actionLine("index", document.id)}${JSON.stringify(document)}\n`);
    return this.#bulk(Buffer.from(lines.join("")));
  }

  delete(ids: readonly number[]): Promise<void> {
    return this.#bulk(Buffer.from(ids.map((id) => actionLine("delete", id)).join("")));
  }

  async stop(): Promise<void> {
    await this.http.close();
    await this.server.stop();
  }

  async #bulk(body: Buffer): Promise<void> {
    const decode = await this.http.send<{ errors: boolean; items?: object[] }>("POST", BULK_PATH, body);
    const { errors, items } = decode();
    if (errors) throw new Error(`OpenSearch rejected a document: ${JSON.stringify(items?.[0])}`);
  }

  #httpRoute(): Route {
    return routeOf(this.name, ({ openSearch, isUnscored, pages }) => {
      const path = isUnscored ? SEARCH_PATH : SCORED_SEARCH_PATH;
      if (pages) return () => this.#walk(path, openSearch, pages);
      const body = jsonBytes(openSearch);
      return () => this.http.send<SearchReply>("POST", path, body).then((decode) => () => toAnswer(decode()));
    });
  }

  /** Nothing is being written, so it is spared the opening and closing of a point in time. */
  async #walk(path: string, request: { size?: number }, pages: number): Promise<() => Answer> {
    const replies: SearchReply[] = [];
    for (let after: unknown; replies.length < pages;) {
      const reply = await this.http.json<SearchReply>("POST", path, { ...request, search_after: after });
      replies.push(reply);
      if (reply.hits.hits.length !== request.size) break;
      after = reply.hits.hits.at(-1)?.sort;
    }
    return () => ({ hits: replies.flatMap((reply) => toAnswer(reply).hits) });
  }
}

function actionLine(action: "index" | "delete", id: number): string {
  return `{"${action}":{"_id":"${id}"}}\n`;
}

function* bulkBodies(corpus: Corpus): Generator<Buffer> {
  for (let first = 1; first <= corpus.size; first += BULK_DOCUMENTS) {
    const lines: Buffer[] = [];
    for (let id = first; id < first + BULK_DOCUMENTS && id <= corpus.size; id++) {
      lines.push(Buffer.from(actionLine("index", id)), corpus.line(id));
    }
    yield Buffer.concat(lines);
  }
}
