import { sum } from "../../evaluation/statistics.ts";
import { formatCount } from "../../program/terminal.ts";
import { describeQuery } from "../describe-query.ts";
import { evenSample } from "../even-sample.ts";
import { percent, ratio } from "../figures.ts";
import { shorten } from "../hit-titles.ts";
import type { LayoutResult } from "../layout-result.ts";
import type { Simulation } from "../simulate.ts";
import { commonestGroups, groupName } from "../tables.ts";
import { html, type Markup } from "./markup.ts";

const COLUMNS = 90;
const SHADES = 32;
const SWATCHES = 8;

interface ShownGroup {
  readonly name: string;
  readonly queries: readonly number[];
}

/** A map for each layout, with the same queries in the same columns. */
export function heatMaps(simulation: Simulation): Markup {
  const groups = commonestGroups(simulation.groups).map((at) => simulation.groups[at]);
  const shown = groups.map((group) => ({
    name: groupName(group),
    queries: evenSample(group.queries, Math.floor(COLUMNS / groups.length)),
  }));
  const byCount = simulation.layouts.toSorted((left, right) => left.partitions - right.partitions);
  const swatches = Array.from(
    { length: SWATCHES },
    (_, at) => html`<i style="opacity:${opacityOf(((at + 1) * SHADES) / SWATCHES)}"></i>`,
  );
  return html`<p class="legend"><span><i class="idle"></i> idle</span>
    <span class="ramp">little ${swatches} all of the query's work</span></p>
    <div class="maps">${byCount.map((layout) => heatMap(layout, shown, simulation))}</div>`;
}

function heatMap(layout: LayoutResult, groups: readonly ShownGroup[], simulation: Simulation): Markup {
  const { by, partitions, speedup } = layout;
  const panels = groups.map(
    ({ name, queries }) => html`<div>
      <svg viewBox="0 0 ${queries.length} ${partitions}" preserveAspectRatio="none" role="img"
        aria-label="Work by query and partition: ${name}" shape-rendering="crispEdges">
        ${cells(queries.map((query) => layout.byQuery[query]))}
        ${queries.map((query, column) => tooltip(column, describeQuery(simulation.queries[query]), layout.byQuery[query]))}
      </svg><small>${name}</small></div>`,
  );
  return html`<figure><figcaption><b>${by}</b> on ${formatCount(partitions, "partition")}
    <span>speedup ${ratio(speedup)}</span></figcaption><div class="map">${panels}</div></figure>`;
}

/** One path for each shade keeps the page small, however many partitions there are. */
function cells(columns: readonly (readonly number[])[]): Markup[] {
  const paths = new Array<string>(SHADES + 1).fill("");
  for (const [column, works] of columns.entries()) {
    const total = sum(works);
    for (const [row, work] of works.entries()) {
      // The root keeps an even share of many partitions apart from none.
      if (work > 0) paths[Math.round(Math.sqrt(work / total) * SHADES)] += `M${column} ${row}h1v1h-1z`;
    }
  }
  return paths.flatMap((path, shade) => (path === "" ? [] : html`<path d="${path}" opacity="${opacityOf(shade)}"/>`));
}

function opacityOf(shade: number): number {
  return 0.1 + 0.9 * (shade / SHADES) ** 2;
}

function tooltip(column: number, query: string, works: readonly number[]): Markup {
  const busiest = Math.max(...works);
  const verdict =
    busiest === 0
      ? "no work"
      : `partition ${works.indexOf(busiest)} did ${percent(busiest / sum(works))} of ${formatCount(sum(works))}`;
  return html`<rect x="${column}" width="1" height="${works.length}"><title>${shorten(query, 100)}: ${verdict}</title></rect>`;
}
