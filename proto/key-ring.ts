import { hash, timingSafeEqual } from "node:crypto";

const digestOf = (key: string) => hash("sha256", key, "buffer");

/** The keys that a server accepts. It keeps only their digests, which have one length and are safe to print. */
export class KeyRing {
  readonly #digests: readonly Buffer[];

  constructor(keys: readonly string[] = []) {
    this.#digests = keys.map(digestOf);
  }

  get isEmpty(): boolean {
    return this.#digests.length === 0;
  }

  /** Takes the same time whichever key matches, and however nearly. */
  accepts(authorization: unknown): boolean {
    const key = typeof authorization === "string" ? /^Bearer +(\S+)$/i.exec(authorization)?.[1] : undefined;
    if (key === undefined) return false;
    const digest = digestOf(key);
    return this.#digests.filter((known) => timingSafeEqual(known, digest)).length > 0;
  }
}
