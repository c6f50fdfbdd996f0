import { randomBytes } from "node:crypto";
import type { LayoutDescription } from "./layouts.ts";
import type { CollectionDefinition } from "./schema.ts";

/** Names a collection on every call, so that a partition with another idea of it never answers. */
export interface CollectionRef {
  /** Random, and new each time a name is created. */
  readonly id: string;
  /** The catalog revision that last changed the collection. */
  readonly revision: number;
}

/** A collection's documents as indexed under one definition. Each reindex makes a new generation. */
export interface Generation {
  /** Random. It names the files. */
  readonly generation: string;
  readonly definition: CollectionDefinition;
}

export interface CatalogEntry extends CollectionRef {
  readonly name: string;
  readonly definition: CollectionDefinition;
  /** Absent until the first reindex. */
  readonly generation?: string;
  /** The reindex under way. While there is one, writes must fit both definitions. */
  readonly pending?: Generation;
}

export function generationOf({ id, generation = id }: CatalogEntry): string {
  return generation;
}

export function newStoreId(): string {
  return randomBytes(8).toString("hex");
}

/** A repartition, in the catalog of the layout that it leaves. docs/repartitioning.md has the protocol. */
export interface Departure {
  readonly to: LayoutDescription;
  /** Random. It names the one command that may go on with the repartition. */
  readonly driver: string;
  /** While `frozen`, writes wait. `moved` is the point of no return, and once `retired` the documents are gone. */
  readonly phase: "copying" | "frozen" | "moved" | "retired";
  /** While `frozen`: a broker that has waited this long may go back to `copying`. */
  readonly patienceMs?: number;
}

/** A repartition, in the catalog of the layout that it fills. */
export interface Arrival {
  readonly from: LayoutDescription;
  /** Until then, brokers may not use this layout. */
  readonly isComplete: boolean;
}

/** All of a cluster's collections. A revision commits on partition 0 and is then copied to the rest. */
export interface Catalog {
  readonly revision: number;
  /** Random. All revisions in one layout have the same, which tells its folders from any others. */
  readonly lineage?: string;
  /** Random tokens of the latest commits, by which one whose reply was lost finds that it has landed. */
  readonly commits?: readonly string[];
  /** The last promotion in partition 0 after which a broker has gathered the latest revision. */
  readonly mendedAt?: number;
  readonly collections: readonly CatalogEntry[];
  readonly departure?: Departure;
  readonly arrival?: Arrival;
}

export function hasLeft({ departure }: Catalog): boolean {
  return departure?.phase === "moved" || departure?.phase === "retired";
}

/** The same catalog, with writes let in again if a repartition was holding them. */
export function thawed(catalog: Catalog): Catalog {
  const { departure } = catalog;
  return departure?.phase === "frozen" ? { ...catalog, departure: { ...departure, phase: "copying" } } : catalog;
}

export const EMPTY_CATALOG: Catalog = { revision: 0, collections: [] };
