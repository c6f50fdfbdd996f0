import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { Schema } from "../../core/schema.ts";
import { wholeNumber } from "../../tools/program/flags.ts";
import { type Archive, isSampled } from "../../tools/simulator/archive.ts";
import { drawWorkload } from "../../tools/simulator/draw-workload.ts";
import { layoutOf } from "../../tools/simulator/layouts.ts";
import { measureGrowth, measureInTurn, measureOneIndex } from "../../tools/simulator/measure.ts";
import { type Costs, DEFAULT_COSTS } from "../../tools/simulator/model/costs.ts";
import { project } from "../../tools/simulator/model/projection.ts";
import { QueueingModel } from "../../tools/simulator/model/queueing.ts";
import { openCorpus } from "../corpus/corpus.ts";
import { SCHEMA, withNewCluster } from "../engines/concord.ts";
import { addCorpusOptions, type CorpusOptions } from "../options.ts";
import { progress } from "../progress.ts";
import { format, table } from "../report/markdown.ts";
import { mean } from "../statistics.ts";
import { fitCosts, type Trial } from "./fit.ts";
import { observe } from "./real-cluster.ts";

const SEED = 1;
const QUERIES = 1000;
const ONE_IN = { small: 20, medium: 4, whole: 1 };
const quietly = () => {};

const options = addCorpusOptions(new Command("npm run bench:model --"))
  .description("Fits the simulator's queueing model to real clusters, and measures its error on others.")
  .option("--seconds <n>", "how long each stage lasts", wholeNumber(1), 3)
  .option("--costs <file>", "where to write the fitted costs, for concord simulate --costs")
  .parse()
  .opts<CorpusOptions & { seconds: number; costs?: string }>();
const { cache } = options;
const corpus = await openCorpus(cache, options.documents);
const schema = new Schema(SCHEMA);

function* documentsOf(oneIn: number) {
  for (let id = 1; id <= corpus.size; id++) {
    if (isSampled(`${id}`, oneIn, SEED)) yield { id: `${id}`, json: corpus.line(id).subarray(0, -1) };
  }
}
const archiveOf = (oneIn: number): Archive => ({ schema, documents: [...documentsOf(oneIn)] });

const small = archiveOf(ONE_IN.small);
const drawn = drawWorkload(small, [undefined, schema.find("date"), schema.find("source")], QUERIES, SEED);
// The real cluster sees each query many times, and must treat it as new.
const requests = drawn.map((request) => ({ ...request, cache: false, disable: ["cached-statistics"] }));
const growth = await measureGrowth(small, await measureOneIndex(small, requests, quietly), SEED, quietly);

/** Counts the work on `counted`, projects it to the sample that `oneIn` gives, and runs that sample for real. */
async function trial(oneIn: number, partitions: number, counted = small): Promise<Trial> {
  const documents = oneIn === 1 ? corpus.size : archiveOf(oneIn).documents.length;
  const name = `${format(documents, 0)} on ${partitions}`;
  progress(`Measuring ${name}`);
  const layout = layoutOf({ by: "mod", kind: "mod" }, counted);
  const placement = layout.place(partitions);
  const [{ traces }] = await measureInTurn(counted, [{ partitions, placement }], requests, quietly);
  const demands = project({ layout, placement }, traces, { documents, partitions }, { growth, idStride: 1n });
  const observed = await withNewCluster(join(cache, "model"), partitions, (concord) =>
    observe(concord, documentsOf(oneIn), requests, options.seconds),
  );
  return { name, demands, observed };
}

const fitting = [
  await trial(ONE_IN.small, 1),
  await trial(ONE_IN.small, 4),
  await trial(ONE_IN.medium, 1, archiveOf(ONE_IN.medium)),
];
const checking = [await trial(ONE_IN.small, 3), await trial(ONE_IN.whole, 3), await trial(ONE_IN.whole, 6)];

const serversShare = mean(
  fitting.map(
    ({
      observed: {
        microseconds: { broker, backends, client },
      },
    }) => (broker + backends) / (broker + backends + client),
  ),
);
const deployment = { brokers: 1, replicas: 1, slowdown: 1, cores: availableParallelism() * serversShare };

function errorTable(costs: Costs): string {
  const compare = (real: number, modelled: number | undefined, digits: number) => {
    if (modelled === undefined) return `${format(real, digits)} / overloaded`;
    const error = Math.round((modelled / real - 1) * 100);
    return `${format(real, digits)} / ${format(modelled, digits)} (${error > 0 ? "+" : ""}${error}%)`;
  };
  const rows = checking.map(({ name, demands, observed }) => {
    const model = new QueueingModel(demands, costs);
    const latencies = observed.latencies.flatMap(({ rate, p50Ms, p99Ms }) => {
      const modelled = model.latency(deployment, rate, SEED);
      return [compare(p50Ms, modelled?.p50Ms, 1), compare(p99Ms, modelled?.p99Ms, 1)];
    });
    return [name, compare(observed.saturationRate, model.saturation(deployment).rate, 0), ...latencies];
  });
  return table(
    ["Documents on N", "Saturation, searches/s", "p50 ms, 10% load", "p99", "p50 ms, 50% load", "p99"],
    rows,
  );
}

const fitted = fitCosts(fitting, deployment);
const json = JSON.stringify(fitted, (_, value) => (typeof value === "number" ? Number(value.toPrecision(3)) : value));
console.log(
  `Cells are real / model (error). The client leaves ${format(deployment.cores, 2)} cores; growth is ${format(growth, 2)}.\n`,
);
console.log(`With the costs fitted just now, ${json}:\n\n${errorTable(fitted)}\n`);
console.log(`With the built-in costs:\n\n${errorTable(DEFAULT_COSTS)}`);
if (options.costs) writeFileSync(options.costs, `${json}\n`);
