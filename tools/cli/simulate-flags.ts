import { type Command, InvalidArgumentError, Option } from "commander";
import { DEFAULTS, LIMITS } from "../../core/limits.ts";
import { commaSeparated, notEmpty, wholeNumber } from "../program/flags.ts";
import { type LayoutName, parseLayoutName } from "../simulator/layout-names.ts";
import type { JobFlags } from "./describe-job.ts";

export interface SimulateFlags extends JobFlags {
  readonly partitions: number[];
  readonly by?: LayoutName[];
  readonly queries?: string;
  readonly filterOn?: string[];
  readonly samples?: number;
  readonly seed: number;
  readonly json?: boolean;
  readonly report?: string;
  readonly threads?: number;
  readonly oneIn?: number;
  readonly documents?: number;
  readonly months?: number;
  readonly modelDocuments: number;
  readonly modelPartitions?: number[];
  readonly rate?: number;
  readonly replicas: number;
  readonly slowdown: number;
  readonly brokers: number;
  readonly cores?: number;
  readonly costs?: string;
}

export const SIMULATE_DEFAULTS = { documents: 30_000, months: 3, modelPartitions: [10, 100, 1000] };

export function addSimulateFlags(command: Command): Command {
  const { documents, months, modelPartitions } = SIMULATE_DEFAULTS;
  const filterOn = new Option("--filter-on <fields>", "what drawn queries filter on in turn, such as none,date");
  return command
    .option("--partitions <counts>", "such as 2,4,8,16", partitionCounts, [DEFAULTS.partitions])
    .option("--by <layouts>", "of mod,hash,digest,date:FIELD,field:FIELD (default: one of each)", listOf(layoutName))
    .option(
      "--queries <file>",
      "one a line, as typed or as a JSON request (default: drawn from the documents)",
      notEmpty,
    )
    .addOption(filterOn.argParser(listOf(String)).conflicts("queries"))
    .option("--samples <count>", "how many queries (default: 300, or all of --queries)", wholeNumber(1, 100_000))
    .option("--seed <number>", "the same seed gives the same output", wholeNumber(0, 2 ** 32 - 1), 1)
    .option("--json", "print the result as JSON")
    .option("--report <file>", "write one HTML page with charts", notEmpty)
    .option("--threads <count>", "each holds a cluster in memory (default: the cores, up to 4)", wholeNumber(1, 64))
    .option("--one-in <count>", "keep a sample of the files' documents", wholeNumber(1))
    .option(
      "--documents <count>",
      `synthetic news: how many stories (default: ${documents})`,
      wholeNumber(1, 1_000_000),
    )
    .option("--months <count>", `synthetic news: over how long (default: ${months})`, wholeNumber(1, 1200))
    .optionsGroup("The queueing model:")
    .option("--model-documents <count>", "the size to forecast", wholeNumber(1, 1e9), 1e9)
    .option("--model-partitions <counts>", `default: ${modelPartitions}`, partitionCounts)
    .option("--rate <searches>", "a second (default: half of what the weakest cluster bears)", wholeNumber(1))
    .option("--replicas <count>", "copies of each partition, where there are replicas", wholeNumber(2, 10), 2)
    .option("--slowdown <factor>", "how many times as long the slow node takes", wholeNumber(1, 1000), 4)
    .option("--brokers <count>", "how many share the searches", wholeNumber(1, 1000), 1)
    .option("--cores <count>", "put everything on one machine (default: a core for each)", wholeNumber(1))
    .option("--costs <file>", "the model's constants, fitted to another machine", notEmpty)
    .optionsGroup("Reading files, as in import:");
}

function listOf<Item>(parse: (text: string) => Item): (text: string) => Item[] {
  return (text) => {
    const items = [...new Set(commaSeparated(text))];
    if (items.length === 0) throw new InvalidArgumentError("It is empty.");
    return items.map((item) => parse(item));
  };
}

function partitionCounts(text: string): number[] {
  return [...new Set(listOf(wholeNumber(1, LIMITS.partitions))(text))].sort((left, right) => left - right);
}

function layoutName(text: string): LayoutName {
  const name = parseLayoutName(text);
  if (name) return name;
  throw new InvalidArgumentError("Expected mod, hash, digest, date:FIELD or field:FIELD, between commas.");
}
