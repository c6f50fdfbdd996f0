import type { SuggestRequest } from "../../../core/api.ts";
import { connectBroker, withoutClientFlags } from "../../program/connect-broker.ts";
import type { CollectionFlags } from "../../program/flags.ts";
import { formatCount, print, table } from "../../program/terminal.ts";

export async function run(text: string, flags: CollectionFlags & Omit<SuggestRequest, "text">): Promise<void> {
  const { collection, ...request } = withoutClientFlags(flags);
  const response = await connectBroker(flags).suggest(collection, { ...request, text });
  if (flags.json) return print(JSON.stringify(response));
  const { completions, didYouMean } = response;
  print(...table(completions.map((completion) => [completion.text, formatCount(completion.count)])));
  if (didYouMean !== undefined) print(`Did you mean: ${didYouMean}`);
  else if (completions.length === 0) print("No suggestions.");
}
