/** The ten nearest by cosine, from a plain loop over every float32 on every core. Usage: float-scan.js FILE */
import { once } from "node:events";
import { openSync, readSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { parentPort, Worker, workerData } from "node:worker_threads";
import { DIMENSIONS, lengthOf } from "../vectors/embeddings.ts";
import { answerTimed } from "./timed-searches.ts";

const LIMIT = 10;
const ROW_BYTES = DIMENSIONS * Float32Array.BYTES_PER_ELEMENT;

interface Share {
  readonly path: string;
  readonly firstRow: number;
  readonly rows: number;
}

interface Hit {
  readonly id: number;
  readonly score: number;
}

const bestOf = (hits: Hit[]) =>
  hits.sort((left, right) => right.score - left.score || left.id - right.id).slice(0, LIMIT);

function scannerOf({ path, firstRow, rows }: Share): (query: Float32Array) => Hit[] {
  const vectors = new Float32Array(rows * DIMENSIONS);
  readSync(openSync(path, "r"), vectors, { position: firstRow * ROW_BYTES });
  const lengths = Float64Array.from({ length: rows }, (_, row) =>
    lengthOf(vectors.subarray(row * DIMENSIONS, (row + 1) * DIMENSIONS)),
  );
  return (query) => {
    const queryLength = lengthOf(query);
    let best: Hit[] = [];
    for (let row = 0; row < rows; row++) {
      const start = row * DIMENSIONS;
      let dot = 0;
      for (let at = 0; at < DIMENSIONS; at++) dot += query[at] * vectors[start + at];
      const score = dot / (queryLength * lengths[row]);
      if (best.length < LIMIT || score > best[LIMIT - 1].score)
        best = bestOf([...best, { id: firstRow + row + 1, score }]);
    }
    return best;
  };
}

async function coordinate(path: string): Promise<void> {
  const [threads, rows] = [availableParallelism(), statSync(path).size / ROW_BYTES];
  const boundary = (thread: number) => Math.floor((thread * rows) / threads);
  const workers = Array.from({ length: threads }, (_, thread) => {
    const share: Share = { path, firstRow: boundary(thread), rows: boundary(thread + 1) - boundary(thread) };
    return new Worker(import.meta.filename, { workerData: share });
  });
  await answerTimed(`A float32 scan on ${threads} threads`, (line) => {
    const query = Float32Array.from(line.split(" "), Number);
    return async () => {
      for (const worker of workers) worker.postMessage(query);
      return bestOf((await Promise.all(workers.map((worker) => once(worker, "message")))).flat(2));
    };
  });
  await Promise.all(workers.map((worker) => worker.terminate()));
}

if (parentPort) {
  const scan = scannerOf(workerData);
  parentPort.on("message", (query) => parentPort?.postMessage(scan(query)));
} else await coordinate(process.argv[2]);
