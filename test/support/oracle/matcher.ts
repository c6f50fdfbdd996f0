/** The pieces that the meaning of every query is built from. */
import type { Search } from "./query-tree.ts";
import type { Term, TextField } from "./text-field.ts";

export interface Corpus {
  schema: Record<string, { type: string; keyword?: boolean; metric?: string }>;
  synonyms: string[][];
  documents: object[];
  /** In order of name. */
  textFields: Map<string, TextField>;
}

export interface Leaf {
  term: Term;
  field: TextField;
  boost: number;
  score(place: number): number;
}

export interface Matcher {
  /** Whether anything in it can add to a score. */
  scores: boolean;
  /** The leaves that add to the score of the document at this place, in typed order. Null if it does not match. */
  leaves(place: number): Leaf[] | null;
  /** Whether the document passes the clauses that score nothing and that every match must pass. */
  admits(place: number): boolean;
}

export function leaf(term: Term, field: TextField, boost: number, search: Search): Matcher {
  const { k1 = 1.2, b = 0.75 } = search.bm25 ?? {};
  const score = (place: number) => {
    const tf = term.frequencies[place];
    return (boost * term.idf * tf) / (tf + k1 * (1 - b + (b * field.lengths[place]) / field.averageLength));
  };
  const leaves = [{ term, field, boost, score }];
  return { scores: true, admits: () => true, leaves: (place) => (term.frequencies[place] === 0 ? null : leaves) };
}

/** `wanted` of the optional matchers have to match. One that is neither required nor optional only adds its score. */
export function combine(parts: { matcher: Matcher; role: "required" | "optional" | "extra" }[], wanted = 0): Matcher {
  const needed = Math.min(wanted, parts.filter(({ role }) => role === "optional").length);
  const isRequired = (role) =>
    role === "required" || (role === "optional" && needed === parts.filter((it) => it.role === role).length);
  return {
    scores: parts.some(({ matcher }) => matcher.scores),
    admits(place) {
      if (!this.scores) return this.leaves(place) !== null;
      return parts.every(({ matcher, role }) => !isRequired(role) || matcher.admits(place));
    },
    leaves(place) {
      const all: Leaf[] = [];
      let count = 0;
      for (const { matcher, role } of parts) {
        const leaves = matcher.leaves(place);
        if (!leaves && role === "required") return null;
        if (leaves && role === "optional") count++;
        if (leaves) all.push(...leaves);
      }
      return count >= needed ? all : null;
    },
  };
}

/** A clause with no searchable word in it is `undefined`, and whatever holds it goes on as if it were not there. */
export function every(matchers: (Matcher | undefined)[]): Matcher | undefined {
  return joined(matchers, "required");
}

export function some(matchers: (Matcher | undefined)[]): Matcher | undefined {
  return joined(matchers, "optional");
}

function joined(matchers: (Matcher | undefined)[], role: "required" | "optional"): Matcher | undefined {
  const parts = matchers.flatMap((matcher) => (matcher ? { matcher, role } : []));
  return parts.length === 0 ? undefined : combine(parts, 1);
}

export function negate(matcher: Matcher | undefined): Matcher | undefined {
  return matcher && unscored((place) => matcher.leaves(place) === null);
}

export function unscored(holds: (place: number) => boolean): Matcher {
  return { scores: false, admits: holds, leaves: (place) => (holds(place) ? [] : null) };
}

export const EVERYTHING = unscored(() => true);
export const NOTHING = unscored(() => false);

/** How many of the optional clauses a request's `match` asks for. */
export function wantedBy(match: Search["match"] = "any", hasRequired = false): number {
  return match === "all" ? Number.POSITIVE_INFINITY : match === "any" ? Number(!hasRequired) : match;
}
