/** Similarity and fusion, from their formulas. */
import type { Corpus } from "./matcher.ts";
import { type Match, ordered } from "./ordering.ts";
import type { Search } from "./query-tree.ts";
import { sum } from "./text-field.ts";
import { valuesOf } from "./values.ts";

const dot = (left: number[], right: number[]) => sum(left.map((value, at) => value * right[at]));

export function similarityOf(metric: string, given: number[], stored: number[]): number {
  const [query, vector] = [given, stored].map((values) => values.map(Math.fround));
  if (metric === "dot") return dot(query, vector);
  const difference = query.map((value, at) => value - vector[at]);
  if (metric === "l2") return 0 - Math.sqrt(dot(difference, difference));
  return Math.min(1, Math.max(-1, dot(query, vector) / Math.sqrt(dot(query, query) * dot(vector, vector))));
}

/** Those of the matches that have a vector, scored by it. */
export function bySimilarity(matches: Match[], { vector }: Search, { schema, documents }: Corpus): Match[] {
  const { field, values, id } = vector as NonNullable<Search["vector"]>;
  const source = documents.find((document) => String(valuesOf(document, "id")) === String(id));
  const query = values ?? valuesOf(source, field);
  return matches.flatMap((match) => {
    const stored = valuesOf(match.document, field);
    return stored.length > 0 ? { ...match, score: similarityOf(schema[field].metric ?? "cosine", query, stored) } : [];
  });
}

export function fused(rankings: { words: Match[]; vector: Match[] }, { fusion = {} }: Search, corpus: Corpus): Match[] {
  const { method, window = 100, rankConstant = 60, weight = 0.5 } = fusion;
  const windows = Object.entries(rankings).map(([name, all]) => [name, ordered(all, {}, corpus).slice(0, window)]);
  const members = new Map(windows.flatMap(([, best]) => best.map((match) => [match.id, match])));
  return [...members.values()].map((match) => {
    const parts = windows.flatMap(([ranking, best]) => {
      const rank = best.findIndex(({ id }) => id === match.id) + 1;
      if (rank === 0) return [];
      const scores = best.map(({ score }) => score);
      const [score, least, greatest] = [scores[rank - 1], Math.min(...scores), Math.max(...scores)];
      const relative = least === greatest ? 1 : (score - least) / (greatest - least);
      const weighed = relative * (ranking === "vector" ? weight : 1 - weight);
      return { ranking, rank, score, share: method === "score" ? weighed : 1 / (rankConstant + rank) };
    });
    return { ...match, score: sum(parts.map(({ share }) => share)), fusion: parts };
  });
}
