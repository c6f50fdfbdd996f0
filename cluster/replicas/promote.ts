import { ConcordError } from "../../core/errors.ts";
import type { Coordinator } from "../../core/replication/coordinator.ts";
import { type Place, placeName, readSet, swapRecord } from "../../core/replication/set-record.ts";

function refusal(problem: string): ConcordError {
  return new ConcordError("FAILED_PRECONDITION", problem);
}

/**
 * Declares a running replica to be its partition's only in-sync one, whatever it lacks. It is for when every in-sync
 * folder has been destroyed, or etcd has lost its data, and nothing but an operator ever does it.
 */
export async function promote(coordinator: Coordinator, place: Place, address: string): Promise<void> {
  const view = await readSet(coordinator, place);
  const { record, present } = view;
  const partition = `partition ${placeName(place)}`;
  const [folderId, presence] = [...present].find(([, it]) => it.address === address) ?? [];
  if (!folderId || !presence) throw refusal(`no replica of ${partition} is running at ${address}`);
  const running = record?.inSync.flatMap((id) => present.get(id)?.address ?? []) ?? [];
  if (running.length > 0)
    throw refusal(`${partition} needs no promotion: ${running.join(" and ")} has all of its writes`);
  if (presence.setId === "" || (record && record.id !== presence.setId && record.release !== "unused")) {
    throw refusal(`the folder at ${address} has never been a replica of ${partition}; restore a backup instead`);
  }
  const { setId, inSyncAt, lineage } = presence;
  const [freshest] = [...present.values()].filter((it) => it.setId === setId).sort((a, b) => b.inSyncAt - a.inSyncAt);
  if (freshest.inSyncAt > inSyncAt) {
    throw refusal(`${freshest.address} was in sync later than ${address}, which would overwrite it; promote that one`);
  }
  // Without a record, a folder that is not running may remember any earlier serial.
  const serial = Math.max(record?.serial ?? Date.now(), inSyncAt) + 1;
  const epoch = (record?.epoch ?? 0) + 1;
  const alone = { primary: null, inSync: [folderId], leaving: [] };
  const next = { id: setId, epoch, serial, ...alone, inherited: { lineage }, promotedAt: serial };
  if (!(await swapRecord(coordinator, place, view, next))) throw refusal(`${partition} has just changed; look again`);
}
