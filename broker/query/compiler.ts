import type { Match } from "../../core/api.ts";
import { ConcordError, invalid, quote } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { ALL, allOf, anyOf, type Clause, hasScore, NONE, type Query } from "../../core/query.ts";
import type { Field, Schema } from "../../core/schema.ts";
import type { TimeZone } from "../../core/time-zone.ts";
import type { Dialect } from "./lexer.ts";
import { plainWords } from "./plain-words.ts";
import { plainForm, type Synonyms } from "./synonyms.ts";
import { type Atom, errorAt, type Syntax } from "./syntax.ts";
import { fuzzyQuery, phraseQuery, type Target, wildcardQuery } from "./text-queries.ts";
import { valueQuery } from "./value-queries.ts";

export interface QueryContext {
  readonly schema: Schema;
  /** The fields that words go to, each with its weight, in the schema's order. */
  readonly searched: readonly Target[];
  readonly match: Match;
  readonly zone: TimeZone;
  readonly synonyms: Synonyms | undefined;
}

/** A clause in a run side by side. `isStopWord` marks a word that some searched field drops. */
interface Part {
  readonly query: Query;
  readonly sign?: "required" | "excluded";
  readonly isStopWord?: boolean;
}

/** Analyzes a syntax tree into the query that backends run. Leaves keep the order in which they were written. */
export class Compiler {
  #termCount = 0;

  constructor(
    private readonly context: QueryContext,
    private readonly dialect: Dialect,
  ) {}

  /** Returns nothing for a node with no searchable word in it, which its parent then ignores. */
  compile(node: Syntax, outerBoost = 1): Query | undefined {
    const boost = outerBoost * node.boost;
    if (boost > LIMITS.weight) throw invalid(`${this.dialect}: boosts multiply past the limit of ${LIMITS.weight}`);
    switch (node.kind) {
      case "sequence":
        return this.#sideBySide(this.#parts(this.#withSynonymsJoined(node.items), boost), this.#match(node.match));
      case "clauses":
        return this.#sideBySide(this.#parts(node.items, boost), node.match ?? "any", false);
      case "and":
        return every(this.#parts(node.items, boost));
      case "or":
        return some(node.items.map((item) => this.compile(item, boost)));
      case "required":
        return this.compile(node.item, boost);
      case "excluded": {
        const query = this.compile(node.item, boost);
        return query && allOf([{ occur: "not", query }]);
      }
      default:
        // Ignoring a filter's clause would let through what it was meant to keep out.
        return this.#atom(node, boost) ?? (this.dialect === "filter" ? NONE : undefined);
    }
  }

  #match(own: Match | undefined): Match {
    return own ?? (this.dialect === "filter" ? "all" : this.context.match);
  }

  /** Plain words side by side that spell one synonym, as `new york` may, become one word. */
  #withSynonymsJoined(items: readonly Syntax[]): readonly Syntax[] {
    const { synonyms, schema } = this.context;
    if (!synonyms) return items;
    const isPlain = (item: Syntax): item is Atom & { kind: "word" } =>
      item.kind === "word" &&
      item.boost === 1 &&
      (item.field === undefined || !this.#takesWholeValues(schema.require(item.field, this.dialect), item));
    return synonyms
      .joinRuns(items, (item) => (isPlain(item) ? plainForm(item.text) : undefined))
      .flatMap((run) => {
        const words = run.filter(isPlain);
        const isOneWord = words.length > 1 && words.every(({ field }) => field === words[0].field);
        return isOneWord ? { ...words[0], text: words.map(({ text }) => text).join(" ") } : run;
      });
  }

  #parts(items: readonly Syntax[], boost: number): Part[] {
    const parts: Part[] = [];
    for (const item of items) {
      const isSigned = item.kind === "required" || item.kind === "excluded";
      const query = this.compile(isSigned ? item.item : item, boost);
      if (!query) continue;
      const isStopWord = item.kind === "word" && item.field === undefined && this.#isDroppedSomewhere(query);
      parts.push({ query, sign: isSigned ? item.kind : undefined, isStopWord });
    }
    return parts;
  }

  #isDroppedSomewhere(word: Query): boolean {
    return (word.kind === "boolean" ? word.clauses.length : 1) < this.context.searched.length;
  }

  #sideBySide(parts: readonly Part[], match: Match, unscoredRestricts = true): Query | undefined {
    if (parts.length <= 1) return every(parts);
    const clauses = parts.map(({ query, sign }): Clause => {
      if (sign === "excluded") return { occur: "not", query };
      if ((unscoredRestricts || sign) && !hasScore(query)) return { occur: "filter", query };
      return { occur: sign === "required" ? "must" : "should", query };
    });
    // A field that drops "the" could never hold all of "the cocoa", so such a word is not insisted on.
    if (match !== "any" && clauses.some(({ occur }, at) => occur === "should" && !parts[at].isStopWord)) {
      for (const [at, { query }] of clauses.entries())
        if (parts[at].isStopWord) clauses[at] = { occur: "bonus", query };
    }
    const words = clauses.filter(({ occur }) => occur === "should").length;
    const anyWord = clauses.some(({ occur }) => occur === "must" || (occur === "filter" && !unscoredRestricts)) ? 0 : 1;
    const minShould = Math.min(words, match === "all" ? words : match === "any" ? anyWord : match);
    if (minShould < words || words === 0) return { kind: "boolean", clauses, minShould };
    return allOf(clauses.map(({ occur, query }) => ({ occur: occur === "should" ? "must" : occur, query })));
  }

  #atom(atom: Atom, boost: number): Query | undefined {
    const where = atom.path ?? this.dialect;
    const pattern = atom.kind === "wildcard" ? atom.pattern : atom.kind === "fuzzy" ? atom.text : "";
    if (pattern.length > LIMITS.patternLength) {
      throw invalid(`${where}: a ${atom.kind} word is longer than the limit of ${LIMITS.patternLength} characters`);
    }
    const field = atom.field === undefined ? undefined : this.context.schema.require(atom.field, where);
    if (atom.kind === "exists") return this.#counted(field ? { kind: "exists", field: field.name } : ALL);
    if (field && this.#takesWholeValues(field, atom)) return this.#wholeValue(field, atom, boost);
    const { searched, synonyms } = this.context;
    const named = field && [{ field, boost: searched.find((target) => target.field === field)?.boost ?? 1 }];
    const targets = (named ?? searched).map((target) => ({
      field: target.field,
      boost: boost * target.boost,
      synonyms,
    }));
    if (atom.kind !== "words") return some(targets.map((target) => this.#counted(textQuery(target, atom))));
    const match = this.#match(atom.match);
    return this.#sideBySide(this.#plainWords(targets, atom.text, match), match);
  }

  #takesWholeValues(field: Field, atom: Atom): boolean {
    if (field.type !== "text" || atom.kind === "range" || atom.kind === "values") return true;
    return field.keyword && this.dialect === "filter" && atom.kind !== "words";
  }

  #wholeValue(field: Field, atom: Exclude<Atom, { kind: "exists" }>, boost: number): Query | undefined {
    let query: Query;
    try {
      if (field.type === "text" && !field.keyword)
        throw invalid(`${quote(field.name)} is text without "keyword": true, so it has no ranges or whole values`);
      query = valueQuery(field, atom, this.context.zone);
    } catch (error) {
      const { message } = ConcordError.from(error);
      if (!atom.source) throw invalid(`${atom.path ?? this.dialect}: ${message}`);
      if (this.dialect === "filter") throw errorAt(this.dialect, atom.source.at, `${message},`);
      // Someone who types `date:night` is looking for those words.
      return this.#atom({ kind: "words", text: atom.source.text, boost: 1 }, boost);
    }
    return this.#counted(query);
  }

  #plainWords(targets: readonly Target[], text: string, match: Match): Part[] {
    const join = match === "any" ? anyOf : (queries: Query[]) => every(queries.map((query) => ({ query }))) as Query;
    return plainWords(targets, text, (query) => this.#counted(query)).map((fields) => ({
      query: anyOf(fields.map(join)),
      isStopWord: fields.length < targets.length,
    }));
  }

  #counted<Counted extends Query | undefined>(query: Counted): Counted {
    this.#termCount += query ? termCountOf(query) : 1;
    if (this.#termCount <= LIMITS.queryTerms) return query;
    throw invalid(
      `${this.dialect}: more than the limit of ${LIMITS.queryTerms} terms, counting each word in each field`,
    );
  }
}

function termCountOf(query: Query): number {
  if (query.kind === "phrase") return query.terms.length;
  if (query.kind === "boolean") return query.clauses.reduce((sum, clause) => sum + termCountOf(clause.query), 0);
  if (query.kind !== "set" || query.index === "values" || query.members.rule !== "list") return 1;
  return query.members.terms.length + query.members.phrases.length;
}

function textQuery(target: Target, atom: Atom): Query | undefined {
  if (atom.kind === "word") return phraseQuery(target, atom.text, 0);
  if (atom.kind === "phrase") return phraseQuery(target, atom.text, atom.slop);
  if (atom.kind === "fuzzy") return fuzzyQuery(target, atom.text, atom.distance);
  return atom.kind === "wildcard" ? wildcardQuery(target, atom.pattern) : undefined;
}

function some(queries: readonly (Query | undefined)[]): Query | undefined {
  const present = queries.filter((query) => query !== undefined);
  return present.length === 0 ? undefined : anyOf(present);
}

function every(parts: readonly Part[]): Query | undefined {
  if (parts.length === 0) return undefined;
  if (parts.length === 1 && parts[0].sign !== "excluded") return parts[0].query;
  return allOf(
    parts.map(({ query, sign }) => ({
      occur: sign === "excluded" ? "not" : hasScore(query) ? "must" : "filter",
      query,
    })),
  );
}
