import type { Client } from "@grpc/grpc-js";
import { Deadline } from "../../core/deadline.ts";
import { ConcordError } from "../../core/errors.ts";
import type { Dial } from "../../core/replication/peer.ts";
import { BACKEND_METHODS, PROTOCOL_VERSION } from "../../proto/backend-service.ts";
import { connect } from "../../proto/channels.ts";
import type { Credentials } from "../../proto/credentials.ts";
import { callUnary } from "../../proto/methods.ts";
import { type Lane, RemotePartition } from "../../proto/remote-partition.ts";

const DESCRIBE_TIMEOUT_MS = 10_000;

/** Reaches replicas over gRPC. Whatever is wrong with an address or its credentials shows as UNAVAILABLE on each call. */
export function dialWith(credentials: Credentials | undefined): Dial {
  return (address, folderId) => new RemoteReplica(address, folderId, credentials);
}

class RemoteReplica extends RemotePartition {
  readonly #clients: Partial<Record<Lane, Client>> = {};
  #isClosed = false;

  constructor(
    private readonly address: string,
    folderId: string,
    private readonly credentials: Credentials | undefined,
  ) {
    super(async (lane) => {
      try {
        return { client: await this.#checkedClient(lane), folderId };
      } catch (cause) {
        throw new ConcordError("UNAVAILABLE", ConcordError.from(cause).message, { cause });
      }
    });
  }

  override close(): void {
    this.#isClosed = true;
    super.close();
    for (const client of Object.values(this.#clients)) client.close();
  }

  async #checkedClient(lane: Lane): Promise<Client> {
    if (this.#isClosed) throw new Error("the connection was closed");
    this.#clients[lane] ??= connect(this.address, this.credentials);
    const client = this.#clients[lane];
    const { protocolVersion } = await callUnary(
      client,
      BACKEND_METHODS.describe,
      {},
      new Deadline(DESCRIBE_TIMEOUT_MS),
    );
    if (protocolVersion === PROTOCOL_VERSION) return client;
    throw new Error(`it speaks protocol version ${protocolVersion}, and this process version ${PROTOCOL_VERSION}`);
  }
}
