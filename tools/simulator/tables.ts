/** The tables that the terminal and the report both show. */
import { formatBytes } from "../../core/limits.ts";
import { formatCount } from "../program/terminal.ts";
import { percent, ratio, roughly } from "./figures.ts";
import type { LayoutResult, QueryGroup, WorstQuery } from "./layout-result.ts";
import type { Outlook } from "./model/forecast.ts";
import { worstFirst } from "./ranking-drift.ts";
import type { Simulation } from "./simulate.ts";

/** A log may filter in many ways. */
const GROUPS_SHOWN = 6;

export interface Table {
  readonly title: string;
  readonly note: string;
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export function summaryOf({ documents, bytes, queries, seed }: Simulation): string {
  const searches = `${formatCount(queries.length)} ${queries.length === 1 ? "query" : "queries"}`;
  return `${formatCount(documents, "document")} (${formatBytes(bytes)}), ${searches}, seed ${seed}`;
}

export function groupName({ filteredOn }: Pick<QueryGroup, "filteredOn">): string {
  return filteredOn.join(" + ") || "no filter";
}

/** The places of the groups that have most queries, in their order. */
export function commonestGroups(groups: readonly QueryGroup[]): number[] {
  const bySize = [...groups.keys()].sort((left, right) => groups[right].queries.length - groups[left].queries.length);
  return bySize.slice(0, GROUPS_SHOWN).sort((left, right) => left - right);
}

/** Of all layouts' worst queries, those that drifted most, each once. */
export function worstQueries({ layouts }: Simulation, count: number): (WorstQuery & { layout: LayoutResult })[] {
  return layouts
    .flatMap((layout) => layout.worst.map((worst) => ({ ...worst, layout })))
    .sort(worstFirst)
    .filter(({ query }, at, all) => all.findIndex((other) => other.query === query) === at)
    .slice(0, count);
}

function layoutRows({ layouts }: Simulation, cells: (layout: LayoutResult) => string[]): string[][] {
  return layouts.map((layout) => [layout.by, String(layout.partitions), ...cells(layout)]);
}

export function workTable(simulation: Simulation): Table {
  return {
    title: "Work",
    note:
      "Counted in postings and blocks read. Speedup is all work over each query's busiest partition's, and gain is one " +
      "index's work over the same. Total is against one index. Brackets leave out decoding, as when the lists " +
      "are cached. A skew is the largest partition over the mean.",
    header: ["Layout", "N", "Speedup", "Gain", "Total", "Idle", "Skew: documents", "bytes", "work"],
    rows: layoutRows(simulation, ({ cached, idle, imbalance, ...uncached }) => [
      ...(["speedup", "gain", "totalWork"] as const).map((key) => `${ratio(uncached[key])} (${ratio(cached[key])})`),
      percent(idle),
      ...[imbalance.documents, imbalance.bytes, imbalance.work].map(ratio),
    ]),
  };
}

export function filterTable(simulation: Simulation): Table {
  const { groups } = simulation;
  const shown = commonestGroups(groups);
  return {
    title: "Speedup by what the query filters on",
    note: "In brackets are the number of queries, and the share of the partitions that stay idle.",
    header: [
      "Layout",
      "N",
      ...shown.map((at) => `${groupName(groups[at])} (${formatCount(groups[at].queries.length)})`),
    ],
    rows: layoutRows(simulation, ({ byFilter }) =>
      shown.map((at) => `${ratio(byFilter[at].speedup)} (${percent(byFilter[at].idle)})`),
    ),
  };
}

export function partitionTable({ by, partitions, byPartition }: LayoutResult): Table {
  return {
    title: `${by} on ${formatCount(partitions, "partition")}`,
    note: "",
    header: ["Partition", "Documents", "Bytes", "Postings opened", "Examined", "Blocks", "Work"],
    rows: byPartition.map(({ documents, bytes, postingsOpened, postings, blocks, work }, at) =>
      [at, documents, bytes, postingsOpened, postings, blocks, work].map((count) => formatCount(count)),
    ),
  };
}

export function rankingTable(simulation: Simulation): Table {
  return {
    title: "Top 10 against one index",
    note: "Concord ranks with global statistics. Local is what each partition's own would give. Tau is Kendall's rank correlation.",
    header: ["Layout", "N", "Global: identical", "overlap", "tau", "Local: identical", "overlap", "tau"],
    rows: layoutRows(simulation, ({ identical, overlap, correlation }) =>
      (["global", "local"] as const).flatMap((it) => [
        percent(identical[it]),
        percent(overlap[it]),
        ratio(correlation[it]),
      ]),
    ),
  };
}

export function movesTable({ moves }: Simulation): Table {
  const layouts = [...new Set(moves.map(({ by }) => by))];
  const of = (layout: string) => moves.filter(({ by }) => by === layout);
  return {
    title: "Documents that move when N changes",
    note: "",
    header: ["Layout", ...of(layouts[0]).map(({ from, to }) => `${from} to ${to}`)],
    rows: layouts.map((by) => [
      by,
      ...of(by).map(({ documents, share }) => `${formatCount(documents)} (${percent(share)})`),
    ]),
  };
}

export function modelTables({ model }: Simulation): Table[] {
  const { documents, brokers, replicas, slowdown, cores, growth, forecasts } = model;
  const scenarios = ["Healthy", "Slow node", formatCount(replicas, "replica"), "Both"];
  const latency = ({ p50Ms, p99Ms }: Outlook) =>
    p50Ms === null || p99Ms === null ? "overloaded" : `${roughly(p50Ms)} / ${roughly(p99Ms)}`;
  const saturation = ({ saturationRate, bottleneck }: Outlook) =>
    roughly(saturationRate) + (bottleneck === "partition" ? "" : "*");
  const rows = (cell: (outlook: Outlook) => string, lead: (rate: number) => string[]) =>
    forecasts.map(({ by, partitions, rate, healthy, slowNode, replicas, replicasAndSlowNode }) => [
      by,
      formatCount(partitions),
      ...lead(rate),
      ...[healthy, slowNode, replicas, replicasAndSlowNode].map(cell),
    ]);
  const shared = cores === undefined ? "" : `, or by the ${formatCount(cores, "shared core")}`;
  return [
    {
      title: `Model, not a measurement: latency with ${formatCount(documents, "document")}`,
      note:
        `Milliseconds, p50 / p99, at the rate shown in searches a second. The slow node takes ${slowdown} times as long. ` +
        `A partition's work is taken to grow as its documents to the power ${ratio(growth)}.`,
      header: ["Layout", "N", "Rate", ...scenarios],
      rows: rows(latency, (rate) => [roughly(rate)]),
    },
    {
      title: "Model, not a measurement: saturation",
      note: `Searches a second. A star marks a rate that is limited by the ${brokers === 1 ? "broker" : `${brokers} brokers`}${shared}, and not by a partition.`,
      header: ["Layout", "N", ...scenarios],
      rows: rows(saturation, () => []),
    },
  ];
}
