import { splitLines, wholeLines } from "../../../core/json-lines.ts";
import { connectBroker } from "../../program/connect-broker.ts";
import type { CollectionFlags } from "../../program/flags.ts";
import { print } from "../../program/terminal.ts";

export async function run(flags: CollectionFlags): Promise<void> {
  // Whole lines, so that an export that fails does not end in half a document.
  for await (const lines of wholeLines(connectBroker(flags).exportDocuments(flags.collection))) {
    if (process.stdout.isTTY) for (const { bytes } of splitLines(lines)) print(bytes.toString());
    // The stream's own listener reports a failed write, unless the reader has merely left.
    else if (await new Promise((written) => process.stdout.write(lines, written))) return;
  }
}
