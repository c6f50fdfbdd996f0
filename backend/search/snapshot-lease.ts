import type { Deadline } from "../../core/deadline.ts";
import { ConcordError } from "../../core/errors.ts";
import type { Lease } from "../../core/partition.ts";
import type { ReadName, ReadReply, ReadRequest, ReadResult } from "../../core/reads.ts";
import type { SegmentCache } from "../segment/segment-cache.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { annotate } from "./annotate.ts";
import { checksum } from "./checksum.ts";
import { collect } from "./collect.ts";
import { fetch, scan } from "./documents.ts";
import { FacetTables } from "./facets/facet-tables.ts";
import { matches } from "./matches.ts";
import { statistics } from "./statistics.ts";
import { Meter, type Steps } from "./steps.ts";

type Reader<Name extends ReadName> = (
  snapshot: Snapshot,
  request: ReadRequest<Name>,
  meter: Meter,
  tables: FacetTables,
) => Steps<ReadResult<Name>>;

const READERS: { [Name in ReadName]: Reader<Name> } = {
  statistics,
  collect,
  countValues: (_, request, meter, tables) => tables.countValues(request, meter),
  listValues: (_, request, meter, tables) => tables.listValues(request, meter),
  fetch,
  annotate,
  scan,
  matches,
  checksum,
};

export class SnapshotLease implements Lease {
  readonly #tables = new FacetTables();
  #pinning: Promise<Snapshot> | undefined;
  #snapshot: Snapshot | undefined;
  #running = 0;
  #isReleased = false;

  constructor(
    private readonly pin: () => Promise<Snapshot>,
    private readonly cache: SegmentCache,
  ) {}

  async read<Name extends ReadName>(
    name: Name,
    request: ReadRequest<Name>,
    deadline: Deadline,
  ): Promise<ReadReply<Name>> {
    if (this.#isReleased) throw new ConcordError("ABORTED", "the lease has ended");
    this.#running++;
    try {
      this.#pinning ??= this.pin();
      this.#snapshot ??= await this.#pinning;
      const meter = new Meter(deadline, this.cache);
      const result = await meter.run(READERS[name](this.#snapshot, request, meter, this.#tables));
      return { version: this.#snapshot.version, work: meter.work, result };
    } finally {
      this.#running--;
      this.#letGoIfDone();
    }
  }

  release(): void {
    this.#isReleased = true;
    this.#letGoIfDone();
  }

  /** A read that is still under way keeps the files open. */
  #letGoIfDone(): void {
    if (!this.#isReleased || this.#running > 0) return;
    this.#snapshot?.release();
    this.#snapshot = undefined;
  }
}
