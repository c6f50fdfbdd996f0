/** One index by brute force. Of the product, this folder uses only the API's types. */
import { countDocuments, facet } from "./facets.ts";
import { markedValues } from "./highlights.ts";
import { moreLikeThis } from "./like.ts";
import { type Corpus, EVERYTHING, every, type Leaf, type Matcher, NOTHING, unscored } from "./matcher.ts";
import { type Match, ordered } from "./ordering.ts";
import type { Clause, Search } from "./query-tree.ts";
import { structured } from "./structured-query.ts";
import { byCodePoint, fold } from "./text.ts";
import { sum, TextField } from "./text-field.ts";
import { plainWords, searchedFields, sideBySide } from "./typed-query.ts";
import { bySimilarity, fused } from "./vectors.ts";

export class Oracle {
  readonly #corpus: Corpus;

  constructor({ fields: schema, synonyms = [] }: { fields; synonyms? }, liveDocuments: Iterable<object>) {
    const documents = [...liveDocuments];
    const textNames = Object.keys(schema).filter((name) => schema[name].type === "text");
    const fields = textNames.sort().map((name) => new TextField(documents, name, schema[name].analyzer, synonyms));
    this.#corpus = { schema, synonyms, documents, textFields: new Map(fields.map((field) => [field.name, field])) };
  }

  /** A hit's `highlights` are the whole marked values, which passages may be cut from. */
  search(search: Search) {
    const { offset = 0, limit = 10, facets, timeZone } = search;
    const like = search.like && moreLikeThis(this.#corpus, search);
    const wording = like?.matcher ?? this.#wording(search);
    const matcher = this.#filtered(wording ?? NOTHING, search);
    let matches = this.#matches(matcher);
    if (search.vector) matches = this.#withVector(matches, search, like ? undefined : wording);
    const page = ordered(matches, search, this.#corpus).slice(offset, offset + limit);
    const documents = matches.map(({ document }) => document);
    const buckets = facets?.map((it) => [
      it.name ?? it.field,
      facet(it, this.#corpus.schema[it.field].type, documents, timeZone),
    ]);
    return {
      hits: page.map((match) => this.#hit(match, matcher.leaves(match.place) ?? [], search)),
      ...(search.count && { total: matches.length }),
      ...(buckets && { facets: Object.fromEntries(buckets) }),
      ...(like && { likeWords: like.words }),
    };
  }

  /** The commonest words that start with the prefix, in the documents that hold all of the earlier words. */
  completions(earlier: string[], prefix: string, limit: number, options: Pick<Search, "fields" | "filter">) {
    const query = earlier.map((text): Clause => ({ sign: "", node: { kind: "word", text } }));
    const search: Search = { ...options, match: "all" };
    const matches = this.#matches(this.#filtered(this.#compile(query, search, false) ?? EVERYTHING, search));
    const fields = searchedFields({ corpus: this.#corpus, search });
    const lists = matches.flatMap(({ place }) => fields.map((field) => field.keptTokens(place)));
    return countDocuments(lists, ({ word }) => word)
      .filter(([word]) => word.startsWith(fold(prefix)) && !earlier.map(fold).includes(word))
      .sort(([left, leftCount], [right, rightCount]) => rightCount - leftCount || byCodePoint(left, right))
      .slice(0, limit)
      .map(([word, count]) => ({ word, count }));
  }

  #withVector(byWords: Match[], search: Search, wording: Matcher | undefined): Match[] {
    const sources = [search.vector?.id?.toString(), search.like?.id?.toString()];
    const others = (matches: Match[]) => matches.filter(({ id }) => !sources.includes(id));
    if (wording && !wording.scores) return bySimilarity(others(byWords), search, this.#corpus);
    const admitted = unscored((place) => wording?.admits(place) ?? true);
    const vector = bySimilarity(others(this.#matches(this.#filtered(admitted, search))), search, this.#corpus);
    return fused({ words: others(byWords), vector }, search, this.#corpus);
  }

  #wording(search: Search): Matcher | undefined {
    const { query, text = "" } = search;
    if (query) return this.#compile(query, search, false);
    if (text.trim() === "") return EVERYTHING;
    return plainWords(text, { corpus: this.#corpus, search, inFilter: false, boost: 1 });
  }

  #filtered(matcher: Matcher, search: Search): Matcher {
    const filter = search.filter ? (this.#compile(search.filter, search, true) ?? NOTHING) : EVERYTHING;
    return every([matcher, unscored((place) => filter.leaves(place) !== null)]) as Matcher;
  }

  #compile(query: NonNullable<Search["query"]>, search: Search, inFilter: boolean): Matcher | undefined {
    const scope = { corpus: this.#corpus, search, inFilter, boost: 1 };
    return Array.isArray(query) ? sideBySide(query, scope) : structured(query, scope);
  }

  #matches(matcher: Matcher): Match[] {
    return this.#corpus.documents.flatMap((document, place) => {
      const scores = matcher.leaves(place)?.map((leaf) => leaf.score(place));
      return scores ? { id: String((document as { id: unknown }).id), score: sum(scores), document, place } : [];
    });
  }

  #hit({ id, score, document, place, fusion }: Match, leaves: Leaf[], { select, highlight, explain }: Search) {
    const members = Object.entries(document).filter(([name]) => !select || select.includes(name));
    const marked = highlight?.map((name) => [
      name,
      markedValues(this.#corpus.textFields.get(name) as TextField, place, leaves),
    ]);
    return {
      id,
      score,
      ...(select?.length !== 0 && { document: Object.fromEntries(members) }),
      ...(marked && { highlights: Object.fromEntries(marked) }),
      ...(explain && { explanation: leaves.map((leaf) => scorePart(leaf, place)) }),
      ...(explain && fusion && { fusion }),
    };
  }
}

function scorePart({ field, term, boost, score }: Leaf, place: number) {
  const { name, lengths, averageLength } = field;
  const [tf, length] = [term.frequencies[place], lengths[place]];
  return { field: name, score: score(place), boost, idf: term.idf, tf, length, averageLength };
}
