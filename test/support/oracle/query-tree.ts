import type { QueryTree, SearchRequest } from "../../../core/api.ts";

/** A query as a person means it. The product gets it printed as syntax; the oracle reads the tree itself. */
export type Node = Atom | Group | Operator | { kind: "not"; operand: Node };

export type Atom = Scoped &
  (
    | { kind: "word"; text: string }
    | { kind: "phrase"; text: string; slop?: number }
    | { kind: "wildcard"; pattern: string }
    | { kind: "fuzzy"; text: string; distance?: number }
    | { kind: "range"; from?: Bound; to?: Bound }
    | { kind: "comparison"; operator: "<" | "<=" | ">" | ">="; value: string }
    | { kind: "exists" }
  );

interface Scoped {
  field?: string;
  boost?: number;
}

export interface Bound {
  value: string;
  included: boolean;
}

export interface Clause {
  sign: "" | "+" | "-";
  node: Node;
}

export interface Group extends Scoped {
  kind: "group";
  clauses: Clause[];
}

export interface Operator {
  kind: "and" | "or";
  operands: Node[];
}

/** A search request whose `query` and `filter` are not yet printed. The API's own trees are sent as they are. */
export interface Search {
  query?: Clause[] | QueryTree;
  filter?: Clause[] | QueryTree;
  text?: string;
  match?: "any" | "all" | number;
  fields?: Record<string, number>;
  limit?: number;
  offset?: number;
  count?: boolean;
  select?: string[];
  bm25?: { k1?: number; b?: number };
  timeZone?: string;
  cache?: boolean;
  like?: SearchRequest["like"];
  vector?: SearchRequest["vector"];
  fusion?: SearchRequest["fusion"];
  facets?: SearchRequest["facets"];
  sort?: SearchRequest["sort"];
  collapse?: string;
  highlight?: string[];
  passages?: SearchRequest["passages"];
  explain?: boolean;
  disable?: string[];
}

export function toRequest({ query, filter, ...rest }: Search) {
  return { ...rest, ...(query && { query: written(query) }), ...(filter && { filter: written(filter) }) };
}

function written(query: Clause[] | QueryTree) {
  return Array.isArray(query) ? printClauses(query) : query;
}

const BINDING = { or: 1, and: 2, not: 3 };
const TIGHTEST = 4;

function printClauses(clauses: Clause[]): string {
  return clauses.map(({ sign, node }) => sign + print(node, sign ? TIGHTEST : 0)).join(" ");
}

/** Brackets go in only where precedence needs them, so that precedence is tested too. */
function print(node: Node, outerBinding: number): string {
  if (node.kind === "and" || node.kind === "or" || node.kind === "not") {
    const binding = BINDING[node.kind];
    const text =
      node.kind === "not"
        ? `NOT ${print(node.operand, TIGHTEST)}`
        : node.operands.map((operand) => print(operand, binding)).join(` ${node.kind.toUpperCase()} `);
    return binding < outerBinding ? `(${text})` : text;
  }
  const { field, boost } = node as Atom | Group;
  return `${field ? `${field}:` : ""}${printBare(node as Atom | Group)}${boost === undefined ? "" : `^${boost}`}`;
}

function printBare(node: Atom | Group): string {
  switch (node.kind) {
    case "group":
      return `(${printClauses(node.clauses)})`;
    case "word":
      return node.text.replace(/[\s"():^~*?[\]{}\\]/g, "\\$&");
    case "phrase":
      return `"${node.text.replace(/["\\]/g, "\\$&")}"${node.slop === undefined ? "" : `~${node.slop}`}`;
    case "wildcard":
      return node.pattern.replace(/ /g, "\\ ");
    case "fuzzy":
      return `${node.text}~${node.distance ?? ""}`;
    case "range": {
      const [open, close] = [node.from?.included === false ? "{" : "[", node.to?.included === false ? "}" : "]"];
      return `${open}${node.from?.value ?? "*"} TO ${node.to?.value ?? "*"}${close}`;
    }
    case "comparison":
      return node.operator + node.value;
    case "exists":
      return "*";
  }
}
