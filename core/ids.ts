import { crc32 } from "node:zlib";
import { invalid, quote } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { compareText } from "./text-order.ts";

export type Partitioning = "mod" | "hash";

const ZERO = 48;

/** A non-negative integer without leading zeros, of any size. */
export function isIntegerId(id: string): boolean {
  if (id.length > 1 && id.charCodeAt(0) === ZERO) return false;
  for (let index = 0; index < id.length; index++) {
    const digit = id.charCodeAt(index) - ZERO;
    if (digit < 0 || digit > 9) return false;
  }
  return true;
}

/** Integers first, by value, then the other ids by code point. */
export function compareIds(left: string, right: string): number {
  const leftIsInteger = isIntegerId(left);
  if (leftIsInteger !== isIntegerId(right)) return leftIsInteger ? -1 : 1;
  if (leftIsInteger && left.length !== right.length) return left.length - right.length;
  return compareText(left, right);
}

/** CRC-32 of the UTF-8 bytes, scrambled. */
export function hashId(id: string): number {
  return scramble(crc32(id));
}

/** MurmurHash3's 32-bit finalizer. A CRC is linear, so patterned input would keep its pattern in the low bits. */
export function scramble(crc: number): number {
  let hash = crc;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

export function partitionOf(id: string, partitionCount: number, partitioning: Partitioning): number {
  if (partitioning === "hash" || !isIntegerId(id)) return hashId(id) % partitionCount;
  let remainder = 0;
  for (let index = 0; index < id.length; index++) {
    remainder = (remainder * 10 + id.charCodeAt(index) - ZERO) % partitionCount;
  }
  return remainder;
}

export function checkId(id: string): string {
  if (id === "") throw invalid("the id is empty");
  if (!id.isWellFormed()) throw invalid(`the id ${quote(id)} holds half of a surrogate pair`);
  if (id.length * 3 > LIMITS.idBytes && Buffer.byteLength(id) > LIMITS.idBytes) {
    throw invalid(`the id ${quote(id)} is longer than the limit of ${LIMITS.idBytes} bytes`);
  }
  return id;
}
