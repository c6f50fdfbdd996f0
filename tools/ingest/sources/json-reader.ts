import { invalid, quote } from "../../../core/errors.ts";
import type { SourceRecord } from "../rows.ts";
import { unwrapElasticsearch } from "./elasticsearch.ts";
import { asUtf8, refuseOtherEncoding } from "./encoding.ts";
import type { Input } from "./input.ts";
import { readJsonLines } from "./json-lines-reader.ts";
import { readJsonValues } from "./json-values-reader.ts";
import { membersOf } from "./members.ts";
import { peek } from "./peek.ts";
import type { Bytes, ColumnHints, Reader, ReaderContext, Records } from "./reader.ts";

const HEAD_BYTES = 256 * 1024;
const HEAD_LINES = 20;

export function jsonReader(input: Input, context: ReaderContext): Reader {
  // A pipe cannot be checked before its first rows are written, so there a bad record costs only itself.
  const isAllOrNothing = input.size !== undefined && context.options.encoding === undefined;
  return (bytes, hints) => {
    const records = readRecords(bytes, hints, context);
    return unwrapElasticsearch(isAllOrNothing ? refuseOtherEncoding(records) : records, hints, context);
  };
}

async function* readRecords(bytes: Bytes, { idField, isCheck }: ColumnHints, context: ReaderContext): Records {
  const { file, options } = context;
  const [head, whole] = await peek(asUtf8(bytes, context), (start) => start.length >= HEAD_BYTES || isLines(start));
  const start = head.toString("utf8", 0, HEAD_BYTES).trim();
  // What opens no bracket, or fills the head with one line, is best reported a line at a time.
  const isLongLine = head.length >= HEAD_BYTES && start[0] === "{" && !/[\r\n]|\}\s*\{"/.test(start);
  const byLine = options.format === "jsonl" || isLines(head) || !/^[[{]/.test(start) || isLongLine;
  let first: SourceRecord | undefined;
  let count = 0;
  for await (const batch of byLine
    ? readJsonLines(file, whole, () => isCheck === true && count > 1)
    : readJsonValues(file, whole)) {
    first ??= batch[0];
    count += batch.length;
    yield batch;
  }
  if (first && count === 1 && start[0] === "{" && options.format !== "jsonl") refuseWrapper(first, idField);
}

/** Lines are the better reading where they fit, since a broken one costs only itself. */
function isLines(head: Buffer): boolean {
  const text = head.toString("utf8", 0, HEAD_BYTES).trimStart();
  const lines = text.split("\n", HEAD_LINES).slice(0, -1);
  if (/^\[\s*(?:\{|$)/.test(text) || /[[{]\s*$/.test(lines[0] ?? "")) return false;
  return lines.some((line) => line[0] === "{" && membersOf(line));
}

/** An API's answer, such as `{"data": [...]}`, would otherwise pass for one document. */
function refuseWrapper({ file, json }: SourceRecord, idField: string): void {
  const members = membersOf(json);
  if (!members || members.has(idField) || members.has("_source")) return;
  for (const [key, value] of members) {
    const isHits = key === "hits" && membersOf(value)?.has("hits");
    if (!isHits && !/^\[\s*\{/.test(value)) continue;
    const path = isHits ? ".hits.hits" : `.${quote(key)}`;
    const advice = `jq -c '${path}[]' gives its items, and --format jsonl takes a line as one document`;
    throw invalid(`${file} is one object around the list ${quote(key)}; ${advice}`);
  }
}
