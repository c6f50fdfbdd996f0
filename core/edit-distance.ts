/**
 * Distances from one word to others, in code points. An edit is an insertion, a deletion, a change, or a swap of
 * neighbours. Only the band of the table within `limit` of the diagonal is worked out.
 */
export class EditDistance {
  readonly #word: number[];
  readonly #width: number;
  readonly #table: Uint8Array;

  constructor(
    word: string,
    private readonly limit: number,
  ) {
    this.#word = Array.from(word, (character) => character.codePointAt(0) as number);
    this.#width = this.#word.length + 1;
    this.#table = new Uint8Array(this.#width * (this.#width + limit + 1)).fill(limit + 1);
    for (let column = 0; column <= Math.min(limit, this.#word.length); column++) this.#table[column] = column;
  }

  /** Anything above the limit means just that. */
  to(text: string): number {
    let depth = 0;
    for (let at = 0, previous = -1; at < text.length; depth++) {
      const codePoint = text.codePointAt(at) as number;
      if (this.#fillRow(depth, codePoint, previous) > this.limit) return this.limit + 1;
      at += codePoint > 0xffff ? 2 : 1;
      previous = codePoint;
    }
    return this.#table[depth * this.#width + this.#word.length];
  }

  /** Works out the row for the other word's character at `depth`, and returns its least entry. */
  #fillRow(depth: number, codePoint: number, previous: number): number {
    const word = this.#word;
    const table = this.#table;
    const row = (depth + 1) * this.#width;
    const above = row - this.#width;
    let least = Math.min(depth + 1, this.limit + 1);
    table[row] = least;
    const last = Math.min(word.length, depth + 1 + this.limit);
    for (let column = Math.max(1, depth + 1 - this.limit); column <= last; column++) {
      const changed = table[above + column - 1] + (word[column - 1] === codePoint ? 0 : 1);
      let distance = Math.min(changed, table[above + column] + 1, table[row + column - 1] + 1);
      if (column > 1 && word[column - 2] === codePoint && word[column - 1] === previous) {
        distance = Math.min(distance, table[above - this.#width + column - 2] + 1);
      }
      table[row + column] = distance;
      if (distance < least) least = distance;
    }
    return least;
  }
}
