import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Command, InvalidArgumentError, Option } from "commander";
import { wholeNumber } from "../tools/program/flags.ts";
import { readWebQueries } from "./corpus/queries.ts";
import { features } from "./parts/features.ts";
import type { Part } from "./parts/part.ts";
import { PARTS } from "./parts/parts.ts";
import { ranking } from "./parts/ranking.ts";
import { FEATURES } from "./workloads/features.ts";
import { RANKING } from "./workloads/ranking.ts";
import type { Workload } from "./workloads/workload.ts";

const nameOf = ({ name }: Part | Workload) => name;
/** The parts whose lines can be chosen one by one. */
const LINES = new Map([
  [ranking, RANKING],
  [features, FEATURES],
]);
const LINE_NAMES = [...LINES.values()].flat().map(nameOf);
const NAMES = [...PARTS.map(nameOf), ...LINE_NAMES];

const positive = wholeNumber(1, 999_999_999);

export interface CorpusOptions {
  /** An absolute path. */
  readonly cache: string;
  readonly documents?: number;
}

export interface QueryOptions extends CorpusOptions {
  readonly webQueries: readonly string[];
  readonly passes: number;
  readonly perKind: number;
  readonly warmUp: number;
  readonly seed: string;
}

export interface Options extends QueryOptions {
  readonly peer: boolean;
  readonly reuse?: boolean;
  readonly longDocuments?: string;
  readonly vectors: number;
  readonly parts: readonly Part[];
  readonly ranking: readonly Workload[];
  readonly features: readonly Workload[];
}

export function addCorpusOptions(command: Command): Command {
  return command.option("--documents <n>", "use the first N documents (default: all)", positive).addOption(
    new Option("--cache <folder>", "where the corpus, the peers and the indexes are kept")
      .env("CONCORD_BENCH_CACHE")
      .argParser((folder) => resolve(folder))
      .default(fileURLToPath(new URL("../../.cache", import.meta.url)), ".cache"),
  );
}

export function addQueryOptions(command: Command): Command {
  return addCorpusOptions(command)
    .addOption(
      new Option("--web-queries <file>", 'JSON Lines with a "query" key, for the web workloads')
        .argParser(readWebQueries)
        .default([], "none"),
    )
    .option("--passes <n>", "timed passes over each workload", positive, 3)
    .option("--per-kind <n>", "queries of each kind in a pass; slow features get fewer", positive, 300)
    .option("--warm-up <n>", "untimed requests to each engine", positive, 50_000)
    .addOption(
      new Option("--seed <text>", "repeat an earlier run's queries").default(randomBytes(4).toString("hex"), "random"),
    );
}

export function parseOptions(): Options {
  const choices = `parts (${PARTS.map(nameOf).join(", ")}), or lines of the first two (${LINE_NAMES.join(", ")})`;
  const command = addQueryOptions(new Command("npm run bench --"))
    .description("Times Concord beside its peers, and fails on a wrong answer or a missed target. Linux only.")
    .option("--only <names>", `comma-separated ${choices}`, knownNames)
    .option("--long-documents <file>", 'JSON Lines with "body" and "title" keys, for the part of that name')
    .option("--vectors <n>", "how many, for the part of that name", positive, 1_000_000)
    .option("--no-peer", "leave the other engines out, and with them most targets")
    .option("--reuse", "keep the servers' indexes of the last run, and so do not time the import")
    .parse();
  type Flags = Omit<Options, "parts" | "ranking" | "features"> & { only?: string[] };
  const { only, ...flags } = command.opts<Flags>();

  /** What cannot run is left out, unless it was asked for by name. */
  function canRun(name: string, objection: string | undefined): boolean {
    if (objection && only?.includes(name)) command.error(`error: ${name} ${objection}`);
    return !objection;
  }
  const isChosen = ({ name }: Part | Workload) => only?.includes(name) ?? true;
  const linesOf = (part: Part) =>
    (LINES.get(part) ?? []).filter(
      (line) =>
        (isChosen(part) || isChosen(line)) &&
        canRun(line.name, line.needsWebQueries && flags.webQueries.length === 0 ? "needs --web-queries" : undefined),
    );
  const parts = PARTS.filter(
    (part) => (isChosen(part) || linesOf(part).length > 0) && canRun(part.name, part.objection?.(flags)),
  );
  return { ...flags, parts, ranking: linesOf(ranking), features: linesOf(features) };
}

function knownNames(list: string): string[] {
  const names = list.split(",");
  const unknown = names.find((name) => !NAMES.includes(name));
  if (unknown !== undefined) throw new InvalidArgumentError(`No part or line is named "${unknown}"; see --help.`);
  return names;
}
