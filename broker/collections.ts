import { isDeepStrictEqual } from "node:util";
import type { CollectionInfo, RenameRequest } from "../core/api.ts";
import {
  type Catalog,
  type CatalogEntry,
  type CollectionRef,
  generationOf,
  newStoreId,
  thawed,
} from "../core/catalog.ts";
import type { Deadline } from "../core/deadline.ts";
import { ConcordError, hasCode, invalid, quote } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { type CollectionDefinition, checkCollectionName, Schema } from "../core/schema.ts";
import { compareText } from "../core/text-order.ts";
import type { SharedCatalog } from "./shared-catalog.ts";

const MAX_ATTEMPTS = 6;

export interface Collection {
  readonly name: string;
  readonly ref: CollectionRef;
  readonly schema: Schema;
  readonly generation: string;
  /** The reindex under way. */
  readonly pending: { readonly generation: string; readonly schema: Schema } | undefined;
}

export function infoOf({ name, ref, schema, pending }: Collection): CollectionInfo {
  return { name, id: ref.id, ...schema.definition, ...(pending && { reindexing: true }) };
}

/**
 * This broker's view of the catalog. It may be stale, which is safe: partitions refuse a call that names
 * a collection otherwise than they know it, and the call is then made again with the latest catalog.
 */
export class Collections {
  #cached = { revision: 0, byName: new Map<string, Collection>() };

  constructor(private readonly catalog: SharedCatalog) {}

  /** Runs `work` on a collection, and again if it turns out to have changed. */
  async use<Result>(
    name: string,
    deadline: Deadline,
    work: (collection: Collection) => Promise<Result>,
  ): Promise<Result> {
    for (let attempt = 1; ;) {
      const collection = this.#byName.get(name) ?? (await this.latest(name, deadline));
      const { revision } = this.catalog.known;
      try {
        return await work(collection);
      } catch (error) {
        // A request may be wrong only for the fields that this broker last heard of.
        const mayBeStale = hasCode(error, "INVALID_ARGUMENT") || hasCode(error, "FAILED_PRECONDITION");
        if (mayBeStale && (await this.hasChanged(collection, deadline))) continue;
        if (!hasCode(error, "ABORTED")) throw error;
        if (attempt === MAX_ATTEMPTS) throw new ConcordError("UNAVAILABLE", ConcordError.from(error).message);
        await this.catchUp(deadline);
        await this.catalog.endOverdueFreeze(deadline);
        // A try that lost to a real change, such as new synonyms, is no sign of a fault. The deadline bounds those.
        const { known } = this.catalog;
        if (known.revision === revision && known.departure?.phase !== "frozen") attempt++;
        else deadline.throwIfOver();
      }
    }
  }

  /** Gets the latest catalog, and passes it to the partitions that lag. */
  async catchUp(deadline: Deadline): Promise<void> {
    await this.#refresh(deadline);
    await this.catalog.rollForward(deadline);
  }

  async hasChanged(collection: Collection, deadline: Deadline): Promise<boolean> {
    await this.#refresh(deadline).catch(() => {});
    return this.#byName.get(collection.name) !== collection;
  }

  async latest(name: string, deadline: Deadline): Promise<Collection> {
    checkCollectionName(name);
    await this.#refresh(deadline);
    return this.#require(name);
  }

  async list(deadline: Deadline): Promise<Collection[]> {
    await this.#refresh(deadline);
    return this.known;
  }

  get known(): Collection[] {
    return [...this.#byName.values()].sort((left, right) => compareText(left.name, right.name));
  }

  async put(name: string, definition: CollectionDefinition, deadline: Deadline): Promise<Collection> {
    checkCollectionName(name);
    await this.#change(deadline, ({ revision, collections }) => {
      const existing = this.#byName.get(name);
      const difference = existing?.schema.differenceFrom(new Schema(definition));
      if (difference) {
        throw new ConcordError("ALREADY_EXISTS", `the collection ${quote(name)} exists, with another ${difference}`);
      }
      if (existing) return withSynonyms(collections, existing, definition, revision + 1);
      if (collections.length >= LIMITS.collections)
        throw invalid(`a cluster has at most ${LIMITS.collections} collections`);
      return [
        ...collections,
        {
          name,
          id: newStoreId(),
          revision: revision + 1,
          definition: withoutEmptySynonyms(definition),
        },
      ];
    });
    return this.#require(name);
  }

  /** Replaces a collection's entry, under a new revision if it differs. */
  async edit(
    name: string,
    deadline: Deadline,
    edit: (entry: CatalogEntry, schema: Schema) => CatalogEntry,
  ): Promise<Collection> {
    checkCollectionName(name);
    let result!: CatalogEntry;
    await this.#change(deadline, ({ revision, collections, departure }) => {
      const { schema } = this.#require(name);
      const place = collections.findIndex((entry) => entry.name === name);
      result = edit(collections[place], schema);
      if (JSON.stringify(result) === JSON.stringify(collections[place])) return collections;
      if (result.pending && departure) {
        throw new ConcordError(
          "FAILED_PRECONDITION",
          "a reindex must wait until the repartition is finished or cancelled",
        );
      }
      result = { ...result, revision: revision + 1 };
      return collections.with(place, result);
    });
    return collectionOf(result);
  }

  async delete(name: string, deadline: Deadline): Promise<Collection> {
    const collection = await this.latest(name, deadline);
    await this.#change(deadline, ({ collections }) => collections.filter((entry) => entry.name !== name));
    return collection;
  }

  /** Renames them all in one revision, or none. */
  async rename(renames: RenameRequest["renames"], deadline: Deadline): Promise<Collection[]> {
    const newNames = new Map(renames.map(({ from, to }) => [checkCollectionName(from), checkCollectionName(to)]));
    if (new Set(newNames.values()).size < renames.length) throw invalid("renames: a name is given twice");
    await this.#change(deadline, ({ revision, collections }) => {
      for (const [from, to] of newNames) {
        if (this.#require(from).pending)
          throw new ConcordError("FAILED_PRECONDITION", `${quote(from)} is being reindexed`);
        if (this.#byName.has(to) && !newNames.has(to)) {
          throw new ConcordError("ALREADY_EXISTS", `the collection ${quote(to)} exists`);
        }
      }
      return collections.map((entry) => {
        const name = newNames.get(entry.name);
        return name === undefined ? entry : { ...entry, name, revision: revision + 1 };
      });
    });
    return renames.map(({ to }) => this.#require(to));
  }

  /** Succeeds once every partition has the edit. A repartition that was about to switch must then copy it first. */
  async #change(deadline: Deadline, edit: (catalog: Catalog) => readonly CatalogEntry[]): Promise<void> {
    const next = await this.catalog.commit(deadline, (base) => {
      const collections = edit(base);
      return collections === base.collections ? base : { ...thawed(base), collections };
    });
    await this.catalog.spread(next, deadline);
  }

  async #refresh(deadline: Deadline): Promise<void> {
    await this.catalog.refresh(deadline);
    this.catalog.checkInUse();
  }

  /** A collection stays the same object until it changes. A layout that is not in use has none. */
  get #byName(): ReadonlyMap<string, Collection> {
    const { revision, collections } = this.catalog.known;
    if (revision === this.#cached.revision) return this.#cached.byName;
    const entries = (this.catalog.isElsewhere ? [] : collections).map((entry) => {
      const known = this.#cached.byName.get(entry.name);
      const isSame = known?.ref.id === entry.id && known.ref.revision === entry.revision;
      return [entry.name, isSame ? known : collectionOf(entry)] as const;
    });
    this.#cached = { revision, byName: new Map(entries) };
    return this.#cached.byName;
  }

  #require(name: string): Collection {
    const collection = this.#byName.get(name);
    if (!collection) throw new ConcordError("NOT_FOUND", `there is no collection ${quote(name)}`);
    return collection;
  }
}

function collectionOf(entry: CatalogEntry): Collection {
  const { name, id, revision, definition, pending } = entry;
  return {
    name,
    ref: { id, revision },
    schema: new Schema(definition),
    generation: generationOf(entry),
    pending: pending && { generation: pending.generation, schema: new Schema(pending.definition) },
  };
}

/** Synonyms are the one part of a definition that changes without a reindex, since no index depends on them. */
function withSynonyms(
  entries: readonly CatalogEntry[],
  { name, schema: { definition: stored } }: Collection,
  { synonyms }: CollectionDefinition,
  revision: number,
): readonly CatalogEntry[] {
  if (!synonyms || isDeepStrictEqual(synonyms, stored.synonyms ?? [])) return entries;
  const definition = withoutEmptySynonyms({ ...stored, synonyms });
  return entries.map((entry) => (entry.name === name ? { ...entry, revision, definition } : entry));
}

export function withoutEmptySynonyms({ synonyms, ...definition }: CollectionDefinition): CollectionDefinition {
  return synonyms?.length ? { ...definition, synonyms } : definition;
}
