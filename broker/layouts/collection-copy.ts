import { isDeepStrictEqual } from "node:util";
import type { CatalogEntry, CollectionRef } from "../../core/catalog.ts";
import type { Deadline } from "../../core/deadline.ts";
import { ConcordError, hasCode, quote } from "../../core/errors.ts";
import { Mirror, type MirrorSource, type MirrorTarget } from "../../core/mirror.ts";
import { type Layout, partitionIn } from "../../core/partition.ts";
import type { Checksum, Totals } from "../../core/reads.ts";
import { Schema } from "../../core/schema.ts";
import { partitionFailure } from "../partition-failure.ts";
import { withPinned } from "../pinned-partitions.ts";

/** One collection in one layout. */
interface Side {
  readonly layout: Layout;
  readonly entry: CatalogEntry;
}

interface Contents {
  readonly checksums: readonly Checksum[];
  readonly totals: readonly Totals[];
}

/** One collection on its way from one layout to another. */
export class CollectionCopy {
  /** A copy that has failed cannot go on. Another takes its place. */
  hasFailed = false;
  readonly #mirror: Mirror;

  constructor(
    readonly from: Side,
    readonly to: Side,
    step: () => Deadline,
  ) {
    const { partitioning } = new Schema(from.entry.definition);
    const targetOf = (id: string) => partitionIn(to.layout, id, partitioning);
    this.#mirror = new Mirror({ sources: endsOf(from), targets: endsOf(to), targetOf, step });
  }

  get copied(): number {
    return this.#mirror.copied;
  }

  async catchUp(): Promise<void> {
    try {
      await this.#mirror.catchUp();
    } catch (cause) {
      this.hasFailed = true;
      const isLost = hasCode(cause, "FAILED_PRECONDITION");
      throw isLost ? new ConcordError("ABORTED", ConcordError.from(cause).message, { cause }) : cause;
    }
  }

  /** Reads what both sides have stored and indexed, and says how they differ. That is final only if writes are held. */
  async difference(deadline: Deadline): Promise<string | undefined> {
    const [old, fresh] = await Promise.all([this.#contents(this.from, deadline), this.#contents(this.to, deadline)]);
    const name = quote(this.from.entry.name);
    const wanted = sumOf(old.checksums.map(({ documents }) => documents));
    const wantedSums = sumOf(old.checksums.map(({ sums }) => sums));
    for (const [partition, { documents, sums }] of fresh.checksums.entries()) {
      const where = `new partition ${partition} (${this.to.layout.address(partition)})`;
      const held = fresh.totals[partition].documents;
      if (held !== wanted[partition]) return `${where} has ${held} documents of ${name}, not ${wanted[partition]}`;
      if (documents[partition] !== held || sums[partition] !== wantedSums[partition] % 2 ** 32) {
        return `${where} has other documents of ${name} than the old partitions`;
      }
    }
    const tokens = ({ totals }: Contents) => sumOf(totals.map((it) => [...it.fieldDocuments, ...it.fieldTokens]));
    if (!isDeepStrictEqual(tokens(old), tokens(fresh)))
      return `the new backends analyze the text of ${name} differently`;
    return undefined;
  }

  #contents({ layout, entry }: Side, deadline: Deadline): Promise<Contents> {
    const partitionCount = this.to.layout.partitions.length;
    return withPinned(layout, { collection: refOf(entry), keepMs: 0 }, deadline, async (pinned) => ({
      checksums: await pinned.readAll("checksum", { partitionCount }),
      totals: await pinned.readAll("statistics", { terms: [], fields: [] }),
    }));
  }
}

function sumOf(rows: readonly (readonly number[])[]): number[] {
  return rows[0].map((_, column) => rows.reduce((sum, row) => sum + row[column], 0));
}

function refOf({ id, revision }: CatalogEntry): CollectionRef {
  return { id, revision };
}

/** The partitions, with errors that name them. */
function endsOf({ layout, entry }: Side): (MirrorSource & MirrorTarget)[] {
  return layout.partitions.map((partition, index) => {
    const named = (error: unknown) => Promise.reject(partitionFailure(layout, index, error));
    return {
      collection: refOf(entry),
      partition: {
        changes: (request, deadline) => partition.changes(request, deadline).catch(named),
        ticket: (deadline) => partition.ticket(deadline).catch(named),
        write: (request, deadline) => partition.write(request, deadline).catch(named),
        pin(request) {
          const lease = partition.pin(request);
          return {
            read: (name, body, deadline) => lease.read(name, body, deadline).catch(named),
            release: () => lease.release(),
          };
        },
      },
    } satisfies MirrorSource & MirrorTarget;
  });
}
