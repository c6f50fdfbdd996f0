/** The parts that search an index whose documents change. */
import { hashId } from "../../core/ids.ts";
import { type Contender, type Engine, overHttp } from "../engines/engine.ts";
import { CLIENTS } from "../load.ts";
import { progress } from "../progress.ts";
import { Reference } from "../reference/reference.ts";
import { format, list, paragraphs } from "../report/markdown.ts";
import { workloadTable } from "../report/tables.ts";
import { SearchTrial } from "../search-trial.ts";
import { type Stage, settleWith } from "../stage.ts";
import { median } from "../statistics.ts";
import { duringUpdates, UPDATES_PER_SECOND } from "../steady-updates.ts";
import { atLeast, type Verdict } from "../targets.ts";
import type { WorkloadResult } from "../workload-result.ts";
import { MIXED, webIfGiven } from "../workloads/ranking.ts";
import type { Part } from "./part.ts";

const MIN_THROUGHPUT_RATIO = 2;
/** Short of the whole rate by the wait for the last acknowledgement. */
const MIN_UPDATES_PER_SECOND = 0.9 * UPDATES_PER_SECOND;
/** So that a turn lasts through several refreshes and flushes. */
const LONGER_TURNS = 2;
const DELETE_ONE_IN = 5;
const DELETES_PER_REQUEST = 10_000;

export const updates: Part = {
  name: "updates",
  usesServers: true,
  async run(stage) {
    const engines = await changeableEngines(stage);
    await new SearchTrial(
      "before updates",
      stage,
      engines.map((engine) => overHttp(engine)),
    ).warmUp([MIXED]);
    const rates = engines.map((): number[] => []);
    const contenders = engines.map((engine, place) => whileUpdated(engine, stage, rates[place]));
    const trial = new SearchTrial(this.name, stage, contenders);
    const perKind = LONGER_TURNS * stage.options.perKind;
    for (const { routes } of contenders) await routes[0].time(trial.draw(MIXED, "warm-up", perKind), CLIENTS);
    const results = await trial.time([{ workload: MIXED, perKind }]);
    const kept = engines.map(({ name }, place) => `${name} took ${format(median(rates[place]), 0)} updates a second`);
    const title = `Searches during ${format(UPDATES_PER_SECOND, 0)} updates a second`;
    return {
      sections: { [title]: paragraphs(`${await trial.describe()}\n${list(kept)}`, workloadTable(results)) },
      verdicts: [
        ...judge("during updates", results),
        ...atLeast("Concord's updates a second", median(rates[0]), MIN_UPDATES_PER_SECOND),
        ...trial.judgeAgreement(),
      ],
    };
  },
};

export const deletes: Part = {
  name: "deletes",
  usesServers: true,
  async run(stage) {
    const { corpus, options } = stage;
    const engines = await changeableEngines(stage);
    const isDeleted = (id: number) => hashId(`deleted ${id}`) % DELETE_ONE_IN === 0;
    const ids = Array.from({ length: corpus.size }, (_, index) => index + 1).filter(isDeleted);
    const states: string[] = [];
    for (const engine of engines) {
      progress(`Deleting ${ids.length} documents from ${engine.name}`);
      for (let first = 0; first < ids.length; first += DELETES_PER_REQUEST) {
        await engine.delete(ids.slice(first, first + DELETES_PER_REQUEST));
      }
      states.push(`${engine.name} came to rest with ${await settleWith(engine, corpus.size - ids.length)} segments`);
    }
    const setting = { corpus, options, reference: new Reference(corpus, { isDeleted }) };
    // OpenSearch's statistics go on counting deleted documents.
    const contenders = engines.map((engine, place) => overHttp(engine, { ranksOtherwise: place > 0 }));
    const trial = new SearchTrial(this.name, setting, contenders);
    const results = await trial.run([MIXED, ...webIfGiven(options)]);
    const title = `Searches with ${format((100 * ids.length) / corpus.size, 0)}% of the documents deleted`;
    return {
      sections: { [title]: paragraphs(`${await trial.describe()}\n${list(states)}`, workloadTable(results)) },
      verdicts: [...judge("after deletes", results), ...trial.judgeAgreement()],
    };
  },
};

async function changeableEngines(stage: Stage): Promise<Engine[]> {
  const engines = await stage.engines();
  stage.spoil();
  for (const engine of engines) await engine.endBulkLoad?.();
  return engines;
}

/** The engine is updated only during its own turns, and finishes its merges before the other's. */
function whileUpdated(engine: Engine, { corpus }: Stage, rates: number[]): Contender {
  const [http] = engine.routes;
  const time: typeof http.time = async (questions, clients) => {
    const { result, updatesPerSecond } = await duringUpdates(engine, corpus, () => http.time(questions, clients));
    rates.push(updatesPerSecond);
    await settleWith(engine, corpus.size);
    return result;
  };
  return overHttp(engine, { routes: [{ name: http.name, time }] });
}

function judge(when: string, results: readonly WorkloadResult[]): Verdict[] {
  return results.flatMap((result) =>
    atLeast(
      `Requests/s ratio ${when}, ${result.workload.name}`,
      result.ratio("requestsPerSecond"),
      MIN_THROUGHPUT_RATIO,
    ),
  );
}
