/**
 * What was written when, and so what a search may have seen.
 *
 * Documents come in lanes, whose ids lie on one partition in any layout that is tested. A write replaces or deletes
 * whole lanes and stamps them with its number, and one writer has each lane. Every search matches every document, so
 * its answer tells which state it saw.
 */
import { expect } from "vitest";
import { expectAnswer } from "../expectations.ts";
import { Oracle } from "../oracle/oracle.ts";

export const LANES = 30;
const PER_LANE = 3;
export const LANE_SCHEMA = { fields: { body: { type: "text" }, stamp: { type: "number" } } } as const;
export const WORDS = ["bean", "butter", "export", "ghana", "price", "harvest"];

/** In ms. Unlike a test's own clock, it tells apart any two events. */
export function realNow(): number {
  return process.uptime() * 1000;
}

export interface Attempt {
  readonly stamp: number;
  readonly deletes: boolean;
  readonly startedAt: number;
  /** Infinity while it is under way, and for good if it fails. It may then have been written, or not. */
  acknowledgedAt: number;
}

export function idsOf(lane: number): number[] {
  return Array.from({ length: PER_LANE }, (_, at) => lane + at * LANES);
}

export function documentsOf(lane: number, stamp: number) {
  return idsOf(lane).map((id) => {
    const words = WORDS.map((word, at) => `${word} `.repeat((stamp * (at + 3) + id * (at + 1)) % (at + 3)));
    return { id, stamp, body: `${words.join("")}cocoa` };
  });
}

export class History {
  readonly #attempts: Attempt[][] = Array.from({ length: LANES }, () => [
    { stamp: 0, deletes: true, startedAt: 0, acknowledgedAt: 0 },
  ]);
  #stamps = 0;

  constructor(private readonly layouts: readonly number[]) {}

  begin(lanes: readonly number[], deletes: boolean): Attempt {
    const attempt = { stamp: ++this.#stamps, deletes, startedAt: realNow(), acknowledgedAt: Infinity };
    for (const lane of lanes) this.#attempts[lane].push(attempt);
    return attempt;
  }

  /** Call it as the answer arrives. */
  check(search, answer, startedAt: number): void {
    const stamps = new Map<number, number>(answer.hits.map(({ id, document }) => [id % LANES, document.stamp]));
    const spans = this.#attempts.map((_, lane) => this.#spanOf(lane, stamps.get(lane), startedAt));
    const isAtOneMoment = (partition: number, count: number) => {
      const own = spans.filter((_, lane) => lane % count === partition);
      return Math.max(...own.map(({ from }) => from)) < Math.min(...own.map(({ until }) => until));
    };
    const fits = this.layouts.some((count) => [...Array(count).keys()].every((it) => isAtOneMoment(it, count)));
    expect(fits, "each partition is seen at one moment").toBe(true);
    const documents = [...stamps].flatMap(([lane, stamp]) => documentsOf(lane, stamp));
    expectAnswer(answer, new Oracle(LANE_SCHEMA, documents).search(search), search);
  }

  /** When the lane may have held this stamp, or nothing: from a write's start until a later one was acknowledged. */
  #spanOf(lane: number, stamp: number | undefined, searchedAt: number): { from: number; until: number } {
    const attempts = this.#attempts[lane];
    let span: { from: number; until: number } | undefined;
    let replacedAt = Infinity;
    let at = attempts.length - 1;
    for (; at >= 0 && replacedAt > searchedAt; at--) {
      const attempt = attempts[at];
      const isSeen = stamp === undefined ? attempt.deletes : !attempt.deletes && attempt.stamp === stamp;
      if (isSeen) span = { from: attempt.startedAt, until: span?.until ?? replacedAt };
      replacedAt = Math.min(replacedAt, attempt.acknowledgedAt);
    }
    if (span) return span;
    const early = `${Math.round(searchedAt - replacedAt)} ms before the search began`;
    throw new Error(
      `lane ${lane} shows write ${stamp ?? "none"}, but write ${attempts[at + 1].stamp} was acknowledged ${early}`,
    );
  }
}
