/** The flags for keys and TLS. A key itself is never an argument, which every user of a machine can read. */
import { type Command, Option } from "commander";
import { invalid } from "../../core/errors.ts";
import { variableOf } from "./environment.ts";

export interface PlaintextFlag {
  readonly allowPlaintext?: boolean;
}

export interface KeyFlags extends PlaintextFlag {
  readonly key?: string;
  readonly keyFile?: string;
  readonly tls?: boolean;
  readonly tlsCa?: string;
}

export interface CertificateFlags extends PlaintextFlag {
  readonly tlsCert?: string;
  readonly tlsKey?: string;
}

export interface BrokerKeyFlags {
  readonly adminKey?: string;
  readonly adminKeyFile?: string;
  readonly searchKey?: string;
  readonly searchKeyFile?: string;
}

export interface SecretFlags extends PlaintextFlag {
  readonly secret?: string;
  readonly secretFile?: string;
  readonly backendCa?: string;
}

/** Adds `--NAME-file`, and a hidden `--NAME` that only the environment may set. */
export function addSecretFlag(command: Command, name: string, description: string): Command {
  const variable = variableOf(name);
  return command
    .option(`--${name}-file <file>`, `${description}; or set ${variable}`)
    .addOption(new Option(`--${name} <value>`).hideHelp())
    .on(`option:${name}`, () => {
      throw invalid(`other users can read a command's arguments; set ${variable}, or use --${name}-file`);
    });
}

export function addKeyFlags(command: Command): Command {
  return addSecretFlag(command, "key", "the key to show the broker")
    .option("--tls", "call the broker over TLS")
    .option("--tls-ca <file>", "call the broker over TLS, trusting this authority")
    .option("--allow-plaintext", "send the key to another machine without TLS");
}

export function addCertificateFlags(command: Command): Command {
  return command
    .option("--tls-cert <file>", "serve TLS with this certificate chain, in PEM")
    .option("--tls-key <file>", "the certificate's private key, in PEM")
    .option("--allow-plaintext", "listen and call beyond loopback without TLS");
}

export function addBrokerKeyFlags(command: Command): Command {
  addSecretFlag(command, "admin-key", "keys that may do everything, one a line");
  return addSecretFlag(command, "search-key", "keys that may only search, one a line");
}

export function addSecretFlags(command: Command): Command {
  return addSecretFlag(command, "secret", "the secret that brokers and backends share");
}

export function addBackendCaFlag(command: Command): Command {
  return command.option("--backend-ca <file>", "call backends over TLS, trusting this authority");
}
