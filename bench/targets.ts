import { format, table } from "./report/markdown.ts";

export interface Verdict {
  readonly subject: string;
  readonly goal: string;
  readonly measured: number;
  readonly met: boolean;
}

export const atLeast = judging("at least", (measured, bound) => measured >= bound);
export const atMost = judging("at most", (measured, bound) => measured <= bound);
export const below = judging("below", (measured, bound) => measured < bound);

/** A target whose figure this run did not measure gets no verdict. */
function judging(relation: string, holds: (measured: number, bound: number) => boolean) {
  return (subject: string, measured: number | undefined, bound: number): Verdict[] =>
    measured === undefined ? [] : [{ subject, goal: `${relation} ${bound}`, measured, met: holds(measured, bound) }];
}

export function verdictTable(verdicts: readonly Verdict[]): string {
  return table(
    ["Figure", "Target", "Measured", "Result"],
    verdicts.map(({ subject, goal, measured, met }) => [subject, goal, format(measured, 2), met ? "met" : "MISSED"]),
  );
}
