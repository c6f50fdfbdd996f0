import { crc32 } from "node:zlib";
import { type Directory, readWhole } from "./directory.ts";
import { checkFormatVersion, damaged, FORMAT_VERSION } from "./format.ts";

/** A CRC-32 of the rest, then the format version. Every format version must start this way. */
export const SEAL_BYTES = 8;

export function seal(content: Uint8Array): Buffer {
  const sealed = Buffer.allocUnsafe(SEAL_BYTES + content.length);
  sealed.set(content, SEAL_BYTES);
  return sealInPlace(sealed);
}

/** For content that was written after room for the seal. */
export function sealInPlace(sealed: Buffer): Buffer {
  sealed.writeUInt32LE(FORMAT_VERSION, 4);
  sealed.writeUInt32LE(crc32(sealed.subarray(4)), 0);
  return sealed;
}

export function isIntact(sealed: Buffer): boolean {
  return sealed.length >= SEAL_BYTES && sealed.readUInt32LE(0) === crc32(sealed.subarray(4));
}

export function unseal(path: string, sealed: Buffer): Buffer {
  if (!isIntact(sealed)) throw damaged(path, "its checksum does not match");
  checkFormatVersion(path, sealed.readUInt32LE(4));
  return sealed.subarray(SEAL_BYTES);
}

export function readSealed(directory: Directory, name: string): Buffer {
  const { path, bytes } = readWhole(directory, name);
  return unseal(path, bytes);
}

export function writeSealedJson(directory: Directory, name: string, value: object): Promise<void> {
  return directory.writeAtomically(name, seal(Buffer.from(JSON.stringify(value))));
}

export function readSealedJson<Value>(directory: Directory, name: string): Value {
  return JSON.parse(readSealed(directory, name).toString());
}
