import type { RankedHit } from "../../core/hits.ts";
import { joinLines } from "../../core/json-lines.ts";
import { MemberSelector } from "../../core/json-text.ts";
import { checkAnswerSize, LIMITS } from "../../core/limits.ts";
import type { CollectRequest, Fetched, FetchRequest, Scanned, ScanRequest } from "../../core/reads.ts";
import { snapshotIsGone } from "../store/kept-snapshots.ts";
import type { Snapshot } from "../store/snapshot.ts";
import type { Meter, Steps } from "./steps.ts";

const BROUGHT_BYTES = 256 * 1024;
const SCAN_PAGE_BYTES = 1024 * 1024;

export function* fetch(snapshot: Snapshot, { ids, select }: FetchRequest, meter: Meter): Steps<Fetched> {
  const { documents, size } = yield* readUpTo(LIMITS.answerBytes, snapshot, ids, select, meter);
  checkAnswerSize(size);
  return { documents };
}

/** Gives the first hits their documents. They may not be wanted in the end, so large ones are left for `fetch`. */
export function* bringDocuments(
  snapshot: Snapshot,
  hits: RankedHit[],
  { count, select }: NonNullable<CollectRequest["bring"]>,
  meter: Meter,
): Steps<void> {
  const ids = hits.slice(0, count).map(({ id }) => id);
  const { documents } = yield* readUpTo(BROUGHT_BYTES, snapshot, ids, select, meter);
  for (const [at, document] of documents.entries()) {
    const { id, score, keys, group } = hits[at];
    hits[at] = { id, score, keys, group, document };
  }
}

/** Stops before the document that takes `size` past the limit. */
function* readUpTo(
  limit: number,
  snapshot: Snapshot,
  ids: readonly string[],
  select: readonly string[],
  meter: Meter,
): Steps<{ documents: string[]; size: number }> {
  const documents: string[] = [];
  const selector = select.length > 0 ? new MemberSelector(select) : undefined;
  let size = 0;
  for (const id of ids) {
    const json = snapshot.document(id) ?? "";
    const document = json !== "" && selector ? selector.select(json) : json;
    size += document.length;
    if (size > limit) break;
    documents.push(document);
    if (meter.isDue(4 + (json.length >> 10))) yield;
  }
  return { documents, size };
}

/** A position names the snapshot and counts its stored chunks, segment after segment. */
export function* scan(snapshot: Snapshot, { position }: ScanRequest, meter: Meter): Steps<Scanned> {
  const [serial, start] = position === "" ? [snapshot.serial, 0] : position.split(":").map(Number);
  if (serial !== snapshot.serial) throw snapshotIsGone();
  const lines: Buffer[] = [];
  let size = 0;
  let firstChunk = 0;
  for (const { segment, deletions } of snapshot.views) {
    const { chunkCount } = segment.metadata.stored;
    for (let chunk = Math.max(0, start - firstChunk); chunk < chunkCount; chunk++) {
      if (size >= SCAN_PAGE_BYTES) return { jsonLines: joinLines(lines), next: `${serial}:${firstChunk + chunk}` };
      segment.stored.forEachInChunk(chunk, (json, doc) => {
        if (deletions.has(doc)) return;
        lines.push(json);
        size += json.length;
      });
      if (meter.isDue(4)) yield;
    }
    firstChunk += chunkCount;
  }
  return { jsonLines: joinLines(lines), next: "" };
}
