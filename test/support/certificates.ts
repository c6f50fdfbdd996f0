import { generate } from "selfsigned";

const SIGNING = { keyType: "ec", algorithm: "sha256" } as const;

/** A new private authority, and a certificate from it for an IP address. */
export async function privateAuthority(ip = "127.0.0.1") {
  const authority = await generate([{ name: "commonName", value: "Test authority" }], {
    ...SIGNING,
    extensions: [{ name: "basicConstraints", cA: true }],
  });
  const leaf = await generate([{ name: "commonName", value: "Test server" }], {
    ...SIGNING,
    ca: { key: authority.private, cert: authority.cert },
    extensions: [{ name: "subjectAltName", altNames: [{ type: 7, ip }] }],
  });
  return { ca: authority.cert, certificate: { cert: leaf.cert, key: leaf.private } };
}
