import { openCorpus } from "./corpus/corpus.ts";
import { parseOptions } from "./options.ts";
import type { Part } from "./parts/part.ts";
import { progress } from "./progress.ts";
import { list, printSection } from "./report/markdown.ts";
import { describeSetup } from "./report/setup.ts";
import { Stage } from "./stage.ts";
import { type Verdict, verdictTable } from "./targets.ts";

const verdicts: Verdict[] = [];
const failures: string[] = [];

function fail(what: string, error: unknown): void {
  failures.push(`${what} failed: ${error instanceof Error ? error.message : error}`);
  progress(failures[failures.length - 1]);
}

async function runPart(part: Part, stage: Stage): Promise<void> {
  if (!part.usesServers) await stage.stop();
  progress(`Part: ${part.name}`);
  const { sections, verdicts: judged = [] } = await part.run(stage);
  for (const [title, body] of Object.entries(sections)) printSection(title, body);
  if (judged.length > 0) console.log(`${verdictTable(judged)}\n`);
  verdicts.push(...judged);
}

try {
  const options = parseOptions();
  const stage = new Stage(options, await openCorpus(options.cache, options.documents));
  printSection("Setup", describeSetup(stage));
  // A part that fails does not cost the others' figures.
  for (const part of options.parts) await runPart(part, stage).catch((error) => fail(part.name, error));
  await stage.stop();
  progress("Done");
} catch (error) {
  fail("The benchmark", error);
}
const missed = verdicts.filter(({ met }) => !met);
printSection("Result", list([`${verdicts.length - missed.length} of ${verdicts.length} targets met`, ...failures]));
if (missed.length > 0) console.log(verdictTable(missed));
if (missed.length + failures.length > 0) process.exitCode = 1;
