import type { Query } from "../corpus/queries.ts";
import { anyWord, type Words, word } from "../reference/meaning.ts";
import type { Search } from "./searches.ts";

/** The search that a query's kind stands for. Most kinds ask for any of the words. */
export function plainSearch({ kind, words, text, month: { from, to } }: Query): Search {
  const match = { match: { body: text } };
  switch (kind) {
    case "and":
      return {
        concord: { text, match: "all" },
        openSearch: { match: { body: { query: text, operator: "and" } } },
        classic: { query: words.map((each) => `+${each}`).join(" ") },
        meaning: { must: words.map((each) => word(each)) },
      };
    case "phrase":
      return {
        concord: { query: `"${text}"` },
        openSearch: { match_phrase: { body: text } },
        classic: { query: `"${text}"` },
        meaning: { words },
      };
    case "filtered": {
      const [start, end] = [Date.parse(from), Date.parse(to)];
      return {
        concord: { text, filter: `date:[${from} TO ${to}}` },
        openSearch: { bool: { must: match, filter: { range: { date: { gte: from, lt: to } } } } },
        classic: { query: text, dates: [start, end] },
        meaning: { ...anyWord(words), filter: ({ time }) => time >= start && time < end },
      };
    }
    default:
      return { concord: { text }, openSearch: match, classic: { query: text }, meaning: anyWord(words) };
  }
}

export function webSearch(text: string): Search {
  const clauses = Array.from(text.matchAll(/([+-]?)(?:"(.+?)"|(\w+))/g));
  const signed = (wanted: string): Words[] =>
    clauses
      .filter(([, sign]) => sign === wanted)
      .map(([, , phrase, alone]) => ({ words: (phrase ?? alone).split(" ") }));
  return {
    concord: { query: text },
    openSearch: { query_string: { query: text, default_field: "body" } },
    classic: { query: text },
    meaning: { must: signed("+"), should: signed(""), mustNot: signed("-") },
  };
}
