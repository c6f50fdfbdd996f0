import type { SearchRequest, SuggestRequest } from "../../client/index.ts";
import type { Comparison } from "../comparisons/comparison.ts";
import type { Corpus } from "../corpus/corpus.ts";
import { drawQueries, type Kind, type Query } from "../corpus/queries.ts";
import type { Answer } from "../engines/engine.ts";
import type { Meaning } from "../reference/meaning.ts";
import type { Reference } from "../reference/reference.ts";

/** A plain search as Lucene's and Xapian's query parsers read it. */
export interface ClassicQuery {
  /** Words and "phrases", each with an optional + or -. */
  readonly query: string;
  /** In ms, the second excluded. */
  readonly dates?: readonly [number, number];
}

/** One request, in each engine's language. */
export interface Question {
  readonly concord: SearchRequest | { readonly suggest: SuggestRequest };
  readonly openSearch: Record<string, unknown>;
  readonly classic?: ClassicQuery;
  /** Which documents match, for a search. */
  readonly meaning?: Meaning;
  /** Spares OpenSearch its round of statistics. */
  readonly isUnscored?: boolean;
  /** Follows the cursor for this many pages, which are timed and judged as one answer. */
  readonly pages?: number;
  readonly comparison: Comparison;
}

export interface Draw {
  readonly corpus: Corpus;
  readonly webQueries: readonly string[];
  readonly seed: string;
  readonly perKind: number;
}

/** One line of the report. */
export interface Workload {
  readonly name: string;
  questions(draw: Draw): Question[];
  /** Whether the run fails when this line misses the targets. */
  readonly hasTargets?: boolean;
  /** How OpenSearch's answer means something else. Such a line's agreement has no target. */
  readonly peerDiffers?: string;
  readonly needsWebQueries?: boolean;
  readonly needsSynonyms?: boolean;
}

export function drawnWorkload(name: string, kinds: readonly Kind[], ask: (query: Query) => Question): Workload {
  return { name, questions: ({ corpus, seed, perKind }) => drawQueries(corpus, seed, perKind, kinds).map(ask) };
}

/** Throws if Concord's answer is wrong. */
export function checkAnswer(route: string, question: Question, answer: Answer, reference: Reference): void {
  const fault = question.comparison.faultIn(answer, reference);
  if (fault) throw new Error(`${route} answered ${JSON.stringify(question.concord)} wrongly: ${fault}`);
}

/** For routes that time nothing but single searches. */
export function searchOf({ concord, pages }: Question): SearchRequest {
  if ("suggest" in concord || pages) throw new Error("only single searches are timed this way");
  return concord;
}
