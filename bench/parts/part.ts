import type { Options } from "../options.ts";
import type { Stage } from "../stage.ts";
import type { Verdict } from "../targets.ts";

export interface PartReport {
  /** Markdown, by heading. */
  readonly sections: Record<string, string>;
  readonly verdicts?: readonly Verdict[];
}

/** A piece of the benchmark that can run alone. A wrong answer throws. */
export interface Part {
  readonly name: string;
  /** Whether it uses the stage's servers. For any other part they are stopped. */
  readonly usesServers?: boolean;
  /** What is wrong with the options for this part, if anything. */
  objection?(options: Pick<Options, "peer" | "longDocuments">): string | undefined;
  run(stage: Stage): Promise<PartReport>;
}

export const needsPeer: Part["objection"] = ({ peer }) => (peer ? undefined : "cannot run with --no-peer");
