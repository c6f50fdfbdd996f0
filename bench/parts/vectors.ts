import type { SearchRequest } from "../../client/index.ts";
import { using } from "../child-process.ts";
import { isClose, shareAgreeing } from "../comparisons/comparison.ts";
import type { Concord } from "../engines/concord.ts";
import { type Answer, COLLECTION, type Contender } from "../engines/engine.ts";
import type { SearchProgram } from "../engines/search-program.ts";
import { type Timing, timeCalls } from "../load.ts";
import type { Options } from "../options.ts";
import { progress } from "../progress.ts";
import { format, list, paragraphs, table } from "../report/markdown.ts";
import { diskBytes, residentBytes, untilQuiet } from "../resource-usage.ts";
import { mean, median, sum } from "../statistics.ts";
import { atLeast, atMost } from "../targets.ts";
import { DIMENSIONS, embeddings } from "../vectors/embeddings.ts";
import { FIELD, VectorIndexes } from "../vectors/vector-indexes.ts";
import type { Part, PartReport } from "./part.ts";

const MIN_SPEED_RATIO = 4;
const MAX_SCANNED_SHARE = 0.3;
/** Lucene adds up in float32, which can swap the tenth neighbour for the eleventh. */
const MIN_EXACT_RECALL = 0.99;
const QUERIES_PER_PASS = 20;
const WARM_UP = { scan: 3, exact: 20, graph: 2000 };
const HNSW_CANDIDATES = [10, 100, 1000];
/** The scan divides in another order, which moves a score's last bits. */
const SCORE_TOLERANCE = 1e-12;

/** One way to find the ten nearest. */
interface Method {
  readonly name: string;
  readonly warmUp: number;
  time(queries: readonly Float32Array[]): Promise<Timing>;
}

interface Measured {
  readonly name: string;
  readonly meanMs: number;
  readonly answers: readonly Answer[];
}

export const vectors: Part = {
  name: "vectors",
  run({ options }) {
    const indexes = new VectorIndexes(options.cache, options.vectors);
    const programs = [() => indexes.openScan(), ...(options.peer ? [() => indexes.openLucene()] : [])];
    return using(programs, (peers) =>
      using([() => indexes.openConcord()], ([concord]) => compare(concord, peers, options)),
    );
  },
};

async function compare(concord: Concord, peers: readonly SearchProgram[], options: Options): Promise<PartReport> {
  await concord.ready();
  const contenders = [concord, ...peers];
  const measured = await timeMethods(methodsOf(concord, peers), contenders, options);
  const [ours, scan, luceneExact] = measured;
  checkAgainstScan(ours, scan);
  const recallOf = ({ answers }: Measured) => mean(answers.map((answer, query) => recall(answer, scan.answers[query])));
  const rows = measured.map((method) => [
    method.name,
    format(method.meanMs, 2),
    format(ours.meanMs / method.meanMs, 2),
    format(recallOf(method), 3),
  ]);
  const scannedShare = (await scannedBytes(concord)) / (options.vectors * DIMENSIONS * Float32Array.BYTES_PER_ELEMENT);
  const [disk, memory] = [diskBytes(concord), residentBytes(concord)].map((bytes) => format(bytes / 1e6, 0));
  const notes = list([
    (await Promise.all(contenders.map((contender) => contender.describe()))).join("; "),
    `All ${ours.answers.length} of Concord's timed answers equal the scan's`,
    `Concord scans ${format(100 * scannedShare, 1)}% of the float32 size, and takes ${disk} MB of disk and ${memory} MB of memory`,
  ]);
  const title = `The ten nearest of ${format(options.vectors, 0)} vectors of ${DIMENSIONS} dimensions`;
  return {
    sections: { [title]: paragraphs(notes, table(["Method", "Mean ms", "Ratio", "Recall"], rows)) },
    verdicts: [
      ...atLeast("Times as fast as a float32 scan", scan.meanMs / ours.meanMs, MIN_SPEED_RATIO),
      ...atMost("Scanned copy's share of the float32 size", scannedShare, MAX_SCANNED_SHARE),
      ...atLeast("Recall of Lucene's exact search", luceneExact && recallOf(luceneExact), MIN_EXACT_RECALL),
    ],
  };
}

function methodsOf(concord: Concord, [scan, lucene]: readonly SearchProgram[]): Method[] {
  const collection = concord.client.collection(COLLECTION);
  const callOf = (query: Float32Array) => () => collection.search(requestOf(query)).then((answer) => () => answer);
  const throughLucene = (name: string, warmUp: number, candidates: number): Method[] =>
    lucene
      ? [{ name, warmUp, time: (queries) => lucene.time(queries.map((query) => `${candidates} ${query.join(" ")}`)) }]
      : [];
  return [
    { name: "Concord gRPC", warmUp: WARM_UP.exact, time: (queries) => timeCalls(queries.map(callOf), 1) },
    {
      name: "Float32 scan",
      warmUp: WARM_UP.scan,
      time: (queries) => scan.time(queries.map((query) => query.join(" "))),
    },
    ...throughLucene("Lucene, exact", WARM_UP.exact, 0),
    ...HNSW_CANDIDATES.flatMap((count) => throughLucene(`Lucene HNSW, ${count} candidates`, WARM_UP.graph, count)),
  ];
}

async function timeMethods(
  methods: readonly Method[],
  running: readonly Contender[],
  options: Options,
): Promise<Measured[]> {
  const supply = embeddings(`queries ${options.seed}`);
  const draw = (length: number) => Array.from({ length }, () => supply.next().value);
  for (const method of methods) await method.time(draw(method.warmUp));
  const timings = methods.map((): Timing[] => []);
  for (let pass = 1; pass <= options.passes; pass++) {
    progress(`Timing vectors: pass ${pass} of ${options.passes}`);
    const queries = draw(QUERIES_PER_PASS);
    for (const [place, method] of methods.entries()) {
      await untilQuiet(running);
      timings[place].push(await method.time(queries));
    }
  }
  return methods.map(({ name }, place) => ({
    name,
    meanMs: median(timings[place].map(({ latenciesMs }) => mean(latenciesMs))),
    answers: timings[place].flatMap(({ answers }) => answers),
  }));
}

function requestOf(query: Float32Array): SearchRequest {
  return { vector: { field: FIELD, values: Array.from(query) }, select: [], cache: false };
}

function checkAgainstScan(concord: Measured, scan: Measured): void {
  for (const [query, { hits }] of concord.answers.entries()) {
    const expected = scan.answers[query].hits;
    const isRight = ({ id, score }: Answer["hits"][number], rank: number) =>
      id === expected[rank].id && isClose(score, expected[rank].score, SCORE_TOLERANCE);
    if (hits.length === expected.length && hits.every(isRight)) continue;
    throw new Error(`Concord's nearest are ${JSON.stringify(hits)}, not ${JSON.stringify(expected)}`);
  }
}

function recall({ hits }: Answer, truth: Answer): number {
  return shareAgreeing(truth.hits, hits, (hit) => truth.hits.some(({ id }) => id === hit.id));
}

async function scannedBytes(concord: Concord): Promise<number> {
  const { explain } = await concord.search({ ...requestOf(embeddings("explained").next().value), explain: true });
  const bytes = sum(explain?.partitions.map((partition) => partition.vectors?.scannedBytes ?? 0) ?? []);
  if (bytes === 0) throw new Error("Concord did not explain its scan");
  return bytes;
}
