import type { SearchResponse, SuggestResponse } from "../../client/index.ts";
import type { Child } from "../child-process.ts";
import type { Corpus, CorpusDocument } from "../corpus/corpus.ts";
import { type Timing, timeCalls } from "../load.ts";
import type { Question } from "../workloads/workload.ts";

export const PARTITIONS = 3;
export const COLLECTION = "passages";

/** Every engine's answer, in Concord's shape. */
export type Answer = SearchResponse<object> & Partial<SuggestResponse>;

/** Sends one prepared request. Decoding the reply is left to the caller, once the clock has stopped. */
export type Call = () => Promise<() => Answer>;

/** A way to reach an engine. */
export interface Route {
  readonly name: string;
  time(questions: readonly Question[], clients: number): Promise<Timing>;
}

/** A route whose calls are timed from this process. */
export function routeOf(name: string, prepare: (question: Question) => Call): Route {
  return { name, time: (questions, clients) => timeCalls(questions.map(prepare), clients) };
}

/** Something that answers searches. */
export interface Contender {
  readonly name: string;
  readonly server: Child;
  readonly routes: readonly Route[];
  /** Whether its scores are not those of BM25 on the live documents. Its hits are then only checked to be matches. */
  readonly ranksOtherwise?: boolean;
  /** The share of the usual warm-up that it needs. */
  readonly warmUpShare?: number;
  describe(): Promise<string>;
  /** Makes the next searches use the synonyms, or none, where that is not said in each request. */
  useSynonyms?(isOn: boolean): Promise<void>;
}

/** The engine through its first route alone, unless `changes` names others. */
export function overHttp(engine: Engine, changes?: Partial<Contender>): Contender {
  const { name, server, routes } = engine;
  const [describe, useSynonyms] = [engine.describe.bind(engine), engine.useSynonyms?.bind(engine)];
  return { name, server, routes: routes.slice(0, 1), describe, useSynonyms, ...changes };
}

/** A running search server. Its first route is HTTP. */
export interface Engine extends Contender {
  readonly name: "Concord" | "OpenSearch";
  readonly dataFolder: string;
  /** Waits until it answers. */
  ready(): Promise<void>;
  /** Gives the seconds until every document was durable and searchable. */
  import(corpus: Corpus): Promise<number>;
  /** Waits until no segment is being written or merged. */
  settle(): Promise<{ documents: number; segments: number }>;
  /** Changes any settings for loading to those for live use. */
  endBulkLoad?(): Promise<void>;
  /** Resolves once it is durable. */
  replace(documents: readonly CorpusDocument[]): Promise<void>;
  delete(ids: readonly number[]): Promise<void>;
  stop(): Promise<void>;
}
