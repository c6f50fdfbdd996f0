import type { Deadline } from "../../core/deadline.ts";
import { ConcordError } from "../../core/errors.ts";
import { type Log, throttled } from "../../core/log.ts";
import type { SearchTurns } from "./search-turns.ts";

/** Runs a search or a suggestion on behalf of the broker. */
export type SearchRunner = <Answer>(
  collection: string,
  request: object,
  deadline: Deadline,
  run: () => Promise<Answer>,
) => Promise<Answer>;

const LOGGED_CHARACTERS = 2000;

/** Runs each search in its turn, and logs those that take `slowMs` or longer, whether or not they succeed. */
export function searchRunner(turns: SearchTurns, slowMs: number, log: Log): SearchRunner {
  const slowLog = throttled(log, 10, 1000);
  return async (collection, request, deadline, run) => {
    const turn = turns.take(deadline);
    const waitedMs = turn ? await turn.then(() => elapsedMs(deadline)) : 0;
    let code = "OK";
    try {
      return await run();
    } catch (error) {
      code = ConcordError.from(error).code;
      throw error;
    } finally {
      turns.giveBack();
      const tookMs = elapsedMs(deadline);
      if (tookMs >= slowMs) {
        slowLog.warn({ ...shortened(collection, request), code, tookMs, waitedMs }, "slow query");
      }
    }
  };
}

function elapsedMs({ timeoutMs, remainingMs }: Deadline): number {
  return Math.round(timeoutMs - remainingMs);
}

function shortened(collection: string, request: object): object {
  const json = JSON.stringify(request);
  return {
    collection: collection.slice(0, LOGGED_CHARACTERS),
    ...(json.length <= LOGGED_CHARACTERS ? { request } : { requestStart: json.slice(0, LOGGED_CHARACTERS) }),
  };
}
