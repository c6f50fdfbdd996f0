/** What an engine's processes and files take, as Linux counts it. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../core/errors.ts";
import type { Contender, Engine } from "./engines/engine.ts";
import { sum } from "./statistics.ts";

const TICKS_PER_SECOND = 100;
const QUIET_WINDOW_MS = 100;
const MAX_QUIET_WINDOWS = 30;
/** Columns of /proc/PID/stat, counted from the one after the program's name. */
const STAT = { parent: 1, userTicks: 11, systemTicks: 12 };

type Running = Pick<Contender, "server">;

export function cpuSeconds(engines: readonly Running[]): number {
  return sum(processesOf(engines).map(({ ticks }) => ticks)) / TICKS_PER_SECOND;
}

/** The server's own process, without its children. */
export function serverCpuSeconds(engine: Running): number {
  return processesOf([engine])[0].ticks / TICKS_PER_SECOND;
}

/** Lets compilers and garbage collectors finish, so that one side's leftover work is not on the other's clock. */
export async function untilQuiet(engines: readonly Running[]): Promise<void> {
  for (let window = 0; window < MAX_QUIET_WINDOWS; window++) {
    const before = cpuSeconds(engines);
    await sleep(QUIET_WINDOW_MS);
    if (Math.round((cpuSeconds(engines) - before) * TICKS_PER_SECOND) <= 1) return;
  }
}

/** A page that several processes share counts once for each. */
export function residentBytes(engine: Engine): number {
  return sum(processesOf([engine]).map(({ pid }) => memoryOf(pid).residentBytes));
}

/** One process, without its children. The peak is that since it started. */
export function memoryOf(pid: number): { residentBytes: number; peakBytes: number } {
  const status = readProcessFile(pid, "status");
  const bytes = (line: RegExp) => Number(line.exec(status)?.[1] ?? 0) * 1024;
  return { residentBytes: bytes(/^VmRSS:\s*(\d+)/m), peakBytes: bytes(/^VmHWM:\s*(\d+)/m) };
}

export function diskBytes({ dataFolder }: Engine): number {
  const files = readdirSync(dataFolder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return sum(files.map((file) => statSync(join(file.parentPath, file.name), { throwIfNoEntry: false })?.size ?? 0));
}

/** The engines' servers and all their descendants. */
function processesOf(engines: readonly Running[]): { pid: number; ticks: number }[] {
  const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  const all = pids.map((pid) => {
    const stat = readProcessFile(pid, "stat");
    const columns = stat
      .slice(stat.lastIndexOf(")") + 2)
      .split(" ")
      .map(Number);
    return { pid, parent: columns[STAT.parent], ticks: columns[STAT.userTicks] + columns[STAT.systemTicks] };
  });
  const family = all.filter(({ pid }) => engines.some(({ server }) => server.pid === pid));
  for (const { pid } of family) family.push(...all.filter(({ parent }) => parent === pid));
  return family;
}

/** Empty for a process that has just ended. */
function readProcessFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch (error) {
    if (hasCode(error, "ENOENT") || hasCode(error, "ESRCH")) return "";
    throw error;
  }
}
