export interface Wildcard {
  /** What every match starts with. */
  readonly prefix: string;
  /** What follows the star, where the pattern has one star and no other wildcard. */
  readonly suffix: string | undefined;
  /** What every match contains. */
  readonly longestLiteral: string;
  fits(text: string): boolean;
}

export type WildcardPart = { readonly literal: string } | { readonly wild: "*" | "?" };

export function escapeWildcard(text: string): string {
  return text.replace(/[\\*?]/g, "\\$&");
}

/** In a pattern, `*` stands for any characters, `?` for one, and a backslash makes the next one plain. */
export function splitWildcard(pattern: string): WildcardPart[] {
  return Array.from(pattern.matchAll(/(\*+|\?)|(?:\\.?|[^\\*?])+/gsu), ([text, wild]) =>
    wild ? { wild: wild[0] as "*" | "?" } : { literal: text.replace(/\\(.)/gsu, "$1") },
  );
}

export function compileWildcard(pattern: string): Wildcard {
  const parts = splitWildcard(pattern);
  const literals = parts.map((part) => ("literal" in part ? part.literal : ""));
  const wilds = parts.flatMap((part) => ("wild" in part ? part.wild : []));
  let expression: RegExp | undefined;
  return {
    prefix: literals[0] ?? "",
    suffix: wilds.join("") === "*" ? literals.at(-1) : undefined,
    longestLiteral: literals.reduce((longest, literal) => (literal.length > longest.length ? literal : longest), ""),
    fits(text) {
      expression ??= expressionOf(parts);
      return expression.test(text);
    },
  };
}

function expressionOf(parts: readonly WildcardPart[]): RegExp {
  const betweenStars = [""];
  for (const part of parts) {
    if ("literal" in part) betweenStars[betweenStars.length - 1] += RegExp.escape(part.literal);
    else if (part.wild === "?") betweenStars[betweenStars.length - 1] += ".";
    else betweenStars.push("");
  }
  // Each middle piece takes its first place and never gives it back, so no pattern can backtrack for long.
  const source = betweenStars.map((piece, at) => {
    if (at === 0) return piece;
    return at === betweenStars.length - 1 ? `.*${piece}` : `(?=(.*?${piece}))(?:\\${at})`;
  });
  return new RegExp(`^${source.join("")}$`, "su");
}
