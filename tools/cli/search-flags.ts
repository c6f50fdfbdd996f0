import { readFileSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { SearchRequest } from "../../core/api.ts";
import { invalid } from "../../core/errors.ts";
import { DEFAULTS } from "../../core/limits.ts";
import { commaSeparated, wholeNumber } from "../program/flags.ts";

/** Each flag's value lands under its search key. A key with no flag does not compile. */
const SEARCH_FLAGS: Record<keyof SearchRequest, Option> = {
  query: new Option("--query <query>", "the query, in place of the argument; or a query tree as JSON").argParser(
    orJson(String),
  ),
  text: new Option("--text <words>", "plain words with no syntax, in place of the query"),
  like: new Option("--like <id>", "find documents like this one; or JSON with id or text, and words").argParser(
    orJson((id) => ({ id })),
  ),
  vector: new Option(
    "--vector <vector>",
    "FIELD=[0.1,…], FIELD=@FILE, or FIELD=ID for a document's; or JSON",
  ).argParser(orJson(vectorOf)),
  fusion: new Option("--fusion <settings>", "such as window=200, or score,weight=0.7").argParser(orJson(fusionOf)),
  match: new Option("--match <any|all|count>", "how many of the words must match").argParser(wordOrNumber),
  filter: new Option("--filter <filter>", "clauses that must all hold, unscored; or a query tree as JSON").argParser(
    allOf,
  ),
  fields: new Option("--fields <weights>", "text fields to search, such as title=2,body").argParser(namedNumbers(1)),
  limit: new Option("--limit <count>", `hits to show (default: ${DEFAULTS.limit})`).argParser(wholeNumber(0)),
  offset: new Option("--offset <count>", "hits to skip").argParser(wholeNumber(0)),
  count: new Option("--count", "count the matches exactly"),
  cursor: new Option("--cursor <cursor>", "start, then the cursor that each page prints"),
  facets: new Option("--facets <facets>", "such as places,topics=20,date=month; or JSON, for ranges").argParser(
    listOf(facetOf),
  ),
  sort: new Option("--sort <keys>", "such as date:desc,_score").argParser(listOf(sortKeyOf)),
  collapse: new Option("--collapse <field>", "only the best hit for each value"),
  highlight: new Option("--highlight <fields>", "show these text fields' best passages").argParser(commaSeparated),
  passages: new Option("--passages <shape>", "such as count=3,length=100").argParser(namedNumbers()),
  explain: new Option("--explain", "show the plan, each partition's work and each score's parts"),
  disable: new Option("--disable <strategies>", "planner strategies to turn off").argParser(commaSeparated),
  select: new Option("--select <fields>", 'fields to show, such as title,date; "" for none').argParser(commaSeparated),
  bm25: new Option("--bm25 <parameters>", "such as k1=0.9,b=0.4").argParser(namedNumbers()),
  timeZone: new Option("--time-zone <zone>", "the IANA zone of days, months and years (default: UTC)"),
  timeoutMs: new Option("--timeout-ms <ms>", `default: ${DEFAULTS.searchTimeoutMs}`).argParser(wholeNumber(1)),
  cache: new Option("--no-cache", "bypass the result cache"),
  allowPartial: new Option("--allow-partial", "answer from the partitions that are up"),
};

export function addSearchFlags(command: Command): Command {
  for (const option of Object.values(SEARCH_FLAGS)) command.addOption(option);
  // `-coffee` is a query. `queryFrom` refuses what looks like a mistyped flag.
  return command.allowUnknownOption();
}

export function addSuggestFlags(command: Command): Command {
  return command
    .option("--fields <fields>", "the text fields whose words to suggest (default: all)", commaSeparated)
    .addOption(SEARCH_FLAGS.filter)
    .option("--completions <count>", `how many (default: ${DEFAULTS.completions})`, wholeNumber(0))
    .option("--no-did-you-mean", "look for no correction")
    .addOption(SEARCH_FLAGS.timeZone)
    .addOption(SEARCH_FLAGS.timeoutMs)
    .allowUnknownOption();
}

export function queryFrom(words: readonly string[]): string {
  const escaped = process.argv.includes("--") ? process.argv.slice(process.argv.indexOf("--")) : [];
  const mistyped = words.find((word) => word.startsWith("--") && !escaped.includes(word));
  if (mistyped) throw invalid(`unknown option '${mistyped.split("=")[0]}'; to search for it, put -- before the query`);
  return words.filter((word) => word !== "--").join(" ");
}

/** The request, which the client has yet to validate. */
export function searchRequestFrom(words: readonly string[], flags: SearchRequest): SearchRequest {
  const query = queryFrom(words);
  if (words.length > 0 && (flags.query ?? flags.text) !== undefined) {
    throw invalid("give the query once: as the argument, with --query or with --text");
  }
  const request: SearchRequest = Object.fromEntries(Object.entries(flags).filter(([key]) => key in SEARCH_FLAGS));
  return words.length > 0 ? { ...request, query } : request;
}

function wordOrNumber(text: string): string | number {
  return /^\d+$/.test(text) ? Number(text) : text;
}

/** A second filter narrows the first: replacing it would quietly widen the search. */
function allOf(text: string, earlier: unknown): unknown {
  const filter = orJson(String)(text);
  if (earlier === undefined) return filter;
  if (typeof earlier !== typeof filter) throw new InvalidArgumentError("Filters must be all text or all JSON.");
  return typeof filter === "string" ? `${earlier} ${filter}` : { and: [earlier, filter] };
}

/** Reads JSON where the text starts as an object with a key, or a list of them, does. */
function orJson(read: (text: string) => unknown): (text: string) => unknown {
  return (text) => {
    if (!/^\s*(?:\[\s*)?\{\s*"/.test(text)) return read(text);
    try {
      return JSON.parse(text);
    } catch (error) {
      throw new InvalidArgumentError(`Not valid JSON: ${(error as SyntaxError).message}.`);
    }
  };
}

function listOf(read: (item: string) => object): (text: string, earlier?: unknown[]) => unknown[] {
  return (text, earlier = []) => earlier.concat(orJson((list) => commaSeparated(list).map(read))(text));
}

function vectorOf(text: string): object {
  const [, field, source] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!field) throw new InvalidArgumentError("Expected FIELD=[0.1,…], FIELD=@FILE or FIELD=ID.");
  if (!/^[[@]/.test(source)) return { field, id: source };
  try {
    // Unlike a Buffer, a TextDecoder drops a byte order mark.
    const list =
      source[0] === "[" ? source : new TextDecoder().decode(readFileSync(source === "@-" ? 0 : source.slice(1)));
    return { field, values: JSON.parse(list) };
  } catch (error) {
    throw new InvalidArgumentError(`Cannot read a JSON list of numbers: ${(error as Error).message}.`);
  }
}

function fusionOf(text: string): object {
  const [, method, numbers] = /^(?:(?:method=)?([a-z]+)(?:,|$))?(.*)$/s.exec(text) as string[];
  return { method, ...namedNumbers()(numbers) };
}

function facetOf(item: string): object {
  const [, field, limit, interval] = /^(.+)[=:](?:(\d+)|([a-z]+))$/.exec(item) ?? [];
  return { field: field ?? item, limit: limit && Number(limit), interval };
}

function sortKeyOf(item: string): object {
  const [, field = item, order] = /^(.+)[=: ](asc|desc)$/.exec(item) ?? [];
  return { field, order };
}

/** Reads `name=2,other=0.5`, where `:` and `^` do for `=`. A bare name gets `fallback`. */
function namedNumbers(fallback?: number): (text: string, earlier?: Record<string, number>) => Record<string, number> {
  return (text, earlier) => {
    const entries = commaSeparated(text).map((item) => {
      const [, name = item, number = fallback] = /^(.+)[=:^](-?(?:\d+\.?\d*|\.\d+))$/.exec(item) ?? [];
      if (number === undefined) throw new InvalidArgumentError("Expected name=number, with commas between.");
      return [name, Number(number)];
    });
    return { ...earlier, ...Object.fromEntries(entries) };
  };
}
