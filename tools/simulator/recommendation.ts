/** The figures, as advice in plain words. */
import { sum } from "../evaluation/statistics.ts";
import { formatCount } from "../program/terminal.ts";
import { percent } from "./figures.ts";
import { parseLayoutName } from "./layout-names.ts";
import type { LayoutResult } from "./layout-result.ts";

/** Differences smaller than this factor are not worth a change of plan. */
const MATTERS = 1.15;
const NOTABLY_IDLE = 0.1;

const times = (value: number) => value.toFixed(1);

export function recommend(results: readonly LayoutResult[], doIdsDefeatMod: boolean): string[] {
  const most = Math.max(...results.map(({ partitions }) => partitions));
  if (most === 1) return ["One partition is one index. Give --partitions a larger number to compare layouts."];
  if (results.every(({ byPartition }) => byPartition.every(({ work }) => work === 0))) {
    return [
      "These queries read nothing, so they cannot tell layouts apart. Give some that match, or leave out --queries.",
    ];
  }
  const largest = results.filter(({ partitions }) => partitions === most);
  const [mod, hash] = ["mod", "hash"].map((name) => largest.find(({ by }) => by === name));
  const isHashBetter = doIdsDefeatMod || (mod && hash && hash.speedup > mod.speedup * MATTERS);
  const chosen = isHashBetter ? hash : (mod ?? hash);
  return [
    chosen ? choice(chosen, doIdsDefeatMod) : unmeasuredChoice(doIdsDefeatMod ? "hash" : "mod"),
    ...(chosen ? howMany(results.filter(({ by }) => by === chosen.by)) : []),
    ...largest.flatMap((result) => verdictOnKey(result, chosen)),
    ranking(results),
  ];
}

function choice({ by, partitions, speedup, gain, cached }: LayoutResult, doIdsDefeatMod: boolean): string {
  const setting = by === "mod" ? "mod, the default" : `hash ("partitioning": "hash")`;
  const reason = doIdsDefeatMod ? ", because these ids defeat mod" : "";
  return (
    `Use ${setting}${reason}. On ${partitions} partitions its speedup is ${times(speedup)}, ` +
    `and a search's busiest partition does ${percent(1 / gain)} of the work of one index ` +
    `(${times(cached.speedup)} and ${percent(1 / cached.gain)} once the lists are cached).`
  );
}

function unmeasuredChoice(by: string): string {
  return `Concord partitions by mod or hash, and these ids suit ${by}. Add it to --by to compare it with the others.`;
}

/** `series` is one layout at ascending numbers of partitions. */
function howMany(series: readonly LayoutResult[]): string[] {
  const best = Math.max(...series.map(({ gain }) => gain));
  const last = series[series.length - 1];
  // It is named, because it may be a sample's.
  const size = `With ${formatCount(sum(last.byPartition.map(({ documents }) => documents)), "document")}`;
  if (best < MATTERS) return [`${size}, partitions save a search little. Add them for room or for import speed.`];
  const enough = series.find(({ gain }) => gain * MATTERS >= best) as LayoutResult;
  if (enough !== last) {
    return [
      `${size}, ${formatCount(enough.partitions, "partition")} would do: more of them hardly lighten the busiest one.`,
    ];
  }
  const { totalWork } = last.cached;
  if (totalWork < MATTERS) return [];
  return [
    `Each partition finds its own best hits, so ${last.partitions} do ${times(totalWork)} times the work of one index in all, once the lists are cached.`,
  ];
}

function verdictOnKey(result: LayoutResult, chosen: LayoutResult | undefined): string[] {
  const { by, partitions, speedup, imbalance, byFilter, cached } = result;
  const field = parseLayoutName(by)?.field;
  if (field === undefined) return [];
  // Every layout has the same groups of queries, in the same order.
  const group = byFilter.findIndex(({ filteredOn }) => filteredOn.includes(field));
  const own = group < 0 ? undefined : byFilter[group];
  const faults: string[] = [];
  if (own && own.speedup * MATTERS < (chosen?.byFilter[group].speedup ?? partitions)) {
    const idle = own.idle >= NOTABLY_IDLE ? `, with ${percent(own.idle)} of the partitions idle` : "";
    faults.push(`a search that filters on ${field} has a speedup of only ${times(own.speedup)}${idle}`);
  }
  if (imbalance.documents > MATTERS)
    faults.push(`its largest partition holds ${times(imbalance.documents)} times its share`);
  if (faults.length === 0) {
    const caveat = own ? "" : `, but none of these queries filters on ${field}`;
    return [`${by} has a speedup of ${times(speedup)}${caveat}.`];
  }
  // Machines that are all busy have their lists cached, and are only as quick as the one with most to do.
  const saves = chosen && cached.totalWork * imbalance.work * MATTERS < chosen.cached.totalWork;
  const merit = saves
    ? ` In its favour, it does ${percent(1 - cached.totalWork / chosen.cached.totalWork)} less work in all than ${chosen.by}, which counts once every machine is busy.`
    : "";
  return [`With ${by}, ${faults.join(", and ")}.${merit}`];
}

function ranking(results: readonly LayoutResult[]): string {
  const inexact = results.find(({ identical }) => identical.global < 1);
  if (inexact)
    return `Under ${inexact.by}, Concord's own ranking differed from one index's. That is a bug: please report it.`;
  const { by, partitions, identical } = results.reduce((worst, it) =>
    it.identical.local < worst.identical.local ? it : worst,
  );
  const others =
    identical.local === 1
      ? "On these queries, so would an engine that ranks with each partition's own statistics."
      : `An engine that ranks with each partition's own statistics would change up to ${percent(1 - identical.local)} of them (${by} on ${partitions} partitions).`;
  return `Concord gave one index's top 10 for every query in every layout. ${others}`;
}
