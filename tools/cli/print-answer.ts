/** A search's answer, for a person to read. */
import type {
  Explanation,
  FacetBucket,
  FusedPart,
  Hit,
  Passage,
  ScorePart,
  SearchRequest,
  SearchResponse,
} from "../../core/api.ts";
import { splitObject } from "../../core/json-text.ts";
import { formatBytes } from "../../core/limits.ts";
import { formatCount, print, printStressed, table } from "../program/terminal.ts";

const SHOWN_CHARACTERS = 300;
/** The first digits of an embedding would tell a reader nothing. */
const SHOWN_NUMBERS = 30;
const NUMBER_LIST = /^\[[-+\d.eE,\s]+\]$/;

const indented = (lines: readonly string[]) => lines.map((line) => `   ${line}`);
const singleSpaced = (text: string) => text.replace(/\s+/g, " ");

export function printAnswer(answer: SearchResponse<string>, { offset = 0, limit }: SearchRequest): void {
  const { hits, total, facets = {}, likeWords, explain, nextCursor } = answer;
  if (likeWords?.length) print(`Searched for: ${likeWords.join(", ")}`, "");
  for (const [index, hit] of hits.entries()) printHit(hit, offset + index + 1);
  if (total !== undefined) print(`${formatCount(total, "matching document")}.`);
  else if (hits.length === 0 && limit !== 0) print("No hits.");
  for (const [name, buckets] of Object.entries(facets)) print(`Facet ${name}:`, ...describeFacet(buckets));
  if (explain) print(...describePlan(explain));
  if (nextCursor) print(`Next page: --cursor ${nextCursor}`);
}

/** A field's passages take the place of its value. */
function printHit(
  { id, score, document = "{}", highlights = {}, explanation = [], fusion = [] }: Hit<string>,
  rank: number,
): void {
  const passages = new Map(Object.entries(highlights).filter(([, found]) => found.length > 0));
  const values = new Map(
    [...splitObject(document)].filter(([name, json]) => name !== "id" && !["null", '""', "[]"].includes(json)),
  );
  const names = new Set([...values.keys(), ...passages.keys()]);
  print(`${rank}. id ${id}, score ${score.toFixed(4)}`);
  for (const name of names) {
    const json = passages.has(name) ? undefined : values.get(name);
    if (json !== undefined) print(`   ${name}: ${describeValue(json)}`);
    for (const passage of passages.get(name) ?? []) printPassage(name, passage);
  }
  print(...indented(table(fusion.map(describeShare))), ...indented(table(explanation.map(describePart))));
  if (names.size + explanation.length + fusion.length > 0) print("");
}

function printPassage(field: string, { text, matches }: Passage): void {
  const edges = [0, ...matches.flat()];
  const [before, ...parts] = edges.map((edge, at) => singleSpaced(text.slice(edge, edges[at + 1])));
  printStressed([`   ${field}: ${before.trimStart()}`, ...parts]);
}

function describeValue(json: string): string {
  const numbers = NUMBER_LIST.test(json) ? json.split(",").length : 0;
  if (numbers > SHOWN_NUMBERS) return formatCount(numbers, "number");
  const text = singleSpaced(json.startsWith('"') ? (JSON.parse(json) as string) : json).trim();
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS).replace(/\p{Cs}$/u, "")}…` : text;
}

function describePart({ field, term, score, boost, idf, tf, length, averageLength }: ScorePart): string[] {
  const factors = `boost ${boost}, idf ${idf.toFixed(4)}, tf ${tf}, length ${length} (average ${averageLength.toFixed(1)})`;
  return [`+ ${score.toFixed(4)}`, `${field}:${term}`, factors];
}

function describeShare({ ranking, rank, score, share }: FusedPart): string[] {
  return [`${share.toFixed(4)} from the ${ranking}`, `rank ${rank}, score ${score.toFixed(4)}`];
}

function describeFacet(buckets: readonly FacetBucket[]): string[] {
  const rows = buckets.map(({ value, count }) => [describeValue(JSON.stringify(value)), formatCount(count)]);
  return indented(rows.length > 0 ? table(rows) : ["no values"]);
}

function describePlan({ query, strategies, statistics, partitions }: Explanation): string[] {
  const terms = statistics.map(({ field, term, frequency, documents, partitions: shares }) => [
    `${field}:${term}`,
    `in ${formatCount(frequency)} of ${formatCount(documents, "document")}`,
    `(${shares.map((share) => formatCount(share.frequency)).join(" + ")})`,
  ]);
  const work = partitions.map(({ partition, reads, microseconds, postings, blocksRead, blocksSkipped, bytesRead }) => [
    ...[partition, reads, postings, blocksRead, blocksSkipped].map((count) => formatCount(count)),
    formatBytes(bytesRead),
    `${(microseconds / 1000).toFixed(2)} ms`,
  ]);
  const scans = partitions.flatMap(({ partition, vectors }) =>
    vectors
      ? `partition ${partition} scanned ${formatCount(vectors.scanned, "vector")} (${formatBytes(vectors.scannedBytes)}) and rescored ${formatCount(vectors.rescored)}`
      : [],
  );
  const heading = ["partition", "reads", "postings", "blocks read", "blocks skipped", "from disk", "time"];
  return [
    `Query: ${query}`,
    ...indented(table(terms)),
    `Strategies: ${strategies.join(", ") || "none"}`,
    ...indented(table([heading, ...work])),
    ...indented(scans),
  ];
}
