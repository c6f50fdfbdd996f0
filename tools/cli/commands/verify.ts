import { quote } from "../../../core/errors.ts";
import { readQueryFile } from "../../evaluation/query-file.ts";
import { type Finding, type Verification, verify } from "../../evaluation/verify.ts";
import { connectBroker } from "../../program/connect-broker.ts";
import type { CollectionFlags } from "../../program/flags.ts";
import { Progress } from "../../program/progress.ts";
import { formatCount, print } from "../../program/terminal.ts";

interface VerifyFlags extends CollectionFlags {
  readonly queries?: string;
  readonly samples: number;
  readonly seed: number;
}

export async function run(flags: VerifyFlags): Promise<void> {
  const { collection, samples, seed } = flags;
  const requests = flags.queries === undefined ? undefined : await readQueryFile(flags.queries);
  const progress = new Progress();
  const result = await verify(connectBroker(flags), collection, {
    requests,
    samples,
    seed,
    onIndexed: (documents) => progress.update(`building one index: ${formatCount(documents, "document")}`),
    onCompared: (done, total) => progress.update(`comparing: ${formatCount(done)} of ${formatCount(total)} queries`),
  }).finally(() => progress.clear());

  if (flags.json) print(JSON.stringify({ collection, ...result }));
  else {
    for (const finding of result.refused) print(...describeFinding("Refused by both", finding));
    for (const finding of result.differences) print(...describeFinding("Different", finding));
    print(summarize(collection, result));
  }
  if (result.differences.length > 0 || result.identical === 0) process.exitCode = 1;
}

function describeFinding(verdict: string, { request, message }: Finding): string[] {
  return [`${verdict}: ${JSON.stringify(request)}`, `  ${message}`];
}

function summarize(collection: string, { documents, queries, identical, hits, differences }: Verification): string {
  const answers = `of ${formatCount(queries, "answer")}`;
  const reference = `one index of the ${formatCount(documents, "document")} in ${quote(collection)}`;
  if (differences.length > 0) return `${formatCount(differences.length)} ${answers} differ from ${reference}.`;
  if (identical === 0) return "Nothing was compared: every query was refused.";
  return `No difference: ${formatCount(identical)} ${answers} (${formatCount(hits, "hit")}) are identical to ${reference}.`;
}
