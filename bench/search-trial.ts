import { createHash } from "node:crypto";
import { trueMatches } from "./comparisons/ranking.ts";
import type { Corpus } from "./corpus/corpus.ts";
import type { Answer, Contender, Route } from "./engines/engine.ts";
import { CLIENTS, type Timing } from "./load.ts";
import type { QueryOptions } from "./options.ts";
import { progress } from "./progress.ts";
import type { Reference } from "./reference/reference.ts";
import { format, list } from "./report/markdown.ts";
import { cpuSeconds, untilQuiet } from "./resource-usage.ts";
import { atLeast, type Verdict } from "./targets.ts";
import { type DrawQuestions, warmUp } from "./warm-up.ts";
import { WorkloadResult } from "./workload-result.ts";
import { checkAnswer, type Question, type Workload } from "./workloads/workload.ts";

/** One timed answer in this many goes to the reference, which takes milliseconds for each. */
const CHECK_INTERVAL = 60;
/** Short turns are checked more densely, and long ones less. */
const CHECKS_PER_TURN = { least: 4, most: 60 };
const MIN_AGREEMENT = 0.85;

export interface Setting {
  readonly corpus: Corpus;
  readonly reference: Reference;
  readonly options: QueryOptions;
}

/** What one route was asked in one pass, and what it answered. */
interface Turn {
  readonly questions: Question[];
  readonly answers: Answer[];
}

/** Times searches on Concord and at most one peer, and checks the answers. A wrong one of Concord's throws. */
export class SearchTrial {
  readonly #results: WorkloadResult[] = [];
  #checkedAnswers = 0;
  #timedSeconds = 0;
  /** CPU time that one contender used while the other was on the clock. */
  #idleCpuSeconds = 0;
  #lastTimed: Contender | undefined;
  /** Kept until the pass ends, so that the reference's garbage is not collected on a contender's clock. */
  readonly #checks: (() => void)[] = [];

  constructor(
    /** Goes into the seeds, so that no trial meets queries whose statistics another has cached. */
    private readonly name: string,
    private readonly setting: Setting,
    /** Concord comes first. */
    private readonly contenders: readonly Contender[],
    private readonly clientCounts: readonly number[] = [CLIENTS, 1],
  ) {}

  /** Warms up, then times. */
  async run(workloads: readonly Workload[], perKind = this.setting.options.perKind): Promise<WorkloadResult[]> {
    await this.warmUp(workloads);
    return this.time(workloads.map((workload) => ({ workload, perKind })));
  }

  async warmUp(workloads: readonly Workload[]): Promise<void> {
    // It is built on first use, and that garbage should not be collected on a contender's clock.
    void this.setting.reference;
    for (const contender of this.contenders) await warmUp(contender, workloads, this.setting.options.warmUp, this.draw);
  }

  /** The contenders take turns closely, and swap places on each line and pass, so that a noisy spell falls on both. */
  async time(lines: readonly { workload: Workload; perKind: number }[]): Promise<WorkloadResult[]> {
    const [routes, peerRoutes] = this.contenders.map((contender) => contender.routes.map(({ name }) => name));
    const results = lines.map(
      ({ workload, perKind }) => new WorkloadResult(workload, perKind, routes, peerRoutes?.[0]),
    );
    const { passes } = this.setting.options;
    for (let pass = 1; pass <= passes; pass++) {
      progress(`Timing ${this.name}: pass ${pass} of ${passes}`);
      this.#lastTimed = undefined;
      for (const [line, result] of results.entries()) {
        await this.#timeWorkload(
          result,
          pass,
          (pass + line) % 2 === 1 ? this.contenders : this.contenders.toReversed(),
        );
      }
      for (const check of this.#checks.splice(0)) check();
    }
    this.#results.push(...results);
    return results;
  }

  /** Who took part, and what was checked. */
  async describe(): Promise<string> {
    const peer: Contender | undefined = this.contenders[1];
    const lines = [
      (await Promise.all(this.contenders.map((contender) => contender.describe()))).join("; "),
      `${format(this.#checkedAnswers, 0)} of Concord's timed answers were checked against a brute-force index: all pass`,
    ];
    if (!peer) return list(lines);
    const agreements = this.#results.map(({ workload, agreement }) => `${workload.name} ${format(agreement, 2)}`);
    const measure = peer.ranksOtherwise ? "hits that truly match" : "answers that agree with Concord's";
    return list([
      ...lines,
      `Share of ${peer.name}'s timed ${measure}: ${agreements.join(", ")}`,
      `The idle side used ${format((100 * this.#idleCpuSeconds) / this.#timedSeconds, 1)}% of a core during the timing`,
    ]);
  }

  /** A peer that disagrees was asked something else, and its times would mean nothing. */
  judgeAgreement(): Verdict[] {
    const alike = this.#results.filter(({ workload }) => workload.peerDiffers === undefined);
    const agreements = alike.flatMap(({ agreement }) => agreement ?? []);
    const lowest = agreements.length > 0 ? Math.min(...agreements) : undefined;
    return atLeast(`Lowest agreement of the peer, ${this.name}`, lowest, MIN_AGREEMENT);
  }

  /** Shuffled, so that the kinds are interleaved. */
  readonly draw: DrawQuestions = (workload, label, perKind = this.setting.options.perKind) => {
    const { corpus, options } = this.setting;
    const seed = `${options.seed} ${this.name} ${workload.name} ${label}`;
    return workload
      .questions({ corpus, webQueries: options.webQueries, seed, perKind })
      .map((question, index) => ({
        question,
        key: createHash("sha1").update(`${seed} ${index}`).digest().readUInt32BE(),
      }))
      .sort((left, right) => left.key - right.key)
      .map(({ question }) => question);
  };

  async #timeWorkload(result: WorkloadResult, pass: number, order: readonly Contender[]): Promise<void> {
    const { workload, perKind } = result;
    const turns = new Map<string, Turn>();
    for (const contender of order) {
      await contender.useSynonyms?.(workload.needsSynonyms ?? false);
      for (const [place, route] of contender.routes.entries()) {
        // Each side's first route gets the same queries. Its other routes share its caches, so they get new ones.
        const drawn = this.clientCounts.map((clients) => this.draw(workload, `${pass} ${place} ${clients}`, perKind));
        const answers: Answer[][] = [];
        for (const [index, clients] of this.clientCounts.entries()) {
          const timing = await this.#time(contender, route, drawn[index], clients);
          result.addPass(route.name, clients, timing);
          answers.push(timing.answers);
        }
        turns.set(route.name, { questions: drawn.flat(), answers: answers.flat() });
      }
    }
    const turnOf = (route: string) => turns.get(route) as Turn;
    for (const route of result.routes) this.#checkConcord(route, turnOf(route));
    if (result.peer) this.#judgePeer(result, turnOf(result.routes[0]), turnOf(result.peer));
  }

  async #time(contender: Contender, route: Route, questions: readonly Question[], clients: number): Promise<Timing> {
    // A contender's leftover work may run on its own clock, but not on the other's.
    if (contender !== this.#lastTimed) await untilQuiet(this.contenders);
    this.#lastTimed = contender;
    const idle = this.contenders.filter((other) => other !== contender);
    const idleCpuBefore = cpuSeconds(idle);
    const timing = await route.time(questions, clients);
    this.#idleCpuSeconds += cpuSeconds(idle) - idleCpuBefore;
    this.#timedSeconds += timing.seconds;
    return timing;
  }

  #checkConcord(route: string, turn: Turn): void {
    this.#sample(turn, (question, answer) => {
      checkAnswer(route, question, answer, this.setting.reference);
      this.#checkedAnswers++;
    });
  }

  #judgePeer({ agreements }: WorkloadResult, ours: Turn, theirs: Turn): void {
    const { reference } = this.setting;
    if (this.contenders[1].ranksOtherwise) {
      this.#sample(theirs, (question, answer) => agreements.push(trueMatches(question, answer, reference)));
      return;
    }
    for (const [index, { comparison }] of theirs.questions.entries()) {
      agreements.push(comparison.agreement(ours.answers[index], theirs.answers[index], reference));
    }
  }

  /** Sets some answers aside, to be checked when the pass ends. */
  #sample({ questions, answers }: Turn, check: (question: Question, answer: Answer) => void): void {
    const count = Math.min(Math.max(questions.length / CHECK_INTERVAL, CHECKS_PER_TURN.least), CHECKS_PER_TURN.most);
    for (let index = 0; index < questions.length; index += Math.ceil(questions.length / count)) {
      const [question, answer] = [questions[index], answers[index]];
      this.#checks.push(() => check(question, answer));
    }
  }
}
