import type { SearchRequest } from "../../../core/api.ts";
import { searchResponseToJson } from "../../../core/response-json.ts";
import { connectBroker } from "../../program/connect-broker.ts";
import type { CollectionFlags } from "../../program/flags.ts";
import { print, warn } from "../../program/terminal.ts";
import { printAnswer } from "../print-answer.ts";

export async function run(request: SearchRequest, flags: CollectionFlags): Promise<void> {
  const response = await connectBroker(flags).search(flags.collection, request);
  if (response.missingPartitions?.length) {
    warn(`warning: the answer leaves out partition ${response.missingPartitions.join(", ")}`);
  }
  if (flags.json) print(searchResponseToJson(response));
  else printAnswer(response, request);
}
