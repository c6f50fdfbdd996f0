import { definitionOf } from "../../ingest/schema-file.ts";
import { connectBroker } from "../../program/connect-broker.ts";
import type { CollectionFlags } from "../../program/flags.ts";
import { printJson } from "../../program/terminal.ts";

export async function run(flags: CollectionFlags): Promise<void> {
  printJson(definitionOf(await connectBroker(flags).getCollection(flags.collection)));
}
