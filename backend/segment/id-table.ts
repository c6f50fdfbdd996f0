import { compareIds } from "../../core/ids.ts";
import { ByteReader, ByteWriter, encodeVarints } from "../storage/bytes.ts";
import type { Extent, PagedFileWriter } from "../storage/paged-file.ts";
import { firstWhere } from "./blocks.ts";
import { scratchBytes } from "./scratch.ts";
import { StringTable, StringTableWriter } from "./string-table.ts";

export interface IdsMetadata {
  readonly extent: Extent;
  readonly lowest: string;
  readonly highest: string;
}

/** `docs` lists every document once. The nearer it is to id order, the less sorting there is. */
export function writeIds(file: PagedFileWriter, ids: readonly string[], docs: number[]): IdsMetadata {
  docs.sort((left, right) => compareIds(ids[left], ids[right]));
  const output = new ByteWriter(256, scratchBytes);
  tableOf(ids).finish(output);
  output.bytes(encodeVarints(docs));
  return { extent: file.add(output.view()), lowest: ids[docs[0]], highest: ids[docs[docs.length - 1]] };
}

function tableOf(ids: readonly string[]): StringTableWriter {
  const table = new StringTableWriter();
  for (const id of ids) table.add(id);
  return table;
}

/** A segment's ids. Documents keep their order of arrival, and ties are broken by each id's rank. */
export class IdTable {
  readonly #ids: StringTable;
  readonly docsByRank: Int32Array;
  readonly ranks: Int32Array;

  constructor(bytes: Buffer) {
    const input = new ByteReader(bytes);
    this.#ids = new StringTable(input);
    const { count } = this.#ids;
    this.docsByRank = input.varints(count);
    this.ranks = new Int32Array(count);
    for (let rank = 0; rank < count; rank++) this.ranks[this.docsByRank[rank]] = rank;
  }

  at(doc: number): string {
    return this.#ids.at(doc);
  }

  atEach(docs: readonly number[]): string[] {
    return this.#ids.atEach(docs);
  }

  /** How many of the ids are not above this one. */
  countUpTo(id: string): number {
    return firstWhere(this.ranks.length, (rank) => compareIds(this.at(this.docsByRank[rank]), id) > 0);
  }

  /** The document with this id, deleted or not, or -1. */
  find(id: string): number {
    return this.#ids.indexOf(id);
  }
}
