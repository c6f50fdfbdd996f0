import type { Child } from "./child-process.ts";
import type { Contender, Route } from "./engines/engine.ts";
import { CLIENTS } from "./load.ts";
import { progress } from "./progress.ts";
import type { Question, Workload } from "./workloads/workload.ts";

const FEATURE_WARM_UP_SECONDS = 2;
const FEATURE_BATCH = 2 * CLIENTS;
/** A process that an earlier part has warmed gets only this share of the requests. */
const SHARE_WHEN_WARM = 0.1;

const warmed = new WeakSet<Child>();

/** The same label gives the same questions. */
export type DrawQuestions = (workload: Workload, label: string, perKind?: number) => Question[];

/** Every workload and route gets a share, in each of several rounds, so that none is compiled last. */
export async function warmUp(
  contender: Contender,
  workloads: readonly Workload[],
  wanted: number,
  draw: DrawQuestions,
): Promise<void> {
  progress(`Warming up ${contender.name}`);
  await contender.useSynonyms?.(false);
  const requests = wanted * (warmed.has(contender.server) ? SHARE_WHEN_WARM : (contender.warmUpShare ?? 1));
  warmed.add(contender.server);
  const turns = workloads.flatMap((workload) => contender.routes.map((route) => ({ workload, route })));
  const share = Math.ceil(requests / turns.length);
  for (let turn = 0, sent = 0; sent < requests; turn++) {
    const { workload, route } = turns[turn % turns.length];
    const questions = draw(workload, `warm-up ${turn}`).slice(0, share);
    await route.time(questions, CLIENTS);
    sent += questions.length;
  }
}

/** Runs one line for a short time, or for `requests` if that is sooner. Gives the requests/s of its best batch. */
export async function warmUpFeature(
  route: Route,
  workload: Workload,
  requests: number,
  draw: DrawQuestions,
): Promise<number> {
  // The first request may build something that is kept, such as OpenSearch's field data.
  await route.time(draw(workload, "first", 1), 1);
  let bestRate = 0;
  for (let sent = 0, spent = 0; sent < requests && spent < FEATURE_WARM_UP_SECONDS; sent += FEATURE_BATCH) {
    const { seconds } = await route.time(draw(workload, `warm-up ${sent}`, FEATURE_BATCH), CLIENTS);
    spent += seconds;
    bestRate = Math.max(bestRate, FEATURE_BATCH / seconds);
  }
  return bestRate;
}
