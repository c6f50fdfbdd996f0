/** Rows that were scanned this recently keep their place. */
const IDLE_MS = 60_000;

/** Room for one column's quantized rows, which are read into it a chunk at a time. */
export interface HeldRows {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly isLoaded: Uint8Array;
  usedAt: number;
}

/**
 * Holds quantized rows within a budget. A scan visits every segment in turn, so evicting the least recently used
 * would drop each just before it is needed. Here those that fit stay, and the rest are read from their files each time.
 */
export class RowCache {
  heldBytes = 0;
  readonly #held = new Map<object, HeldRows>();

  constructor(private readonly maxBytes: number) {}

  /** Returns nothing when there is no room. The result must not be kept over a pause. */
  hold(owner: object, byteSize: number, chunkCount: number): HeldRows | undefined {
    const now = performance.now();
    const held = this.#held.get(owner);
    if (held) {
      held.usedAt = now;
      return held;
    }
    if (!this.#makeRoom(byteSize, now)) return undefined;
    const bytes = new Uint8Array(new ArrayBuffer(byteSize, { maxByteLength: byteSize }), 0, byteSize);
    const added = { bytes, isLoaded: new Uint8Array(chunkCount), usedAt: now };
    this.#held.set(owner, added);
    this.heldBytes += byteSize;
    return added;
  }

  drop(owner: object): void {
    const held = this.#held.get(owner);
    if (!held) return;
    this.#held.delete(owner);
    this.heldBytes -= held.bytes.length;
    // This returns the pages to the system now. An idle process might not collect garbage for hours.
    held.bytes.buffer.resize(0);
  }

  #makeRoom(byteSize: number, now: number): boolean {
    if (byteSize > this.maxBytes) return false;
    for (const [owner, { usedAt }] of this.#held) {
      if (this.heldBytes + byteSize <= this.maxBytes) break;
      if (now - usedAt > IDLE_MS) this.drop(owner);
    }
    return this.heldBytes + byteSize <= this.maxBytes;
  }
}
