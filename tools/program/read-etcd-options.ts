import type { EtcdOptions } from "../../cluster/replicas/etcd-options.ts";
import { invalid } from "../../core/errors.ts";
import type { EtcdFlags } from "./etcd-flags.ts";
import { readAuthority, readCertificate, readSecretFile } from "./read-credentials.ts";

/** Nothing without `--etcd`. */
export function etcdOptions(flags: EtcdFlags): EtcdOptions | undefined {
  const { etcd, cluster, etcdUser: username, etcdPasswordFile: file, allowPlaintext } = flags;
  if (etcd === undefined) return undefined;
  if (etcd.length === 0) throw invalid("--etcd names no member");
  const password =
    file === undefined ? flags.etcdPassword : readSecretFile("etcd-password-file", file).replace(/\r?\n$/, "");
  if ((username === undefined) !== (password === undefined)) throw invalid("give both --etcd-user and its password");
  const certificate = readCertificate("etcd", flags.etcdCert, flags.etcdKey);
  return {
    // etcd's own flags and output give its members as URLs.
    endpoints: etcd.map((member) => member.replace(/^https?:\/\/|\/$/g, "")),
    cluster,
    tls: flags.etcdTls || certificate !== undefined || etcd.some((member) => member.startsWith("https://")),
    ca: readAuthority("etcd-ca", flags.etcdCa),
    certificate,
    login: username === undefined ? undefined : { username, password: password as string },
    allowPlaintext,
  };
}
