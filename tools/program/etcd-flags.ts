import { type Command, InvalidArgumentError } from "commander";
import { addSecretFlag, type PlaintextFlag } from "./access-flags.ts";
import { commaSeparated, notEmpty } from "./flags.ts";

export interface EtcdFlags extends PlaintextFlag {
  readonly etcd?: string[];
  readonly cluster: string;
  readonly etcdTls?: boolean;
  readonly etcdCa?: string;
  readonly etcdCert?: string;
  readonly etcdKey?: string;
  readonly etcdUser?: string;
  readonly etcdPassword?: string;
  readonly etcdPasswordFile?: string;
}

export function addEtcdFlags(command: Command): Command {
  command
    .option("--etcd <host:port,...>", "the members of the etcd that holds a cluster with replicas", commaSeparated)
    .option("--cluster <name>", "tells apart the clusters in one etcd", clusterName, "default")
    .option("--etcd-tls", "call etcd over TLS")
    .option("--etcd-ca <file>", "call etcd over TLS, trusting this authority")
    .option("--etcd-cert <file>", "the client certificate to show etcd, in PEM")
    .option("--etcd-key <file>", "that certificate's private key, in PEM")
    .option("--etcd-user <name>", "the user to log in to etcd as", notEmpty);
  return addSecretFlag(command, "etcd-password", "that user's password");
}

function clusterName(text: string): string {
  if (/^[\w.-]+$/.test(text)) return text;
  throw new InvalidArgumentError("Expected letters, digits and ._-");
}
