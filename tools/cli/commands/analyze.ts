import type { AnalyzeRequest } from "../../../core/api.ts";
import { connectBroker, withoutClientFlags } from "../../program/connect-broker.ts";
import type { ClientFlags } from "../../program/flags.ts";
import { print, table } from "../../program/terminal.ts";

export async function run(text: string, flags: ClientFlags & Omit<AnalyzeRequest, "text">): Promise<void> {
  const request = withoutClientFlags(flags);
  const response = await connectBroker(flags).analyze({ ...request, text });
  if (flags.json) return print(JSON.stringify(response));
  const rows = response.tokens.map(({ term, position, start, end }) => [
    `${position}`,
    term,
    text.slice(start, end),
    `${start}-${end}`,
  ]);
  print(`Analyzer: ${response.analyzer}`, ...table([["position", "term", "word", "offsets"], ...rows]));
}
