/** Reads keys and certificates. No error quotes a value or a file's name, since a key is easily given in its place. */
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Certificate, Credentials, ServerSecurity } from "../../cluster/addresses.ts";
import { ConcordError, invalid } from "../../core/errors.ts";
import type { CertificateFlags, KeyFlags, SecretFlags } from "./access-flags.ts";
import { variableOf } from "./environment.ts";

const SHORTEST_KEY = 16;

export function clientCredentials({ key, keyFile, tls, tlsCa, allowPlaintext }: KeyFlags): Credentials {
  return { key: readKeys("key", key, keyFile)[0], tls, ca: readAuthority("tls-ca", tlsCa), allowPlaintext };
}

/** A backend accepts them all. */
export function backendSecrets({ secret, secretFile }: SecretFlags): string[] {
  return readKeys("secret", secret, secretFile);
}

/** For calling backends, with the first secret. */
export function backendCredentials(flags: SecretFlags): Credentials {
  const { backendCa, allowPlaintext } = flags;
  return { key: backendSecrets(flags)[0], ca: readAuthority("backend-ca", backendCa), allowPlaintext };
}

export function serverSecurity({ tlsCert, tlsKey, allowPlaintext }: CertificateFlags): ServerSecurity {
  return { certificate: readCertificate("tls", tlsCert, tlsKey), allowPlaintext };
}

/** From `--PREFIX-cert` and `--PREFIX-key`. */
export function readCertificate(prefix: string, certFile?: string, keyFile?: string): Certificate | undefined {
  const flags = `--${prefix}-cert and --${prefix}-key`;
  if (certFile === undefined && keyFile === undefined) return undefined;
  if (certFile === undefined || keyFile === undefined) throw invalid(`give both ${flags}`);
  const certificate = {
    cert: readSecretFile(`${prefix}-cert`, certFile),
    key: readSecretFile(`${prefix}-key`, keyFile),
  };
  try {
    if (!certificate.cert || !certificate.key) throw new Error("a file is empty");
    createSecureContext(certificate);
  } catch (error) {
    const { message } = ConcordError.from(error);
    throw invalid(`${flags} are not a certificate and its unencrypted key in PEM (${message})`);
  }
  return certificate;
}

/** The keys in `--FLAG-file`, or else in the flag's variable. A source that is given must hold one. */
export function readKeys(flag: string, value: string | undefined, file: string | undefined): string[] {
  if (file !== undefined) return parseKeys(`--${flag}-file`, readSecretFile(`${flag}-file`, file));
  return value === undefined ? [] : parseKeys(variableOf(flag), value);
}

function parseKeys(source: string, text: string): string[] {
  const keys = text
    .replace(/(^|\s)#.*/g, "")
    .split(/[,\r\n]/)
    .flatMap((key) => key.trim() || []);
  if (keys.length === 0) throw invalid(`${source} holds no key`);
  for (const [at, key] of keys.entries()) {
    const which = `key ${at + 1} of ${source}`;
    if (!/^[\w.~+/-]+=*$/.test(key)) throw invalid(`${which} may hold only letters, digits and -._~+/, then =`);
    if (key.length < SHORTEST_KEY) throw invalid(`${which} is shorter than ${SHORTEST_KEY} characters`);
  }
  return keys;
}

export function readAuthority(flag: string, file: string | undefined): string | undefined {
  if (file === undefined) return undefined;
  const pem = readSecretFile(flag, file);
  try {
    new X509Certificate(pem);
  } catch {
    throw invalid(`--${flag} holds no certificate in PEM`);
  }
  return pem;
}

export function readSecretFile(flag: string, file: string): string {
  try {
    // PowerShell's `>` writes UTF-16, with a byte order mark.
    return legacyHookDecode(readFileSync(file));
  } catch (error) {
    throw invalid(`--${flag} names a file that cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
}
