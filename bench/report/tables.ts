import type { Engine } from "../engines/engine.ts";
import { CLIENTS } from "../load.ts";
import { residentBytes } from "../resource-usage.ts";
import type { IndexFigures } from "../stage.ts";
import { ratio } from "../statistics.ts";
import type { Figure, WorkloadResult } from "../workload-result.ts";
import { format, table } from "./markdown.ts";

export const FIGURES: Record<Figure, { readonly title: string; readonly unit: string; readonly decimals: number }> = {
  requestsPerSecond: { title: `Requests/s, ${CLIENTS} clients`, unit: "Requests/s", decimals: 0 },
  meanMs: { title: "Mean latency in ms, one client", unit: "Mean ms", decimals: 3 },
  p99Ms: { title: "p99 latency in ms, one client", unit: "p99 ms", decimals: 2 },
};
export const FIGURE_NAMES = Object.keys(FIGURES) as Figure[];
export const FIGURE_UNITS = FIGURE_NAMES.map((figure) => FIGURES[figure].unit);

/** One figure: a row for each workload, and a column for the peer and for each of Concord's routes. */
export function figureTable(results: readonly WorkloadResult[], figure: Figure): string {
  const rows = results.map((result) => [result.workload.name, ...figureCells(result, figure)]);
  return table(headerOf(results[0]), rows);
}

/** Every figure of each workload, in the columns of `figureTable`. */
export function workloadTable(results: readonly WorkloadResult[]): string {
  const rows = results.flatMap((result) =>
    FIGURE_NAMES.map((figure) => [`${result.workload.name}: ${FIGURES[figure].unit}`, ...figureCells(result, figure)]),
  );
  return table(headerOf(results[0]), rows);
}

function headerOf({ peer, routes }: WorkloadResult): string[] {
  return ["Workload", ...(peer ? [peer, ...routes.flatMap((route) => [route, "Ratio"])] : routes)];
}

export function figureCells(result: WorkloadResult, figure: Figure): string[] {
  const { peer, routes } = result;
  const cell = (route: string) => format(result.median(route, figure), FIGURES[figure].decimals);
  if (!peer) return routes.map(cell);
  return [cell(peer), ...routes.flatMap((route) => [cell(route), format(result.ratio(figure, route), 2)])];
}

/** The cells under `FIGURE_UNITS`, for a workload that only one route ran. */
export function soleRouteCells(result: WorkloadResult): string[] {
  return FIGURE_NAMES.flatMap((figure) => figureCells(result, figure));
}

export function indexTable([concord, peer]: readonly Engine[], indexes: ReadonlyMap<Engine, IndexFigures>): string {
  const row = (label: string, figure: (engine: Engine) => number | undefined, unit = 1) => {
    const [ours, theirs] = [figure(concord), peer && figure(peer)];
    return [label, format(ratio(theirs, unit), 0), format(ratio(ours, unit), 0), format(ratio(ours, theirs), 2)];
  };
  return table(
    ["", "OpenSearch", "Concord", "Ratio"],
    [
      row("Import, documents/s", (engine) => indexes.get(engine)?.documentsPerSecond),
      row("Segments", (engine) => indexes.get(engine)?.segments),
      row("Disk, MB", (engine) => indexes.get(engine)?.diskBytes, 1e6),
      row("Resident memory, MB", residentBytes, 1e6),
    ],
  );
}
