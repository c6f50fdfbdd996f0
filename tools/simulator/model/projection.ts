/** From the work that was counted on a few small partitions to what many large ones would be asked. */
import { sum } from "../../evaluation/statistics.ts";
import { scatter } from "../even-sample.ts";
import type { Key } from "../field-keys.ts";
import { greatestCommonDivisor } from "../id-patterns.ts";
import { packValues } from "../layouts.ts";
import type { Run } from "../measure.ts";
import type { Trace } from "../probed-cluster.ts";
import { cachedWorkOf } from "../work.ts";

export interface ClusterSize {
  readonly documents: number;
  readonly partitions: number;
}

/** What one search asks of each partition, whose cache is taken to hold the lists. */
export interface Demand {
  readonly work: Float64Array;
  readonly calls: Float64Array;
}

/** How an archive's work and ids behave, whatever the layout. */
export interface Scaling {
  /** A partition's work grows as its documents to this power. */
  readonly growth: number;
  readonly idStride: bigint;
}

type Placed = Pick<Run, "layout" | "placement">;

/** A modelled partition holds a piece of a measured one, grown to scale. */
interface Piece {
  readonly parent: number;
  readonly share: number;
}

/** `size` has at least as many partitions as `run`. */
export function project(
  run: Placed,
  traces: readonly Trace[],
  size: ClusterSize,
  { growth, idStride }: Scaling,
): Demand[] {
  const { layout, placement } = run;
  const usable =
    size.partitions / (layout.kind === "mod" ? Number(greatestCommonDivisor(idStride, BigInt(size.partitions))) : 1);
  const pieces = piecesOf(run, usable);
  // Strided ids can fill fewer partitions than were measured. Pieces then share one, and grow as one index.
  const sharing = Math.max(1, pieces.length / usable);
  const scales = pieces.map(({ share }) => ((sharing * share * size.documents) / placement.length) ** growth / sharing);

  return traces.map((trace, query) => {
    // Partitions that hold nothing are still asked for their statistics.
    const demand = { work: new Float64Array(size.partitions), calls: new Float64Array(size.partitions).fill(1) };
    const isPinned = layout.kind === "field" && trace.filtered.has(layout.field as string);
    const holders = isPinned ? holdersOfOneValue(pieces, query) : undefined;
    for (const [at, { parent }] of pieces.entries()) {
      const measured = trace.partitions[parent];
      demand.calls[at % usable] = Math.max(demand.calls[at % usable], measured.calls);
      if (holders?.has(at) ?? true) demand.work[at % usable] += cachedWorkOf(measured) * scales[at];
    }
    addFetches(demand, trace.fetches);
    return demand;
  });
}

/** Measured partitions get pieces in proportion to their documents, and never fewer than one. */
function piecesOf({ layout, placement }: Placed, count: number): Piece[] {
  const parents = new Map<number, Map<Key, number>>();
  for (const [at, parent] of placement.entries()) {
    const key = layout.kind === "field" ? layout.keys?.keys[at] : undefined;
    const counts = parents.getOrInsertComputed(parent, () => new Map());
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  const splits = Array.from(parents, ([parent, counts]) => ({
    parent,
    counts,
    documents: sum([...counts.values()]),
    pieces: 1,
  }));
  for (let given = splits.length; given < count; given++) {
    // A value is never split, so a partition has no more pieces than values.
    const open = splits.filter(({ counts, pieces }) => layout.kind !== "field" || pieces < counts.size);
    if (open.length === 0) break;
    open.reduce((most, it) => (it.documents / it.pieces > most.documents / most.pieces ? it : most)).pieces++;
  }
  return splits.flatMap(({ parent, counts, documents, pieces }) => {
    const shares = new Array<number>(pieces).fill(layout.kind === "field" ? 0 : 1 / pieces);
    if (layout.kind === "field") {
      for (const [key, piece] of packValues(counts, pieces)) shares[piece] += (counts.get(key) as number) / documents;
    }
    return shares.map((share) => ({ parent, share }));
  });
}

/** A value lies in one piece of its partition. Successive queries fall on the pieces in proportion to their size. */
function holdersOfOneValue(pieces: readonly Piece[], query: number): Set<number> {
  const point = scatter(query);
  const holders = new Set<number>();
  let before = 0;
  for (const [at, { parent, share }] of pieces.entries()) {
    if (parent !== pieces[at - 1]?.parent) before = 0;
    if (before <= point && point < before + share) holders.add(at);
    before += share;
  }
  return holders;
}

/** Each partition that worked is called once more, with the chance that one of the hits is there. */
function addFetches({ work, calls }: Demand, fetches: number): void {
  const working = [...work.keys()].filter((partition) => work[partition] > 0);
  for (const partition of working) calls[partition] += 1 - (1 - 1 / working.length) ** fetches;
}
