import { formatCount, printable, table } from "../program/terminal.ts";
import { describeQuery } from "./describe-query.ts";
import { shorten } from "./hit-titles.ts";
import type { Simulation } from "./simulate.ts";
import {
  filterTable,
  modelTables,
  movesTable,
  rankingTable,
  summaryOf,
  type Table,
  workTable,
  worstQueries,
} from "./tables.ts";

const WIDTH = 100;
const WORST_SHOWN = 2;

export function textReport(simulation: Simulation, titleOf: (id: string) => string): string[] {
  const hit = (id: string | undefined) => (id === undefined ? "" : shorten(`${id} ${titleOf(id)}`, 44));
  const worst = worstQueries(simulation, WORST_SHOWN).map(({ query, layout, oneIndex, local }) => ({
    title: `Worst drift: ${shorten(describeQuery(simulation.queries[query]), 80)}`,
    note: "",
    header: ["", "One index", `Local, ${layout.by} on ${formatCount(layout.partitions, "partition")}`],
    rows: oneIndex.map((id, rank) => [String(rank + 1), hit(id), hit(local[rank])]),
  }));
  const tables = [
    workTable(simulation),
    filterTable(simulation),
    rankingTable(simulation),
    ...worst,
    movesTable(simulation),
    ...modelTables(simulation),
  ];
  return [
    summaryOf(simulation),
    ...tables.filter(({ rows }) => rows.length > 0).flatMap(linesOf),
    "",
    "Recommendation",
    ...simulation.recommendation.flatMap(wrapped),
  ];
}

function linesOf({ title, note, header, rows }: Table): string[] {
  const cells = [header, ...rows].map((row) => row.map(printable));
  return ["", title, ...table(cells).map((line) => `  ${line}`), ...wrapped(note)];
}

function wrapped(text: string): string[] {
  return (text.match(new RegExp(`\\S.{0,${WIDTH - 3}}(?=\\s|$)|\\S+`, "gs")) ?? []).map((line) => `  ${line}`);
}
