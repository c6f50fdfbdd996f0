/** Ways to score a query's matches other than by BM25. */
import type { CollectRequest, VectorWork } from "../../core/reads.ts";
import { similarity } from "../../core/vectors.ts";
import type { Matcher } from "../search/matcher.ts";
import type { Meter } from "../search/steps.ts";
import type { Segment } from "../segment/segment.ts";
import type { VectorColumn } from "./vector-column.ts";

/** Matches what another matcher does. Its scores may be negative, and are asked for matches only. */
export abstract class Rescorer implements Matcher {
  readonly cost: number;
  readonly isCostly = true;
  readonly alwaysScores = false;

  constructor(private readonly matches: Matcher) {
    this.cost = matches.cost;
  }

  abstract score(doc: number): number;

  mayMatch(block: number): boolean {
    return this.matches.mayMatch(block);
  }

  restrict(block: number, mask: Int32Array): boolean {
    return this.matches.restrict(block, mask);
  }

  listLeaves(): void {}
}

/** One request's vector, for every segment. */
interface Probe {
  readonly values: Float32Array;
  readonly work: VectorWork;
}

export class SimilarityScorer extends Rescorer {
  constructor(
    matches: Matcher,
    readonly column: VectorColumn,
    readonly probe: Probe,
  ) {
    super(matches);
  }

  score(doc: number): number {
    this.probe.work.rescored++;
    return similarity(this.column.metadata.metric, this.probe.values, this.column.vectorOf(doc));
  }
}

class GivenScorer extends Rescorer {
  constructor(
    matches: Matcher,
    private readonly segment: Segment,
    private readonly scores: ReadonlyMap<string, number>,
  ) {
    super(matches);
  }

  score(doc: number): number {
    return this.scores.get(this.segment.ids.at(doc)) as number;
  }
}

/** Returns nothing for a request that scores by words. */
export function rescoringOf(
  { query, nearest, given }: CollectRequest,
  meter: Meter,
): ((matches: Matcher, segment: Segment) => Rescorer) | undefined {
  if (given && query.kind === "ids") {
    const scores = new Map(query.ids.map((id, at) => [id, given.scores[at]]));
    return (matches, segment) => new GivenScorer(matches, segment, scores);
  }
  if (!nearest) return undefined;
  const probe = { values: Float32Array.from(nearest.values), work: { scanned: 0, scannedBytes: 0, rescored: 0 } };
  meter.work.vectors = probe.work;
  return (matches, segment) => new SimilarityScorer(matches, segment.field(nearest.field).vectors, probe);
}
