import { hash } from "node:crypto";

/** Tells whether a document is still the one that was read, or equals another partition's. */
export function digestOf(document: string | Buffer): string {
  return hash("sha256", document, "base64url").slice(0, 22);
}
