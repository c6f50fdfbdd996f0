/** Comparisons of which hits come, and in what order. */
import type { Answer } from "../engines/engine.ts";
import type { Meaning, TermSet } from "../reference/meaning.ts";
import type { Reference } from "../reference/reference.ts";
import type { Question } from "../workloads/workload.ts";
import { type Comparison, difference, isClose, PEER_TOLERANCE, shareAgreeing } from "./comparison.ts";

/** The reference may multiply in another order than Concord, which moves a score's last bits. */
const DOUBLE_TOLERANCE = 1e-12;
const LIMIT = 10;

type Hit = Answer["hits"][number];

/** The best hits by score, then id, with whole documents or with none. */
export function ranked(meaning: Meaning, { limit = LIMIT, hasDocuments = false } = {}): Comparison {
  return {
    faultIn({ hits }, reference) {
      const scores = reference.scores(meaning);
      const expected = hits.map(({ id }) => (hasDocuments ? reference.corpus.document(Number(id)) : {}));
      const documents = hits.map(({ document = {} }) => document);
      return faultInOrder(hits, bestIds(scores, limit), scores) ?? difference("documents", documents, expected);
    },
    agreement: sharedRanking,
  };
}

/** OpenSearch does not rank a pattern's matches, so any hit of its that holds a fitting word agrees. */
export function rankedPattern(set: TermSet): Comparison {
  return {
    ...ranked(set),
    agreement: ({ hits }, peer, reference) =>
      shareAgreeing(hits, peer.hits, ({ id }) => reference.termsOf(Number(id)).some(set.fits)),
  };
}

export function bestOfEachSource(meaning: Meaning): Comparison {
  return {
    faultIn({ hits }, reference) {
      const scores = reference.scores(meaning);
      const best = new Map<string, number>();
      for (const { id, source } of reference.matches(meaning)) {
        if (scores[id] > scores[best.get(source) ?? 0]) best.set(source, id);
      }
      const ids = [...best.values()].sort((left, right) => scores[right] - scores[left] || left - right);
      return faultInOrder(hits, ids.slice(0, LIMIT), scores);
    },
    // Ties are broken in another way, so a hit agrees when it is as good as Concord's for the same source.
    agreement({ hits }, peer, reference) {
      const sourceOf = ({ id }: Hit) => reference.valuesOf(Number(id)).source;
      const isShared = (theirs: Hit) => (ours: Hit) =>
        ours.id === theirs.id ||
        (sourceOf(ours) === sourceOf(theirs) && isClose(theirs.score, ours.score, PEER_TOLERANCE));
      return shareAgreeing(hits, peer.hits, (theirs) => hits.some(isShared(theirs)));
    },
  };
}

export function newestFirst(meaning: Meaning): Comparison {
  return {
    faultIn({ hits }, reference) {
      const matches = reference.matches(meaning).sort((left, right) => right.time - left.time || left.id - right.id);
      const expected = matches.slice(0, LIMIT).map(({ id }) => `${id}`);
      return difference(
        "ids",
        hits.map(({ id }) => id),
        expected,
      );
    },
    agreement: ({ hits }, peer) => shareAgreeing(hits, peer.hits, ({ id }) => hits.some((hit) => hit.id === id)),
  };
}

/**
 * It stays below 1 because Lucene rounds the lengths of longer documents. Lucene also breaks ties in another
 * way, so any hit that ties with Concord's last one counts as shared. A hit must bring the same extras.
 */
export function sharedRanking({ hits }: Answer, peer: Answer): number {
  const ids = new Set(hits.map(({ id }) => id));
  const last = hits.at(-1);
  return shareAgreeing(
    hits,
    peer.hits,
    (hit) =>
      last !== undefined &&
      (ids.has(hit.id) || isClose(hit.score, last.score, PEER_TOLERANCE)) &&
      extrasOf(hit) === extrasOf(last),
  );
}

/** For a peer that ranks in its own way: the share of the ten places that it fills with documents that match. */
export function trueMatches({ meaning }: Question, { hits }: Answer, reference: Reference): number {
  if (!meaning) throw new Error("only a search has matches");
  const scores = reference.scores(meaning);
  return shareAgreeing(
    bestIds(scores, LIMIT),
    hits.map(({ id }) => Number(id)),
    (id) => scores[id] > 0,
  );
}

function extrasOf({ document = {}, highlights, explanation }: Hit): string {
  return `${[Object.keys(document).length > 0, highlights !== undefined, explanation !== undefined]}`;
}

function faultInOrder(hits: readonly Hit[], expectedIds: readonly number[], scores: Float64Array): string | undefined {
  if (hits.length !== expectedIds.length) return `${hits.length} hits, not ${expectedIds.length}`;
  if (new Set(hits.map(({ id }) => id)).size < hits.length) return "a hit is repeated";
  for (const [rank, hit] of hits.entries()) {
    const [id, expectedId] = [Number(hit.id), expectedIds[rank]];
    const [score, expectedScore] = [scores[id], scores[expectedId]];
    const previous = hits[rank - 1];
    if (previous && (previous.score - hit.score || id - Number(previous.id)) < 0)
      return `hit ${rank + 1} is out of order`;
    // What ties in one order of adding may differ in another, and the other way round.
    const isSwappedByRounding =
      isClose(score, expectedScore, DOUBLE_TOLERANCE) &&
      (score !== expectedScore ||
        hits.some((other) => other.score !== hit.score && isClose(other.score, hit.score, DOUBLE_TOLERANCE)));
    if (id !== expectedId && !isSwappedByRounding) {
      return `hit ${rank + 1} is ${hit.id} with score ${hit.score}, not ${expectedId} with ${expectedScore}`;
    }
    if (!isClose(hit.score, score, DOUBLE_TOLERANCE)) return `${id} has score ${hit.score}, not ${score}`;
  }
  return undefined;
}

function bestIds(scores: Float64Array, limit: number): number[] {
  const best: number[] = [];
  for (let id = 1; id < scores.length; id++) {
    if (scores[id] <= (best.length < limit ? 0 : scores[best[limit - 1]])) continue;
    best.splice(best.findLastIndex((other) => scores[other] >= scores[id]) + 1, 0, id);
    if (best.length > limit) best.pop();
  }
  return best;
}
