import type { QueryTree, SearchRequest } from "../../core/api.ts";
import { invalid } from "../../core/errors.ts";
import { ALL, allOf, NONE, type Query } from "../../core/query.ts";
import type { Schema } from "../../core/schema.ts";
import { timeZoneNamed } from "../../core/time-zone.ts";
import { Compiler, type QueryContext } from "./compiler.ts";
import type { Dialect } from "./lexer.ts";
import { parseQuery } from "./parser.ts";
import { Synonyms } from "./synonyms.ts";
import { syntaxOfTree } from "./tree-syntax.ts";

type Written = string | QueryTree | undefined;

export function contextOf({ fields, match = "any", timeZone }: SearchRequest, schema: Schema): QueryContext {
  for (const name in fields) schema.requireText(name, "fields");
  const synonyms = Synonyms.of(schema);
  const searched = schema.textFields
    .filter(({ name }) => !fields || Object.hasOwn(fields, name))
    .map((field) => ({ field, boost: fields ? fields[field.name] : 1, synonyms }));
  return { schema, searched, match, zone: timeZoneNamed(timeZone), synonyms };
}

/** Everything in a request that decides which documents match and how they score, as one tree. */
export function queryOf(request: SearchRequest, context: QueryContext): Query {
  const { filter } = request;
  const scored = wordsOf(request, context) ?? NONE;
  return isBlank(filter) ? scored : filtered(scored, compile(filter, context, "filter") ?? NONE);
}

/** Returns nothing for a query or text with no searchable word in it. */
export function wordsOf({ query, text, like }: SearchRequest, context: QueryContext): Query | undefined {
  if (!isBlank(query) && !isBlank(text)) throw invalid("give query or text, not both");
  if (like && !(isBlank(query) && isBlank(text))) throw invalid("give like in place of query or text, not beside them");
  if (!isBlank(text)) return new Compiler(context, "query").compile({ kind: "words", text, boost: 1 });
  return isBlank(query) ? ALL : compile(query, context, "query");
}

export function filtered(query: Query, filter: Query): Query {
  return allOf([
    { occur: "must", query },
    { occur: "filter", query: filter },
  ]);
}

/** Returns nothing for a query with no searchable word in it. */
export function compile(written: string | QueryTree, context: QueryContext, dialect: Dialect): Query | undefined {
  const syntax =
    typeof written === "string" ? parseQuery(written, context.schema, dialect) : syntaxOfTree(written, dialect);
  return new Compiler(context, dialect).compile(syntax);
}

function isBlank(written: Written): written is undefined {
  return written === undefined || (typeof written === "string" && written.trim() === "");
}
