import { type Client, Metadata } from "@grpc/grpc-js";
import type { Catalog } from "../core/catalog.ts";
import type { Deadline } from "../core/deadline.ts";
import { fromPlainError } from "../core/errors.ts";
import type {
  ChangesPage,
  ChangesRequest,
  Lease,
  PartitionReport,
  PinRequest,
  RebuildReport,
  RebuildRequest,
  WriteReply,
  WriteRequest,
} from "../core/partition.ts";
import type { ReadName, ReadReply, ReadRequest } from "../core/reads.ts";
import type { FollowReply, FollowRequest, MirrorRequest, Peer } from "../core/replication/peer.ts";
import {
  BACKEND_METHODS,
  callFrame,
  encodeRead,
  FOLDER_HEADER,
  type PlainCall,
  type Reply,
} from "./backend-service.ts";
import { CallingStream } from "./calling-stream.ts";
import { openStream } from "./methods.ts";

/** A connection to the backend that has just shown itself to be the right one. */
export interface CheckedConnection {
  readonly client: Client;
  readonly folderId: string;
}

/** Bulk writes get a connection of their own, so that searches never queue behind them. */
export type Lane = "searches" | "writes";

/** A partition in another process. */
export class RemotePartition implements Peer {
  readonly #streams: Partial<Record<Lane, CallingStream<Reply>>> = {};
  #lastLease = 0;

  /** `reach` runs before every new stream. */
  constructor(private readonly reach: (lane: Lane) => Promise<CheckedConnection>) {}

  pin({ collection, version, keepMs, isBrief, feed }: PinRequest): Lease {
    // A lease lives and dies with its stream.
    const stream = this.#stream("searches");
    this.#lastLease = (this.#lastLease % 0x3fffffff) + 1;
    const pin = { lease: isBrief ? 0 : this.#lastLease, collection, version, keepMs, feed };
    return {
      read: <Name extends ReadName>(name: Name, body: ReadRequest<Name>, deadline: Deadline) => {
        const frameOf = (tag: number) =>
          callFrame({ tag, timeoutMs: timeoutOf(deadline), pin }, encodeRead(name, body));
        return stream.call(frameOf, deadline).then((replies) => {
          const reply = onlyReply(replies);
          return { version: reply.version, work: reply.work, result: reply[name] } as ReadReply<Name>;
        });
      },
      release: () => isBrief || stream.notify(callFrame({ release: pin.lease })),
    };
  }

  async ticket(deadline: Deadline): Promise<string> {
    return (await exchange(this.#stream("writes"), { ticket: true }, deadline)).ticket as string;
  }

  async write(request: WriteRequest, deadline: Deadline): Promise<WriteReply> {
    const write = { ...request, ids: [...request.ids] };
    return (await exchange(this.#stream("writes"), { write }, deadline)).write as WriteReply;
  }

  async rebuild(rebuild: RebuildRequest, deadline: Deadline): Promise<RebuildReport> {
    return (await exchange(this.#stream("searches"), { rebuild }, deadline)).rebuild as RebuildReport;
  }

  async changes(changes: ChangesRequest, deadline: Deadline): Promise<ChangesPage> {
    return (await exchange(this.#stream("writes"), { changes }, deadline)).changes as ChangesPage;
  }

  async status(deadline: Deadline): Promise<PartitionReport> {
    return (await exchange(this.#stream("searches"), { status: true }, deadline)).status as PartitionReport;
  }

  async catalog(deadline: Deadline): Promise<Catalog> {
    return JSON.parse((await exchange(this.#stream("searches"), { catalog: true }, deadline)).catalog as string);
  }

  async putCatalog(catalog: Catalog, commit: boolean, deadline: Deadline): Promise<void> {
    await exchange(this.#stream("searches"), { putCatalog: { catalog: JSON.stringify(catalog), commit } }, deadline);
  }

  async probe(deadline: Deadline): Promise<void> {
    await exchange(this.#stream("searches"), { probe: true }, deadline);
  }

  async follow(follow: FollowRequest, deadline: Deadline): Promise<FollowReply> {
    return (await exchange(this.#stream("writes"), { follow }, deadline)).follow as FollowReply;
  }

  async mirror(mirror: MirrorRequest, deadline: Deadline): Promise<void> {
    await exchange(this.#stream("writes"), { mirror }, deadline);
  }

  close(): void {
    for (const stream of Object.values(this.#streams)) stream.close();
  }

  #stream(lane: Lane): CallingStream<Reply> {
    const current = this.#streams[lane];
    if (current && !current.closed) return current;
    const opening = this.reach(lane).then(({ client, folderId }) => {
      const metadata = new Metadata();
      metadata.set(FOLDER_HEADER, folderId);
      return openStream(client, BACKEND_METHODS.exchange, metadata);
    });
    this.#streams[lane] = new CallingStream<Reply>(opening, (tag) => callFrame({ tag, cancel: true }));
    return this.#streams[lane];
  }
}

function exchange(stream: CallingStream<Reply>, call: PlainCall, deadline: Deadline): Promise<Reply> {
  return stream.call((tag) => callFrame({ ...call, tag, timeoutMs: timeoutOf(deadline) }), deadline).then(onlyReply);
}

function timeoutOf({ remainingMs }: Deadline): number {
  return Math.max(1, Math.ceil(remainingMs));
}

function onlyReply(replies: Reply[]): Reply {
  if (replies[0].error) throw fromPlainError(replies[0].error);
  return replies[0];
}
