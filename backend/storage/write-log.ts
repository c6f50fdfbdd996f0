/**
 * A header with the length of the log's acknowledged part, then records, each a length and sealed bytes.
 * The header tells a crash from damage: past that length anything may lie, and before it nothing may be wrong.
 */
import { ByteWriter } from "./bytes.ts";
import { type Directory, readWhole, type WritableFile } from "./directory.ts";
import { damaged } from "./format.ts";
import { isIntact, SEAL_BYTES, seal, sealInPlace, unseal } from "./sealed-bytes.ts";

const HEADER_BYTES = SEAL_BYTES + 4;

function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

export class WriteLog {
  #end: number;

  private constructor(
    private readonly file: WritableFile,
    end: number,
  ) {
    this.#end = end;
  }

  static async create(directory: Directory, name: string): Promise<WriteLog> {
    await directory.writeAtomically(name, seal(uint32(HEADER_BYTES)));
    return new WriteLog(await directory.openForWriting(name), HEADER_BYTES);
  }

  /** Passes each record to `replay`, in order, and leaves the log ready for more. */
  static async open(directory: Directory, name: string, replay: (record: Buffer) => void): Promise<WriteLog> {
    const { path, bytes } = readWhole(directory, name);
    const acknowledged = unseal(path, bytes.subarray(0, HEADER_BYTES)).readUInt32LE();
    let end = HEADER_BYTES;
    for (let sealed = wholeRecordAt(bytes, end); sealed; sealed = wholeRecordAt(bytes, end)) {
      replay(unseal(path, sealed));
      end += 4 + sealed.length;
    }
    if (end < acknowledged) throw damaged(path, `the record at byte ${end} is cut short or fails its checksum`);
    const file = await directory.openForWriting(name);
    // The last record may have been written and never synced, and searches are about to see it.
    await file.sync();
    return new WriteLog(file, end);
  }

  get recordBytes(): number {
    return this.#end - HEADER_BYTES;
  }

  /** One at a time. After a failure the record may or may not be replayed, and the next overwrites it. */
  async append(expectedBytes: number, writeRecord: (output: ByteWriter) => void): Promise<void> {
    const output = new ByteWriter(4 + SEAL_BYTES + expectedBytes);
    output.length = 4 + SEAL_BYTES;
    writeRecord(output);
    const framed = output.view();
    framed.writeUInt32LE(sealInPlace(framed.subarray(4)).length);
    await this.file.write(framed, this.#end);
    await this.file.sync();
    this.#end += framed.length;
    // Written after the sync and not synced itself, the header may lag behind the records but never leads.
    // Its failure is not the record's: overwriting a record that the header may cover would look like damage.
    await this.file.write(seal(uint32(this.#end)), 0).catch(() => {});
  }

  close(): Promise<void> {
    return this.file.close();
  }
}

function wholeRecordAt(log: Buffer, position: number): Buffer | undefined {
  if (position + 4 > log.length) return undefined;
  const end = position + 4 + log.readUInt32LE(position);
  const sealed = log.subarray(position + 4, end);
  return end <= log.length && isIntact(sealed) ? sealed : undefined;
}
