/** What the coordinator holds about one partition's replicas. Replicas go by their folders' ids. */
import type { Coordinator, Stored } from "./coordinator.ts";

export interface SetRecord {
  /** Random. Each replica's folder stores it, and the layout names it. */
  readonly id: string;
  /** Rises with each new primary. */
  readonly epoch: number;
  /** Rises whenever `inSync` changes. Folders remember it, so it outlives a loss of the coordinator's data. */
  readonly serial: number;
  /** The run of a process, not only its folder, since a primary that restarts has forgotten its followers. */
  readonly primary: { readonly folderId: string; readonly run: string } | null;
  /** These have every acknowledged write. Never empty. */
  readonly inSync: readonly string[];
  /** In sync, but the primary cannot feed them. Each stops answering, and then takes itself out. */
  readonly leaving: readonly string[];
  /**
   * Absent while a layout relies on the set. It is `unused` before that, and after a cancelled repartition, and `retired`
   * for good once the cluster has left it. In either case, once its replicas have stopped, new folders may form another.
   */
  readonly release?: "retired" | "unused";
  /** It began with a folder that was already in use: one of a fixed cluster, or one that an operator promoted. */
  readonly inherited?: Pick<FolderState, "lineage">;
  /** Rises whenever an operator promotes a replica. */
  readonly promotedAt?: number;
}

export interface FolderState {
  /** The set that it belongs to, or "" for a new folder. */
  readonly setId: string;
  /** The serial of the last record that had it in sync, or 0. */
  readonly inSyncAt: number;
  /** Its catalog's. */
  readonly lineage?: string;
}

/** A running replica. It is stored under its lease, and goes with it. */
export interface Presence extends FolderState {
  readonly address: string;
  /** Random for each start of the process. */
  readonly run: string;
  readonly lease: string;
}

export interface Place {
  readonly partition: number;
  readonly partitionCount: number;
}

/** A set at one moment. */
export interface SetView {
  readonly record: SetRecord | undefined;
  /** The record's, or 0. */
  readonly version: number;
  readonly present: ReadonlyMap<string, Presence & { readonly version: number }>;
}

export const NO_SET: SetView = { record: undefined, version: 0, present: new Map() };

export function placeName({ partition, partitionCount }: Place): string {
  return `${partition}/${partitionCount}`;
}

export function recordKey(place: Place): string {
  return `sets/${placeName(place)}/`;
}

export function presenceKey(place: Place, folderId: string): string {
  return recordKey(place) + folderId;
}

/** Sorts keys into their sets, by `placeName`. */
export function viewsOf(keys: ReadonlyMap<string, Stored>): Map<string, SetView> {
  const views = new Map<string, SetView>();
  for (const [key, { value, version }] of keys) {
    const [, name, folderId] = /^sets\/(\d+\/\d+)\/(.*)$/.exec(key) ?? [];
    if (name === undefined) continue;
    const view = views.get(name) ?? NO_SET;
    if (folderId === "") views.set(name, { ...view, record: JSON.parse(value), version });
    else views.set(name, { ...view, present: new Map(view.present).set(folderId, { ...JSON.parse(value), version }) });
  }
  return views;
}

export async function readSet(coordinator: Coordinator, place: Place): Promise<SetView> {
  return viewsOf(await coordinator.read(recordKey(place))).get(placeName(place)) ?? NO_SET;
}

/** The primary's folder id, if that run of it still has a lease. */
export function livePrimary({ record, present }: SetView): string | undefined {
  const primary = record?.primary;
  return primary && present.get(primary.folderId)?.run === primary.run ? primary.folderId : undefined;
}

/** Whether no in-sync replica has a lease. */
export function isVacant({ record, present }: SetView): boolean {
  return !record?.inSync.some((id) => present.has(id));
}

/**
 * Replaces the record that `view` saw. Any replica that this takes out of the in-sync set, other than the caller,
 * must have no lease at that moment: it may be answering searches for as long as it has one.
 */
export function swapRecord(
  coordinator: Coordinator,
  place: Place,
  view: SetView,
  next: SetRecord,
  caller?: string,
): Promise<boolean> {
  const evicted = view.record?.inSync.filter((id) => id !== caller && !next.inSync.includes(id)) ?? [];
  const absent = Object.fromEntries(evicted.map((id) => [presenceKey(place, id), 0]));
  const key = recordKey(place);
  const serial = next.serial + (next.inSync.join() === view.record?.inSync.join() ? 0 : 1);
  const changes = { [key]: JSON.stringify({ ...next, serial }) };
  return coordinator.swap({ expected: { [key]: view.version, ...absent }, changes });
}
