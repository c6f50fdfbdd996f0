import { countBits, hasBit, listBits, newBitset, setBit } from "./blocks.ts";

const REMEMBERED_DOCS = 1024;
const NO_DOCS = new Int32Array(0);

/** The deleted documents of one segment at one moment. Deleting more makes a new one. */
export class Deletions {
  constructor(
    readonly bits: Int32Array,
    readonly count = countBits(bits),
    /** The last to be deleted, in that order, by which what was counted a moment ago is brought up to date. */
    readonly latest: Int32Array = NO_DOCS,
  ) {}

  static none(docCount: number): Deletions {
    return new Deletions(newBitset(docCount), 0);
  }

  has(doc: number): boolean {
    return hasBit(this.bits, doc);
  }

  /** `docs` are distinct and live. */
  with(docs: Int32Array): Deletions {
    const bits = this.bits.slice();
    for (const doc of docs) setBit(bits, doc);
    const added = docs.subarray(-REMEMBERED_DOCS);
    const latest = new Int32Array(Math.min(this.latest.length + added.length, REMEMBERED_DOCS));
    latest.set(this.latest.subarray(this.latest.length + added.length - latest.length));
    latest.set(added, latest.length - added.length);
    return new Deletions(bits, this.count + docs.length, latest);
  }

  /** The documents deleted since an earlier moment. */
  since(earlier: Deletions): Int32Array {
    const docs = new Int32Array(this.count - earlier.count);
    if (docs.length === 0) return docs;
    const added = this.bits.map((word, index) => word & ~earlier.bits[index]);
    listBits(added, docs);
    return docs;
  }
}
