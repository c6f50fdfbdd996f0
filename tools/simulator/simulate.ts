import type { SearchRequest } from "../../core/api.ts";
import { sum } from "../evaluation/statistics.ts";
import { formatCount } from "../program/terminal.ts";
import type { Archive } from "./archive.ts";
import { drawWorkload, sampleOfLog } from "./draw-workload.ts";
import { usualFields } from "./field-keys.ts";
import { idWarning, strideOf } from "./id-patterns.ts";
import { type LayoutName, parseLayoutName } from "./layout-names.ts";
import { groupsOf, type LayoutResult, type QueryGroup, resultOf } from "./layout-result.ts";
import { caveatsOf, layoutOf } from "./layouts.ts";
import { LEAST_FOR_GROWTH, measureGrowth, measureOneIndex, type Reference } from "./measure.ts";
import { type Forecast, forecast, type ModelOptions } from "./model/forecast.ts";
import { type Move, movesOf } from "./moves.ts";
import { recommend } from "./recommendation.ts";
import { measureInThreads } from "./threads.ts";
import { totalWorkOf } from "./work.ts";

const DRAWN_QUERIES = 300;
const TOO_FEW = `Fewer than ${formatCount(LEAST_FOR_GROWTH)} documents do not show how work grows, so the model takes the worst case.`;

export interface SimulationOptions {
  /** In ascending order. */
  readonly partitions: readonly number[];
  /** Default: the three that need no field, and the archive's usual fields. */
  readonly by?: readonly LayoutName[];
  /** Without it, queries are drawn from the documents. */
  readonly log?: readonly SearchRequest[];
  /** The fields that drawn queries filter on in turn, or "none". */
  readonly filterOn?: readonly string[];
  readonly samples?: number;
  readonly seed: number;
  readonly model: ModelOptions;
  readonly threads?: number;
  onProgress?(step: string, share: number): void;
  onWarning?(warning: string): void;
}

/** As `--json` prints it. */
export interface Simulation {
  readonly documents: number;
  readonly bytes: number;
  readonly seed: number;
  readonly oneIndexWork: number;
  readonly layouts: readonly LayoutResult[];
  readonly queries: readonly SearchRequest[];
  readonly groups: readonly QueryGroup[];
  readonly moves: readonly Move[];
  /** Nothing under this key was measured. */
  readonly model: Omit<ModelOptions, "partitions" | "rate"> & { growth: number; forecasts: readonly Forecast[] };
  readonly warnings: readonly string[];
  readonly recommendation: readonly string[];
}

export async function simulate(archive: Archive, options: SimulationOptions): Promise<Simulation> {
  const { partitions, seed, model, threads = 1 } = options;
  const { documents } = archive;
  const warnings: string[] = [];
  const warn = (...found: string[]) => {
    warnings.push(...found);
    for (const warning of found) options.onWarning?.(warning);
  };
  const { layouts, requests } = chooseSubjects(archive, options);
  const ids = documents.map(({ id }) => id);
  const badIds = idWarning(ids, partitions);
  warn(...(badIds ? [badIds] : []), ...layouts.flatMap((layout) => caveatsOf(layout, Math.max(...partitions))));

  const arrangements = layouts.flatMap((layout) =>
    partitions.map((count) => ({ layout, partitions: count, placement: layout.place(count) })),
  );
  // Progress is reckoned in indexes built by this thread.
  const turns = Math.ceil(arrangements.length / threads);
  const step =
    (name: string, before: number, length = 1) =>
    (share: number) =>
      options.onProgress?.(name, (before + share * length) / (2 + turns));
  const reference = await measureOneIndex(archive, requests, step("measuring one index", 0));
  warn(...queryWarnings(reference));
  if (documents.length < LEAST_FOR_GROWTH && model.partitions.length > 0) warn(TOO_FEW);
  const growth = await measureGrowth(archive, reference, seed, step("measuring a smaller index", 1));
  const onProgress = step(`measuring ${formatCount(arrangements.length, "cluster")}`, 2, turns);
  const measured = await measureInThreads(archive, arrangements, reference.requests, threads, onProgress);
  const runs = arrangements.map((arrangement, at) => ({ ...arrangement, ...measured[at] }));

  const groups = groupsOf(reference);
  const results = runs.map((run) => resultOf(run, archive, reference, groups));
  const { partitions: _partitions, rate: _rate, ...assumed } = model;
  return {
    documents: documents.length,
    bytes: sum(documents.map(({ json }) => json.length)),
    seed,
    oneIndexWork: totalWorkOf(reference.traces),
    layouts: results,
    queries: reference.requests,
    groups,
    moves: layouts.flatMap((layout) => movesOf(layout, partitions)),
    model: { ...assumed, growth, forecasts: forecast(runs, { growth, idStride: strideOf(ids) }, model, seed) },
    warnings,
    recommendation: recommend(results, badIds !== undefined),
  };
}

/** Everything that the options can get wrong is found here, before any index is built. */
function chooseSubjects(archive: Archive, { by, log, filterOn, samples, seed }: SimulationOptions) {
  const usual = by && (log || filterOn) ? [] : usualFields(archive);
  const usualNames = [
    "mod",
    "hash",
    "digest",
    ...usual.map(({ name, type }) => `${type === "date" ? type : "field"}:${name}`),
  ];
  const layouts = (by ?? usualNames.flatMap((name) => parseLayoutName(name) ?? [])).map((name) =>
    layoutOf(name, archive),
  );
  if (log) return { layouts, requests: sampleOfLog(log, samples ?? log.length, seed) };

  // The fields that layouts go by are those whose filters matter. Without any, a search's usual ones serve.
  const keyed = layouts.flatMap(({ keys }) => keys?.field ?? []);
  const filters = filterOn?.map((name) =>
    name === "none" ? undefined : archive.schema.requireValues(name, "--filter-on"),
  ) ?? [undefined, ...new Set(keyed.length > 0 ? keyed : usual)];
  return { layouts, requests: drawWorkload(archive, filters, samples ?? DRAWN_QUERIES, seed) };
}

function queryWarnings({ refused, tops }: Reference): string[] {
  const warnings: string[] = [];
  if (refused.length > 0) {
    warnings.push(
      `${formatCount(refused.length)} of the queries cannot be run, and are left out. The first is ${refused[0]}.`,
    );
  }
  const empty = tops.filter((top) => top.length === 0).length;
  if (empty > 0) warnings.push(`No document matches ${formatCount(empty)} of the queries, which count as identical.`);
  return warnings;
}
