import { crc32 } from "node:zlib";
import { partitionOf, scramble } from "../../core/ids.ts";
import type { Checksum, ChecksumRequest } from "../../core/reads.ts";
import type { Deletions } from "../segment/deletions.ts";
import type { Segment } from "../segment/segment.ts";
import type { SegmentView, Snapshot } from "../store/snapshot.ts";
import type { Meter, Steps } from "./steps.ts";

/** By partition. The sums wrap at 2^32. */
interface Tally {
  readonly documents: Uint32Array;
  readonly sums: Uint32Array;
}

/** Each segment's latest tally, so that a second checksum costs only what has changed since the first. */
const tallies = new WeakMap<Segment, Tally & { readonly deletions: Deletions }>();

/** Sums the stored documents' hashes. Sums add up across partitions, whatever the order and the segments. */
export function* checksum(snapshot: Snapshot, { partitionCount }: ChecksumRequest, meter: Meter): Steps<Checksum> {
  const total = emptyTally(partitionCount);
  for (const view of snapshot.views) {
    const { documents, sums } = yield* tallyOf(view, partitionCount, snapshot, meter);
    for (let partition = 0; partition < partitionCount; partition++) {
      total.documents[partition] += documents[partition];
      total.sums[partition] += sums[partition];
    }
  }
  return { documents: [...total.documents], sums: [...total.sums] };
}

function* tallyOf(
  { segment, deletions }: SegmentView,
  count: number,
  { schema }: Snapshot,
  meter: Meter,
): Steps<Tally> {
  const earlier = tallies.get(segment);
  // A segment's deletions only grow, so of two moments the one with fewer is the earlier.
  const known = earlier?.sums.length === count && earlier.deletions.count <= deletions.count ? earlier : undefined;
  const { documents, sums } = known
    ? { documents: known.documents.slice(), sums: known.sums.slice() }
    : emptyTally(count);
  const add = (json: string | Buffer, doc: number, sign: number) => {
    const partition = partitionOf(segment.ids.at(doc), count, schema.partitioning);
    documents[partition] += sign;
    sums[partition] += sign * scramble(crc32(json));
  };
  if (known) {
    for (const doc of deletions.since(known.deletions)) {
      add(segment.stored.get(doc), doc, -1);
      if (meter.isDue(4)) yield;
    }
  } else {
    for (let chunk = 0; chunk < segment.stored.chunkCount; chunk++) {
      segment.stored.forEachInChunk(chunk, (json, doc) => deletions.has(doc) || add(json, doc, 1));
      if (meter.isDue(8)) yield;
    }
  }
  tallies.set(segment, { documents, sums, deletions });
  return { documents, sums };
}

function emptyTally(count: number): Tally {
  return { documents: new Uint32Array(count), sums: new Uint32Array(count) };
}
