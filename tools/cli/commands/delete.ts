import type { DeleteRequest } from "../../../core/api.ts";
import { invalid } from "../../../core/errors.ts";
import { connectBroker, withoutClientFlags } from "../../program/connect-broker.ts";
import type { CollectionFlags } from "../../program/flags.ts";
import { formatCount, print } from "../../program/terminal.ts";

export async function run(ids: string[], flags: CollectionFlags & Omit<DeleteRequest, "ids">): Promise<void> {
  const { collection, ...request } = withoutClientFlags(flags);
  if (ids.length > 0 === (request.filter !== undefined)) throw invalid("give either ids or --filter");
  const response = await connectBroker(flags).deleteDocuments(
    collection,
    ids.length > 0 ? { ...request, ids } : request,
  );
  if (flags.json) print(JSON.stringify(response));
  else print(`${request.dryRun ? "Would delete" : "Deleted"} ${formatCount(response.deleted, "document")}.`);
}
