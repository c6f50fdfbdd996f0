import { ConcordError } from "../../core/errors.ts";
import type { LayoutDescription } from "../../core/layouts.ts";
import { isVacant, NO_SET, type Place, placeName, type SetView } from "../../core/replication/set-record.ts";

/** Holds the cluster's `SetsDescription`. */
export const LAYOUT_KEY = "layout";

/** A layout of replica sets. Its `backends` are only those that were running when it was made. */
export interface SetsDescription extends LayoutDescription {
  /** Each partition's set. */
  readonly setIds: readonly string[];
  /** Higher than that of any layout that the cluster had before. */
  readonly sequence: number;
}

export type Views = ReadonlyMap<string, SetView>;

export function placesOf(partitionCount: number): Place[] {
  return Array.from({ length: partitionCount }, (_, partition) => ({ partition, partitionCount }));
}

/** Nothing, if the set at that place is not the one that the layout names. */
export function viewIn(views: Views, { setIds }: SetsDescription, partition: number): SetView {
  const view = views.get(placeName({ partition, partitionCount: setIds.length }));
  return view?.record?.id === setIds[partition] ? view : NO_SET;
}

/** The layout of this many partitions, or else the places that have no backend yet. */
export function assemble(views: Views, partitions: number, sequence: number): SetsDescription | string[] {
  const names = placesOf(partitions).map(placeName);
  const sets = names.map((name) => views.get(name) ?? NO_SET);
  const missing = names.filter((_, at) => isVacant(sets[at]) || sets[at].record?.release === "retired");
  if (missing.length > 0) return missing;
  const setIds = sets.map(({ record }) => record?.id as string);
  const backends = sets.flatMap(({ present }) => [...present.values()].map(({ address }) => address));
  return { id: setIds.join(), partitions, backends, setIds, sequence };
}

/** For a cluster that has no layout yet: how many partitions its running backends say there are. */
export function announcedCount(views: Views): number | undefined {
  const running = [...views].filter(([, { present }]) => present.size > 0).map(([name]) => name);
  const counts = new Set(running.map((name) => Number(name.split("/")[1])));
  if (counts.size <= 1) return [...counts][0];
  const problem = `the backends disagree on the number of partitions (${running.join(", ")})`;
  throw new ConcordError("FAILED_PRECONDITION", `${problem}; stop those of the wrong layout`);
}

/**
 * For a first layout. Beside partitions that bring documents, one that began empty would answer as if it had none, and
 * one of another cluster would lose its collections to their catalog.
 */
export function checkOneOrigin(views: Views, first: SetsDescription): void {
  const sets = placesOf(first.partitions).map((place) => {
    const { record, present } = viewIn(views, first, place.partition);
    const addresses = record?.inSync.flatMap((id) => present.get(id)?.address ?? []).join(" and ");
    return { name: placeName(place), addresses, inherited: record?.inherited };
  });
  const empty = sets.find(({ inherited }) => !inherited);
  if (empty && sets.some(({ inherited }) => inherited)) {
    const problem = `partition ${empty.name} began on an empty folder, while others brought documents`;
    const advice = `stop ${empty.addresses}, and start the folder that holds the partition first`;
    throw new ConcordError("FAILED_PRECONDITION", `${problem}; ${advice}`);
  }
  const [one, ...rest] = sets.filter(({ inherited }) => inherited?.lineage);
  const other = rest.find(({ inherited }) => inherited?.lineage !== one.inherited?.lineage);
  if (other) {
    const problem = `partitions ${one.name} at ${one.addresses} and ${other.name} at ${other.addresses} are of different clusters`;
    const advice =
      "stop the wrong one, delete its keys under sets/PARTITION/COUNT/ in etcd, and start the right folder";
    throw new ConcordError("FAILED_PRECONDITION", `${problem}; ${advice}`);
  }
}
