import { hashId } from "../../core/ids.ts";

/** The same seed gives the same choices on every machine. */
export class SeededRandom {
  #draws = 0;

  constructor(private readonly seed: number) {}

  /** From `least` to `most`, both included. */
  integer(least: number, most: number): number {
    return least + (this.#next() % (most - least + 1));
  }

  /** From 0 up to but not including 1. */
  fraction(): number {
    return this.#next() / 2 ** 32;
  }

  /** The wait for the next of events that come independently, `rate` of them in a unit of time. */
  wait(rate: number): number {
    return -Math.log(1 - this.fraction()) / rate;
  }

  oneIn(count: number): boolean {
    return this.integer(1, count) === 1;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.integer(0, items.length - 1)];
  }

  #next(): number {
    return hashId(`${this.seed}:${this.#draws++}`);
  }
}
