import type { Certificate, Credentials } from "../../proto/credentials.ts";

export interface EtcdOptions extends Omit<Credentials, "key"> {
  /** Each member's `HOST:PORT`. */
  readonly endpoints: readonly string[];
  /** Keeps the clusters that share one etcd apart. */
  readonly cluster: string;
  readonly certificate?: Certificate;
  readonly login?: { readonly username: string; readonly password: string };
}

/** What makes a backend a replica. */
export interface ReplicationOptions {
  readonly etcd: EtcdOptions;
  /** Where brokers and other replicas reach it. Default: where it listens. */
  readonly advertise?: string;
  readonly leaseMs?: number;
  /** For calling the other replicas. */
  readonly credentials?: Credentials;
}
