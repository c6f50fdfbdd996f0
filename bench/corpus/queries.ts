import { createHash } from "node:crypto";
import { z } from "zod";
import { type Corpus, monthStart } from "./corpus.ts";
import { readRecords } from "./records.ts";

interface Shape {
  /** The least and the most. */
  readonly words: readonly [number, number];
  /** What each word must look like, if not just letters. */
  readonly word?: RegExp;
  /** What the passage that they come from must look like. */
  readonly passage?: RegExp;
}

const SHAPES = {
  term: { words: [1, 1] },
  or: { words: [2, 4] },
  and: { words: [2, 3] },
  phrase: { words: [2, 3] },
  long: { words: [6, 12] },
  filtered: { words: [2, 4] },
  longWord: { words: [1, 1], word: /^[a-z]{6,20}$/ },
  fiveWords: { words: [5, 5] },
  asciiPassage: { words: [3, 3], passage: /^[ -~]*$/ },
} satisfies Record<string, Shape>;
const MAX_ATTEMPTS_PER_QUERY = 1000;

export type Kind = keyof typeof SHAPES;

export interface Query {
  readonly kind: Kind;
  readonly words: string[];
  /** The words, with spaces between them. */
  readonly text: string;
  /** The passage that they come from. */
  readonly id: number;
  /** One calendar month, `to` excluded, for those that filter. */
  readonly month: { readonly from: string; readonly to: string };
}

/** Draws runs of neighbouring words, so that common words turn up as often as people type them. */
export function drawQueries(corpus: Corpus, seed: string, perKind: number, kinds: readonly Kind[]): Query[] {
  let draws = 0;
  const below = (bound: number) => createHash("sha1").update(`${seed}:${draws++}`).digest().readUInt32BE() % bound;
  const queries: Query[] = [];
  for (const kind of kinds) {
    const {
      words: [least, most],
      word = /^[a-z]+$/,
      passage,
    }: Shape = SHAPES[kind];
    const seen = new Set<string>();
    for (let attempts = 0; seen.size < perKind; attempts++) {
      if (attempts > perKind * MAX_ATTEMPTS_PER_QUERY) {
        throw new Error(`${corpus.size} documents are too few for ${perKind} different "${kind}" queries`);
      }
      const id = below(corpus.size) + 1;
      const { body } = corpus.document(id);
      const all = body.toLowerCase().split(" ");
      const length = least + below(most - least + 1);
      const start = below(all.length);
      const words = all.slice(start, start + length);
      if (new Set(words).size < length || !words.every((each) => word.test(each))) continue;
      const text = words.join(" ");
      if (seen.has(text) || passage?.test(body) === false) continue;
      seen.add(text);
      const month = below(12);
      queries.push({ kind, words, text, id, month: { from: monthStart(month), to: monthStart(month + 1) } });
    }
  }
  return queries;
}

/** Swaps two neighbours, but not at the start: OpenSearch's suggester takes the first letter on trust. */
export function misspell(word: string): string {
  return word.replace(/(?<=..)(.)(?!\1)(.)/, "$2$1");
}

/** Only what means the same to both engines and to the reference. */
const webQuery = z.object({
  query: z
    .string()
    .regex(
      /^(?:[+-]?(?:[a-z0-9]+|"[a-z0-9]+(?: [a-z0-9]+)*")(?: |$))+$/,
      'expected lower-case words and "phrases", each with an optional + or -',
    ),
});

/** Reads JSON Lines with a `query` key, such as search-benchmark-game's `queries.txt`. */
export function readWebQueries(path: string): string[] {
  const queries = readRecords(path, webQuery).map(({ query }) => query);
  if (queries.length === 0) throw new Error(`${path} holds no queries`);
  return queries;
}
