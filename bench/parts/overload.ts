import { isDeepStrictEqual } from "node:util";
import type { SearchRequest } from "../../client/index.ts";
import { drawQueries } from "../corpus/queries.ts";
import { type Concord, SCHEMA, withNewCluster } from "../engines/concord.ts";
import { COLLECTION, PARTITIONS } from "../engines/engine.ts";
import { CLIENTS } from "../load.ts";
import { type Flood, flood } from "../open-loop.ts";
import { progress } from "../progress.ts";
import { format, table } from "../report/markdown.ts";
import { residentBytes } from "../resource-usage.ts";
import type { Stage } from "../stage.ts";
import { median, quantile } from "../statistics.ts";
import { atLeast, atMost } from "../targets.ts";
import type { Part } from "./part.ts";

const FACTOR = 10;
const SECONDS = { steady: 5, flood: 30 };
const SAMPLE_MS = 500;
const QUERIES = 200;
const BATCH = { count: 20, documents: 4000 };
const MAX_ADDED_GB = 0.5;
const MAX_GROWTH = 1.2;
const MAX_CLEARING_SECONDS = 10;
const MIN_RATE_AFTER = 0.7;

/** It throws if its answer is wrong. */
type Call = (index: number) => Promise<void>;

interface Trial extends Flood {
  readonly name: string;
  readonly rates: { readonly before: number; readonly after: number };
  /** The greatest in each half of the flood. */
  readonly memory: { readonly before: number; readonly early: number; readonly late: number };
}

/** Ten times what the cluster can serve, from callers that never slow down. */
export const overload: Part = {
  name: "overload",
  usesServers: true,
  async run(stage) {
    const concord = await stage.concord();
    const collection = concord.client.collection(COLLECTION);
    const trials = [
      await trial("Searches, gRPC stream", concord, await searching(stage, (request) => collection.search(request))),
      await trial("Searches, HTTP", concord, await searching(stage, (request) => concord.search(request))),
      await withNewCluster(stage.folder("overload"), PARTITIONS, async (empty) =>
        trial("Batches, HTTP", empty, await writing(stage, empty)),
      ),
    ];
    return { sections: { Overload: trialTable(trials) }, verdicts: trials.flatMap(verdictsOf) };
  },
};

/** The searches are costly, so that one process on the same cores can send ten times too many. */
async function searching(stage: Stage, search: (request: SearchRequest) => Promise<object>): Promise<Call> {
  const requests = drawQueries(stage.corpus, `${stage.options.seed} overload`, QUERIES, ["long"]).map(({ text }) => ({
    text,
    count: true,
    facets: [{ field: "source" }, { field: "date", interval: "month" as const }],
    highlight: ["body"],
    cache: false,
  }));
  const answers: object[] = [];
  for (const request of requests) answers.push(await search(request));
  return async (index) => {
    const at = index % requests.length;
    if (!isDeepStrictEqual(await search(requests[at]), answers[at])) throw new Error("an answer changed under load");
  };
}

async function writing({ corpus }: Stage, concord: Concord): Promise<Call> {
  await concord.client.collection(COLLECTION).create(SCHEMA);
  const batches = Array.from({ length: BATCH.count }, (_, batch) => {
    const ids = Array.from({ length: BATCH.documents }, (_, at) => 1 + ((batch * BATCH.documents + at) % corpus.size));
    return Buffer.from(ids.map((id) => corpus.line(id).toString().trimEnd()).join("\n"));
  });
  return async (index) => {
    const { written } = await concord.write(batches[index % batches.length]);
    if (written !== BATCH.documents) throw new Error(`${written} documents of a batch were written`);
  };
}

async function trial(name: string, concord: Concord, call: Call): Promise<Trial> {
  progress(`Overloading: ${name}`);
  await steadyRate(call);
  const before = await steadyRate(call);
  const samples = [residentBytes(concord)];
  const sampler = setInterval(() => samples.push(residentBytes(concord)), SAMPLE_MS);
  const flooded = await flood(call, FACTOR * before, SECONDS.flood).finally(() => clearInterval(sampler));
  if (flooded.failures.length > 0) progress(`A call failed: ${flooded.failures[0].message}`);
  const half = Math.ceil(samples.length / 2);
  const memory = {
    before: samples[0],
    early: Math.max(...samples.slice(0, half)),
    late: Math.max(...samples.slice(half)),
  };
  return { name, ...flooded, memory, rates: { before, after: await steadyRate(call) } };
}

/** What a closed loop is served in a second. */
async function steadyRate(call: Call): Promise<number> {
  const start = performance.now();
  let calls = 0;
  const client = async () => {
    while (performance.now() - start < SECONDS.steady * 1000) await call(calls++);
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return (calls * 1000) / (performance.now() - start);
}

const offeredFactor = ({ sent, sendingSeconds, rates }: Trial) => sent / sendingSeconds / rates.before;

function trialTable(trials: readonly Trial[]): string {
  const row = (label: string, figure: (trial: Trial) => number | undefined, decimals = 0) => [
    label,
    ...trials.map((each) => format(figure(each), decimals)),
  ];
  return table(
    ["", ...trials.map(({ name }) => name)],
    [
      row("Served a second, before", ({ rates }) => rates.before),
      row("Offered, times that", offeredFactor, 1),
      row("Served a second, meanwhile", (it) => it.latenciesMs.length / (it.sendingSeconds + it.clearingSeconds)),
      row("Their median latency, s", ({ latenciesMs }) => median(latenciesMs) / 1000, 1),
      row("Their 99th percentile, s", ({ latenciesMs }) => quantile(latenciesMs, 0.99) / 1000, 1),
      row("Shed", ({ shed }) => shed),
      row("Failed in any other way", ({ failures }) => failures.length),
      row("Resident MB, before", ({ memory }) => memory.before / 1e6),
      row("Resident MB, peak of the first half", ({ memory }) => memory.early / 1e6),
      row("Resident MB, peak of the second half", ({ memory }) => memory.late / 1e6),
      row("From the last call to the last reply, s", ({ clearingSeconds }) => clearingSeconds, 1),
      row("Served a second, right after", ({ rates }) => rates.after),
    ],
  );
}

function verdictsOf(trial: Trial) {
  const { name, memory, rates, failures, clearingSeconds } = trial;
  const subject = (figure: string) => `Overload (${name}): ${figure}`;
  return [
    ...atLeast(subject("load offered, times the rate"), offeredFactor(trial), FACTOR - 0.5),
    ...atMost(subject("failures other than shedding"), failures.length, 0),
    ...atMost(subject("memory added, GB"), (Math.max(memory.early, memory.late) - memory.before) / 1e9, MAX_ADDED_GB),
    ...atMost(subject("memory, second half to first"), memory.late / memory.early, MAX_GROWTH),
    ...atMost(subject("seconds to clear"), clearingSeconds, MAX_CLEARING_SECONDS),
    ...atLeast(subject("rate after to rate before"), rates.after / rates.before, MIN_RATE_AFTER),
  ];
}
