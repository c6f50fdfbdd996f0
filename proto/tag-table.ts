const SLOTS = 256;

/**
 * Short-lived entries by rising numbers. A long-lived `Map` would do the same, but V8 links each table that a map has
 * outgrown to the next, so everything that ever passed through one survives into the old generation.
 */
export class TagTable<Entry> {
  readonly #tags = new Array<number>(SLOTS).fill(0);
  readonly #slots = new Array<Entry | undefined>(SLOTS).fill(undefined);
  /** The few entries whose slot was taken. */
  readonly #others = new Map<number, Entry>();

  get(tag: number): Entry | undefined {
    const slot = tag % SLOTS;
    return (this.#tags[slot] === tag ? this.#slots[slot] : undefined) ?? this.#others.get(tag);
  }

  set(tag: number, entry: Entry): void {
    const slot = tag % SLOTS;
    this.take(tag);
    if (this.#slots[slot] !== undefined) this.#others.set(tag, entry);
    else {
      this.#tags[slot] = tag;
      this.#slots[slot] = entry;
    }
  }

  /** Removes an entry, and returns it. */
  take(tag: number): Entry | undefined {
    const entry = this.get(tag);
    if (this.#tags[tag % SLOTS] === tag) this.#slots[tag % SLOTS] = undefined;
    if (this.#others.size > 0) this.#others.delete(tag);
    return entry;
  }

  entries(): [tag: number, entry: Entry][] {
    const entries = [...this.#others];
    for (const [slot, entry] of this.#slots.entries()) if (entry !== undefined) entries.push([this.#tags[slot], entry]);
    return entries;
  }
}
