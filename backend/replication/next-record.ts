import { livePrimary, type SetRecord, type SetView } from "../../core/replication/set-record.ts";

/** What one replica knows of itself and, as the primary, of its followers. */
export interface Standpoint {
  readonly folderId: string;
  readonly run: string;
  /** It has had its lease for long enough to believe that those without one are gone. */
  readonly isSettled: boolean;
  /** Its own disk has failed a write. */
  readonly hasFailed: boolean;
  /** Followers that have every acknowledged write, and that every new write waits for. */
  readonly caughtUp: readonly string[];
  /** Followers that cannot be fed. */
  readonly stuck: readonly string[];
}

/**
 * The change, if any, that a replica should make to its set's record. Only in-sync replicas make any, and only the
 * primary adds one. A replica takes itself out only while another is there, so the set is never empty.
 */
export function nextRecord(view: SetView, me: Standpoint): SetRecord | undefined {
  const { record, present } = view;
  const { folderId, run } = me;
  if (!record?.inSync.includes(folderId)) return undefined;
  const others = record.inSync.filter((id) => id !== folderId);
  const staying = record.inSync.filter((id) => present.has(id) || !me.isSettled);
  const primary = livePrimary(view);

  if (primary === undefined) {
    if (others.length > 0 && !me.isSettled) return undefined;
    return { ...record, epoch: record.epoch + 1, primary: { folderId, run }, inSync: staying, leaving: [] };
  }
  if (primary !== folderId) {
    if (!record.leaving.includes(folderId)) return undefined;
    return { ...record, inSync: others, leaving: record.leaving.filter((id) => id !== folderId) };
  }
  if (me.hasFailed && others.some((id) => present.has(id) && !me.stuck.includes(id))) {
    return { ...record, primary: null, inSync: others };
  }
  const inSync = [...new Set([...staying, ...me.caughtUp])];
  const leaving = inSync.filter((id) => me.stuck.includes(id));
  const isSame = inSync.join() === record.inSync.join() && leaving.join() === record.leaving.join();
  return isSame ? undefined : { ...record, inSync, leaving };
}
