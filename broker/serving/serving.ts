import { DEFAULTS } from "../../core/limits.ts";
import type { Log } from "../../core/log.ts";
import type { Broker } from "../broker.ts";
import { Gate, type GateOptions } from "./gate.ts";
import { Health } from "./health.ts";
import { type SearchRunner, searchRunner } from "./search-runner.ts";
import { SearchTurns } from "./search-turns.ts";

export interface ServingOptions extends GateOptions {
  readonly parallelSearches?: number;
  /** A search that takes this long is logged. */
  readonly slowMs?: number;
}

/** A broker, and what its HTTP and gRPC ports share in front of it. */
export interface Serving {
  readonly broker: Broker;
  readonly gate: Gate;
  readonly turns: SearchTurns;
  readonly health: Health;
}

export function servingOf(brokerWith: (runSearch: SearchRunner) => Broker, options: ServingOptions, log: Log): Serving {
  const { parallelSearches = DEFAULTS.parallelSearches, slowMs = DEFAULTS.slowMs } = options;
  const gate = new Gate(options, log);
  const turns = new SearchTurns(parallelSearches, gate.queue.overloaded);
  const broker = brokerWith(searchRunner(turns, slowMs, log));
  return { broker, gate, turns, health: new Health(() => broker.checkHealth(), !gate.isOpen, log) };
}
