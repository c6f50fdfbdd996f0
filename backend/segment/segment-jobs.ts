import { type CollectionDefinition, Schema } from "../../core/schema.ts";
import type { FileSource } from "../storage/directory.ts";
import { buildSegment } from "./build-segment.ts";
import { Deletions } from "./deletions.ts";
import { mergeSegments } from "./merge-segments.ts";
import { withScratch } from "./scratch.ts";
import { Segment } from "./segment.ts";
import { SegmentCache } from "./segment-cache.ts";

/** The making of one segment, as plain data that can cross to another thread. */
export type SegmentJob = { readonly definition: CollectionDefinition } & (
  | { readonly kind: "build"; readonly ids: readonly string[]; readonly jsonLines: Uint8Array }
  | { readonly kind: "merge"; readonly inputs: readonly { source: FileSource; deleted: Int32Array }[] }
);

export interface JobRunner {
  /** Resolves with the new segment's file. */
  run(job: SegmentJob): Promise<Uint8Array>;
  /** Fails the jobs under way. */
  close(): Promise<void>;
}

export function runSegmentJob(job: SegmentJob): Uint8Array<ArrayBuffer> {
  const schema = new Schema(job.definition);
  if (job.kind === "build") return withScratch(() => buildSegment(schema, job.ids, job.jsonLines));
  const noCache = new SegmentCache({ cacheBytes: 1 });
  const inputs = job.inputs.map(({ source, deleted }) => ({
    segment: new Segment({ source, close() {} }, noCache),
    deletions: new Deletions(deleted),
  }));
  return withScratch(() => mergeSegments(schema, inputs));
}

export function inputBytesOf(job: SegmentJob): number {
  return job.kind === "build" ? job.jsonLines.length : job.inputs.reduce((sum, { source }) => sum + source.size, 0);
}

/** Runs every job on the calling thread. */
export const INLINE_JOBS: JobRunner = {
  run: async (job) => runSegmentJob(job),
  close: async () => {},
};
