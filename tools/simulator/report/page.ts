/** One HTML file with no script and nothing to fetch. */

import { formatCount } from "../../program/terminal.ts";
import { describeQuery } from "../describe-query.ts";
import { percent } from "../figures.ts";
import { shorten } from "../hit-titles.ts";
import type { Simulation } from "../simulate.ts";
import {
  commonestGroups,
  filterTable,
  groupName,
  modelTables,
  movesTable,
  partitionTable,
  rankingTable,
  summaryOf,
  type Table,
  workTable,
  worstQueries,
} from "../tables.ts";
import { againstPartitions, legend, shareBars } from "./charts.ts";
import { heatMaps } from "./heat-map.ts";
import { html, Markup } from "./markup.ts";
import { STYLE } from "./style.ts";

const OPENING =
  '<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="concord simulate">';
const WORST_SHOWN = 4;

export function isReport(file: Buffer): boolean {
  return file.toString("utf8", 0, OPENING.length) === OPENING;
}

export function htmlReport(simulation: Simulation, subject: string, titleOf: (id: string) => string): string {
  const { layouts, warnings, recommendation } = simulation;
  const [advice, ...reasons] = recommendation;
  return html`${new Markup(OPENING)}
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Partitioning: ${shorten(subject, 80)}</title><style>${new Markup(STYLE)}</style></head>
<body><main>
<header><h1>What each partitioning costs</h1><p>${shorten(subject, 200)}: ${summaryOf(simulation)}</p></header>
<section class="advice"><h2>Recommendation</h2><p><b>${advice}</b></p>${reasons.map((reason) => html`<p>${reason}</p>`)}</section>
${warnings.length > 0 && html`<section class="warnings"><h2>Warnings</h2>${warnings.map((it) => html`<p>${it}</p>`)}</section>`}
<section><h2>Who does the work</h2>
  <p>Each column is a query and each row a partition, with the queries grouped by what they filter on. An even colour is
  work well shared. A strong cell among blank ones is one machine working while the others wait.</p>
  ${heatMaps(simulation)}</section>
<section><h2>Speedup</h2>${legend(layouts)}<div class="charts">${speedupCharts(simulation)}</div>
  ${[workTable(simulation), filterTable(simulation)].map(titledTable)}
  <details><summary>Each partition's documents and work</summary>${layouts.map(partitionTable).map(titledTable)}</details></section>
<section><h2>Ranking drift</h2>
  <p>What an engine would return if each partition ranked with its own statistics, against one index.</p>
  <div class="charts wide">
    ${shareBars("Top 10s that change", layouts, ({ identical }) => 1 - identical.local)}
    ${shareBars("Hits that drop out of the top 10", layouts, ({ overlap }) => 1 - overlap.local)}
  </div>
  ${titledTable(rankingTable(simulation))}${sideBySide(simulation, titleOf)}</section>
<section><h2>Growing</h2>${[movesTable(simulation), ...modelTables(simulation)].map(titledTable)}</section>
</main></body></html>
`.source;
}

function speedupCharts({ layouts, groups }: Simulation): Markup[] {
  const byFilter = (groups.length > 1 ? commonestGroups(groups) : []).map((at) => {
    const group = groups[at];
    const title = `Speedup, ${group.filteredOn.length > 0 ? "filtering on " : ""}${groupName(group)}`;
    return againstPartitions(title, layouts, (layout) => layout.byFilter[at].speedup);
  });
  return [
    ...byFilter,
    againstPartitions("Speedup, all queries", layouts, ({ speedup }) => speedup),
    againstPartitions("Gain over one index, all queries", layouts, ({ gain }) => gain),
  ];
}

function titledTable({ title, note, header, rows }: Table): Markup | false {
  return (
    rows.length > 0 &&
    html`<h3>${title}</h3><div class="scroll" tabindex="0"><table>
    <thead><tr>${header.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
    <tbody>${rows.map(([first, ...cells]) => html`<tr><th scope="row">${first}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
    </table></div>${note !== "" && html`<p class="note">${note}</p>`}`
  );
}

function sideBySide(simulation: Simulation, titleOf: (id: string) => string): Markup | false {
  const list = (heading: string, ids: readonly string[], others: readonly string[], absence: string) => {
    const items = ids.map((id, rank) => {
      const other = others.indexOf(id);
      const mark = other < 0 ? absence : other === rank ? "same" : "moved";
      return html`<li class="${mark}"><span><code>${shorten(id, 24)}</code> ${titleOf(id)}</span><small>${mark !== "same" && mark}</small></li>`;
    });
    return html`<div><h4>${heading}</h4><ol>${items}</ol></div>`;
  };
  const pairs = worstQueries(simulation, WORST_SHOWN).map(
    ({ query, layout, overlap, oneIndex, local }) => html`<figure class="pair">
      <figcaption><b>${shorten(describeQuery(simulation.queries[query]), 200)}</b>
        <span>${layout.by} on ${formatCount(layout.partitions, "partition")}, ${percent(overlap)} overlap</span></figcaption>
      <div class="charts wide">${list("One index, and Concord", oneIndex, local, "lost")}${list("Each partition's own statistics", local, oneIndex, "new")}</div>
    </figure>`,
  );
  return pairs.length > 0 && html`<h3>The worst queries</h3>${pairs}`;
}
