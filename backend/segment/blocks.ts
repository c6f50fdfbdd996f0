/** A segment numbers its documents from 0. Skipping and matching work on blocks of consecutive numbers. */
export const BLOCK_SHIFT = 10;
export const BLOCK_DOCS = 1 << BLOCK_SHIFT;
/** The 32-bit words in one block's mask. */
export const BLOCK_WORDS = BLOCK_DOCS / 32;

export function blockCountOf(docCount: number): number {
  return (docCount + BLOCK_DOCS - 1) >> BLOCK_SHIFT;
}

/** One bit for each document, padded to whole blocks. */
export function newBitset(docCount: number): Int32Array {
  return new Int32Array(blockCountOf(docCount) * BLOCK_WORDS);
}

export function hasBit(bits: Int32Array, index: number): boolean {
  return (bits[index >> 5] & (1 << index)) !== 0;
}

export function setBit(bits: Int32Array, index: number): void {
  bits[index >> 5] |= 1 << index;
}

export function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

export function countBitsInWord(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The set bits of a document's word that stand before its own. */
export function countBitsBefore(word: number, doc: number): number {
  return countBitsInWord(word & ~(-1 << doc));
}

export function countBits(bits: Int32Array, firstWord = 0, endWord = bits.length): number {
  let count = 0;
  for (let word = firstWord; word < endWord; word++) count += countBitsInWord(bits[word]);
  return count;
}

/** Writes the index of each set bit into `indexes`, in order, and returns how many there are. */
export function listBits(bits: Int32Array, indexes: Int32Array, firstWord = 0, endWord = bits.length): number {
  let count = 0;
  for (let word = firstWord; word < endWord; word++) {
    for (let rest = bits[word]; rest !== 0; rest &= rest - 1) indexes[count++] = (word << 5) + lowestBit(rest);
  }
  return count;
}

/** The first index from `low` up to `high` at which the sorted values reach `target`, or `high`. */
export function lowerBound(sorted: Int32Array, target: number, low = 0, high = sorted.length): number {
  let from = low;
  let to = high;
  while (from < to) {
    const middle = (from + to) >> 1;
    if (sorted[middle] < target) from = middle + 1;
    else to = middle;
  }
  return from;
}

/** The first index below `count` for which a test holds that then keeps holding, or `count`. */
export function firstWhere(count: number, holds: (index: number) => boolean): number {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
