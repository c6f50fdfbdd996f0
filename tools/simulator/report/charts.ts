import { percent, ratio } from "../figures.ts";
import type { LayoutResult } from "../layout-result.ts";
import { html, type Markup } from "./markup.ts";

const PLOT = { width: 360, height: 240, left: 34, right: 14, top: 12, bottom: 40 };
const COLOURS = 6;
const MIN_TICK_GAP = 18;

/** Layouts keep their colours from chart to chart. */
function seriesOf(layouts: readonly LayoutResult[]) {
  return [...new Set(layouts.map(({ by }) => by))].map((by, at) => ({
    by,
    colour: `series-${at % COLOURS}`,
    results: layouts.filter((layout) => layout.by === by),
  }));
}

export function legend(layouts: readonly LayoutResult[]): Markup {
  const entries = seriesOf(layouts).map(({ by, colour }) => html`<span><i class="${colour}"></i> ${by}</span>`);
  return html`<p class="legend">${entries}<span><i class="ideal"></i> ideal</span></p>`;
}

/** A ratio against N, from one index at (1, 1). Both axes are linear, so the ideal is the diagonal. */
export function againstPartitions(
  title: string,
  layouts: readonly LayoutResult[],
  ratioOf: (layout: LayoutResult) => number,
): Markup {
  const counts = [...new Set([1, ...layouts.map(({ partitions }) => partitions)])];
  const most = Math.max(2, ...counts);
  const highest = Math.max(most, ...layouts.map(ratioOf));
  const floor = PLOT.height - PLOT.bottom;
  const x = (count: number) => PLOT.left + ((count - 1) / (most - 1)) * (PLOT.width - PLOT.left - PLOT.right);
  const y = (value: number) => floor - (value / highest) * (floor - PLOT.top);
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(highest / 5)));
  const grid = Array.from({ length: Math.floor(highest / step) + 1 }, (_, at) => at * step).map(
    (value) => html`<path class="grid" d="M${x(1)} ${y(value)}H${x(most)}"/>
      <text x="${PLOT.left - 8}" y="${y(value) + 4}" text-anchor="end">${value}</text>`,
  );
  const ticks = counts
    .filter((count, at) => at === counts.length - 1 || x(counts[at + 1]) - x(count) >= MIN_TICK_GAP)
    .map((count) => html`<text x="${x(count)}" y="${floor + 16}" text-anchor="middle">${count}</text>`);
  const lines = seriesOf(layouts).map(({ by, colour, results }) => {
    const points = results.map((result) => ({ left: x(result.partitions), top: y(ratioOf(result)), result }));
    return html`<g class="${colour}">
      <path class="line" d="M${x(1)} ${y(1)}${points.map(({ left, top }) => html`L${left} ${top}`)}"/>
      ${points.map(({ left, top, result }) => html`<circle cx="${left}" cy="${top}" r="3.5"><title>${by} on ${result.partitions}: ${ratio(ratioOf(result))}</title></circle>`)}
    </g>`;
  });
  return html`<figure><figcaption><b>${title}</b></figcaption>
    <svg class="chart" viewBox="0 0 ${PLOT.width} ${PLOT.height}" role="img" aria-label="${title}, against the number of partitions">
      ${grid}${ticks}<text x="${x((1 + most) / 2)}" y="${PLOT.height - 6}" text-anchor="middle">Partitions</text>
      <path class="ideal" d="M${x(1)} ${y(1)}L${x(most)} ${y(most)}"/>${lines}
    </svg></figure>`;
}

/** For each layout and N, a bar for a share from 0 to 1. */
export function shareBars(
  title: string,
  layouts: readonly LayoutResult[],
  shareOf: (layout: LayoutResult) => number,
): Markup {
  const bars = seriesOf(layouts).flatMap(({ by, colour, results }) =>
    results.map(
      (result) => html`<span>${by}, ${result.partitions}</span>
        <div><i class="${colour}" style="width:${100 * shareOf(result)}%"></i></div><span>${percent(shareOf(result))}</span>`,
    ),
  );
  return html`<figure><figcaption><b>${title}</b></figcaption><div class="bars">${bars}</div></figure>`;
}
