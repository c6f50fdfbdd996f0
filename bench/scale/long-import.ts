import { setTimeout as sleep } from "node:timers/promises";
import { type BulkRow, bulkLoad } from "../../client/index.ts";
import type { ConcordService } from "../../core/service.ts";
import type { Corpus } from "../corpus/corpus.ts";
import { type Concord, SCHEMA } from "../engines/concord.ts";
import { COLLECTION } from "../engines/engine.ts";
import { progress } from "../progress.ts";
import { residentBytes } from "../resource-usage.ts";
import { MIXED } from "../workloads/ranking.ts";
import { searchOf } from "../workloads/workload.ts";

const SEARCH_PAUSE_MS = 500;
const MEMORY_PAUSE_MS = 1000;
const ROWS_PER_CHUNK = 1000;

/** A measurement, and the second of the import at which it ended. */
export type Sample = readonly [second: number, value: number];

export interface Timeline {
  readonly documents: Sample[];
  readonly batchMs: Sample[];
  readonly searchMs: Sample[];
  readonly residentBytes: Sample[];
}

/** Loads the corpus several times over under new ids, while one client searches. A search that fails throws. */
export async function importCopies(concord: Concord, corpus: Corpus, copies: number): Promise<Timeline> {
  const timeline: Timeline = { documents: [[0, 0]], batchMs: [], searchMs: [], residentBytes: [] };
  const questions = MIXED.questions({ corpus, webQueries: [], seed: "scale", perKind: 300 });
  const { client } = concord;
  await client.collection(COLLECTION).create(SCHEMA);
  const start = performance.now();
  const record = (samples: Sample[], value: number) => samples.push([(performance.now() - start) / 1000, value]);
  let isLoading = true;

  async function timed<Result>(samples: Sample[], call: () => Promise<Result>): Promise<Result> {
    const sent = performance.now();
    const result = await call();
    record(samples, performance.now() - sent);
    return result;
  }
  async function repeat(pauseMs: number, step: (turn: number) => unknown): Promise<void> {
    for (let turn = 0; isLoading; turn++, await sleep(pauseMs)) await step(turn);
  }
  const writer: Pick<ConcordService, "writeDocuments"> = {
    writeDocuments: (...call) => timed(timeline.batchMs, () => client.json.writeDocuments(...call)),
  };
  const load = bulkLoad(writer, COLLECTION, rowsOf(corpus, copies), {
    onProgress: ({ written }) => record(timeline.documents, written),
    onRejected(_, message) {
      throw new Error(`a document was rejected: ${message}`);
    },
  });
  await Promise.all([
    load.finally(() => {
      isLoading = false;
    }),
    repeat(MEMORY_PAUSE_MS, () => record(timeline.residentBytes, residentBytes(concord))),
    repeat(SEARCH_PAUSE_MS, (turn) => {
      // A stride, because the kinds are drawn one after another.
      return timed(timeline.searchMs, () => concord.search(searchOf(questions[(turn * 301) % questions.length])));
    }),
  ]);
  return timeline;
}

function* rowsOf(corpus: Corpus, copies: number): Generator<BulkRow[]> {
  for (let copy = 0; copy < copies; copy++) {
    progress(`Importing copy ${copy + 1} of ${copies}`);
    for (let first = 1; first <= corpus.size; first += ROWS_PER_CHUNK) {
      yield Array.from({ length: Math.min(ROWS_PER_CHUNK, corpus.size + 1 - first) }, (_, at) => {
        const line = corpus.line(first + at);
        const id = `${copy * corpus.size + first + at}`;
        // Each line starts with its id.
        return { id, json: Buffer.concat([Buffer.from(`{"id":${id}`), line.subarray(line.indexOf(","), -1)]) };
      });
    }
  }
}
