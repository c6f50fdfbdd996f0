import type { Server } from "@grpc/grpc-js";
import type { Deadline } from "../core/deadline.ts";
import { ConcordError, invalid, toPlainError } from "../core/errors.ts";
import type { ChangesRequest, Lease, Partition, PinRequest, RebuildRequest, WriteRequest } from "../core/partition.ts";
import type { ReadName, ReadRequest } from "../core/reads.ts";
import type { MirrorRequest, ReplicaCalls } from "../core/replication/peer.ts";
import type { CallKind, RequestQueue } from "../core/request-queue.ts";
import {
  BACKEND_METHODS,
  type Call,
  FOLDER_HEADER,
  type Identity,
  type PlainReply,
  PROTOCOL_VERSION,
  replyFrame,
} from "./backend-service.ts";
import { createServer } from "./channels.ts";
import { toGrpcStatus } from "./grpc-errors.ts";
import { requireSecret } from "./require-secret.ts";
import { type ServingStream, serveCalls } from "./serving-stream.ts";
import { TagTable } from "./tag-table.ts";
import { unary } from "./unary-handler.ts";

/** A partition that belongs to a cluster. */
export interface Member extends Partition {
  readonly identity: Identity;
  /** Only where the partition has replicas. It then takes its cluster from etcd, and never joins one. */
  readonly replica?: ReplicaCalls;
  join(members: string[]): Promise<void>;
}

type ExchangeStream = ServingStream<Call>;

const LEASE_SWEEP_MS = 5000;

/** Serves the backend protocol for one partition. */
export function createPartitionServer(member: Member, queue: RequestQueue, secrets?: readonly string[]): Server {
  // The broker has already held every request to the public limits.
  const server = createServer(-1, requireSecret(secrets));
  server.addService(BACKEND_METHODS, {
    describe: unary(BACKEND_METHODS.describe, async () => ({ protocolVersion: PROTOCOL_VERSION, ...member.identity })),
    join: unary(BACKEND_METHODS.join, ({ members }) => member.join(members).then(() => ({}))),
    exchange: (stream: ExchangeStream) => {
      const { folderId, members } = member.identity;
      if ((members.length > 0 || member.replica) && stream.metadata.get(FOLDER_HEADER)[0] === folderId)
        return serveExchange(member, queue, stream);
      stream.emit(
        "error",
        toGrpcStatus(new ConcordError("UNAVAILABLE", "this backend is not the one that was expected")),
      );
    },
  });
  return server;
}

function serveExchange(partition: Member, queue: RequestQueue, stream: ExchangeStream): void {
  const leases = new TagTable<{ lease: Lease; deadline: Deadline }>();

  function release(number: number): void {
    leases.take(number)?.lease.release();
  }

  function read(call: Call, pin: NonNullable<Call["pin"]>, deadline: Deadline): Promise<PlainReply> {
    const lease = (pin.lease !== 0 && leases.get(pin.lease)?.lease) || partition.pin(pin as PinRequest);
    // Nearly every call collects, and asking a message for its operation goes through all of its keys.
    const name = call.collect ? "collect" : (call.operation as ReadName);
    const reading = lease.read(name, call[name] as ReadRequest<ReadName>, deadline);
    if (pin.lease === 0) lease.release();
    else leases.set(pin.lease, { lease, deadline });
    return reading.then(({ version, work, result }) => {
      const reply: Record<string, unknown> = { tag: call.tag, version, work };
      reply[name] = result;
      return reply;
    });
  }

  async function perform(call: Call, deadline: Deadline): Promise<PlainReply> {
    if (call.ticket) return { ticket: await partition.ticket(deadline) };
    if (call.write) return { write: await partition.write(call.write as WriteRequest, deadline) };
    if (call.rebuild) return { rebuild: await partition.rebuild(call.rebuild as RebuildRequest, deadline) };
    if (call.changes) return { changes: await partition.changes(call.changes as ChangesRequest, deadline) };
    if (call.catalog) return { catalog: JSON.stringify(await partition.catalog(deadline)) };
    if (call.status) {
      const report = await partition.status(deadline);
      return { status: { ...report, collections: [...report.collections] } };
    }
    const { replica } = partition;
    if (replica && call.probe) return replica.probe(deadline).then(() => ({}));
    if (replica && call.follow) return { follow: await replica.follow(call.follow, deadline) };
    if (replica && call.mirror) return replica.mirror(call.mirror as MirrorRequest, deadline).then(() => ({}));
    if (!call.putCatalog) throw invalid("the call names no operation");
    await partition.putCatalog(JSON.parse(call.putCatalog.catalog), call.putCatalog.commit, deadline);
    return {};
  }

  serveCalls<Call>(stream, queue, (call, deadline, bytes) => {
    if (call.release !== null) return void release(call.release);
    const { tag, pin } = call;
    const kind: CallKind = pin ? "searches" : call.write || call.mirror ? "changes" : "reports";
    const refusal = queue.enter(kind, bytes);
    if (refusal) return Promise.resolve([replyFrame({ tag, error: toPlainError(refusal) })]);
    const leaveWith = (reply: PlainReply) => {
      queue.leave(kind, bytes);
      return [replyFrame(reply)];
    };
    return (pin ? read(call, pin, deadline) : perform(call, deadline).then((reply) => ({ ...reply, tag }))).then(
      leaveWith,
      (error) => leaveWith({ tag, error: toPlainError(error) }),
    );
  });

  // A broker that hangs must not hold snapshots for ever.
  const sweeper = setInterval(() => {
    for (const [number, { deadline }] of leases.entries()) if (deadline.remainingMs < -LEASE_SWEEP_MS) release(number);
  }, LEASE_SWEEP_MS).unref();
  stream.on("close", () => {
    clearInterval(sweeper);
    for (const [number] of leases.entries()) release(number);
  });
}
