/** The file that ties a folder to one replica set, so that no other set overwrites it and no fixed list takes it. */
import type { Directory } from "../storage/directory.ts";
import { readSealedJson, writeSealedJson } from "../storage/sealed-bytes.ts";

const BINDING_FILE = "replica.record";

/** The set's id, or "" for a folder that has never been a replica. */
export async function readBinding(directory: Directory): Promise<string> {
  const isBound = (await directory.list()).includes(BINDING_FILE);
  return isBound ? readSealedJson<{ setId: string }>(directory, BINDING_FILE).setId : "";
}

export function saveBinding(directory: Directory, setId: string): Promise<void> {
  return writeSealedJson(directory, BINDING_FILE, { setId });
}
