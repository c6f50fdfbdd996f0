import { expect, test } from "vitest";
import { Oracle } from "../support/oracle/oracle.ts";
import { documentsOf, History, LANE_SCHEMA, realNow } from "../support/replicas/history.ts";

const SEARCH = { text: "cocoa bean", limit: 200 };

/** The exact answer where each lane has the write of that number. */
function answerAt(...stamps: number[]) {
  const documents = stamps.flatMap((stamp, lane) => documentsOf(lane, stamp));
  return new Oracle(LANE_SCHEMA, documents).search(SEARCH);
}

test("the fault tests' checker refuses a lost write, a stale or torn state, and an inexact score", () => {
  const history = new History([1]);
  for (const lanes of [[0, 1], [0], [1]]) history.begin(lanes, false).acknowledgedAt = realNow();
  const [before, after] = [0, realNow()];
  history.check(SEARCH, answerAt(2, 3), after);
  history.check(SEARCH, answerAt(1, 1), before);

  expect(() => history.check(SEARCH, answerAt(2), after)).toThrow("lane 1 shows write none");
  expect(() => history.check(SEARCH, answerAt(2, 1), after)).toThrow("lane 1 shows write 1");
  expect(() => history.check(SEARCH, answerAt(1, 3), before)).toThrow("at one moment");
  const inexact = answerAt(2, 3);
  inexact.hits[0].score *= 1 + Number.EPSILON;
  expect(() => history.check(SEARCH, inexact, after)).toThrow();
});
