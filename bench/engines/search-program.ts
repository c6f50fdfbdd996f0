import { join } from "node:path";
import { Child } from "../child-process.ts";
import type { Timing } from "../load.ts";
import { sum } from "../statistics.ts";
import type { Question } from "../workloads/workload.ts";
import type { Answer, Contender, Route } from "./engine.ts";

interface Traits extends Pick<Contender, "ranksOtherwise" | "warmUpShare"> {
  lineOf?(question: Question): string;
}

/** A program in another language, which the build leaves where it is. */
export function sourcePath(name: string): string {
  return join(import.meta.dirname, "../../../bench/programs", name);
}

export function nodeProgram(name: string, ...nodeFlags: string[]): string[] {
  return [process.execPath, ...nodeFlags, join(import.meta.dirname, `../programs/${name}.js`)];
}

/** The query in the syntax that Lucene and Xapian share, then any date range in ms, with tabs between. */
function classicLine({ classic }: Question): string {
  if (!classic) throw new Error("only plain searches can be put to this peer");
  return [classic.query, ...(classic.dates ?? [])].join("\t");
}

/**
 * A library in a process of its own, which times its own searches so that no pipe is on the clock. When ready it
 * prints a line about itself. It then reads a request on each line, up to an empty line, runs them one after another,
 * and prints a line for each: the nanoseconds, then each hit's id and score.
 */
export class SearchProgram implements Contender {
  readonly routes: readonly Route[];
  readonly ranksOtherwise: boolean | undefined;
  readonly warmUpShare: number | undefined;

  static async start(name: string, command: readonly string[], traits: Traits = {}): Promise<SearchProgram> {
    const server = new Child(command, { isPiped: true });
    return new SearchProgram(name, server, await server.readLine(), traits);
  }

  private constructor(
    readonly name: string,
    readonly server: Child,
    private readonly description: string,
    { lineOf = classicLine, ranksOtherwise, warmUpShare }: Traits,
  ) {
    this.routes = [{ name, time: (questions) => this.time(questions.map(lineOf)) }];
    this.ranksOtherwise = ranksOtherwise;
    this.warmUpShare = warmUpShare;
  }

  async describe(): Promise<string> {
    return this.description;
  }

  async time(requests: readonly string[]): Promise<Timing> {
    this.server.write(`${requests.join("\n")}\n\n`);
    const latenciesMs: number[] = [];
    const answers: Answer[] = [];
    while (answers.length < requests.length) {
      const [nanoseconds, ...cells] = (await this.server.readLine()).split(" ");
      const hit = (_: unknown, rank: number) => ({ id: cells[2 * rank], score: Number(cells[2 * rank + 1]) });
      latenciesMs.push(Number(nanoseconds) / 1e6);
      answers.push({ hits: Array.from({ length: cells.length / 2 }, hit) });
    }
    return { seconds: sum(latenciesMs) / 1000, latenciesMs, answers };
  }

  stop(): Promise<void> {
    return this.server.stop();
  }
}
