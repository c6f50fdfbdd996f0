import { randomBytes } from "node:crypto";
import { ConcordError } from "../../core/errors.ts";

const REMEMBERED_IDS = 100_000;

/**
 * Keeps a delayed write from overwriting a later one.
 *
 * A broker fetches a ticket before it sends a write. If it gives up and the writer moves on, the writer's
 * next write has a higher ticket, through whichever broker. So when the old write turns up after all, it is
 * refused if any of its ids has been written under a higher ticket. A broker that is still waiting, because
 * it merely lost a race, tries again with a new one.
 */
export class WriteOrder {
  /** Tickets from before a restart are refused. */
  readonly #prefix = `${randomBytes(6).toString("base64url")}:`;
  #issued = 0;
  /** Admitted writes, oldest first. */
  readonly #recent: { readonly number: number; readonly ids: readonly string[] }[] = [];
  #recentIds = 0;
  #highestAdmitted = 0;
  #highestForgotten = 0;

  issue(): string {
    return `${this.#prefix}${++this.#issued}`;
  }

  /** Writes must then be applied in the order in which they were admitted. */
  admit(ticket: string, ids: readonly string[]): void {
    const number = Number(ticket.slice(this.#prefix.length));
    if (!ticket.startsWith(this.#prefix) || this.#isOvertaken(number, ids)) {
      throw new ConcordError("OUT_OF_RANGE", "a later write reached these documents first");
    }
    if (ids.length === 0) return;
    this.#highestAdmitted = Math.max(this.#highestAdmitted, number);
    this.#recent.push({ number, ids });
    this.#recentIds += ids.length;
    if (this.#recentIds > REMEMBERED_IDS) this.#forgetOlderHalf();
  }

  #isOvertaken(number: number, ids: readonly string[]): boolean {
    if (number > this.#highestAdmitted || ids.length === 0) return false;
    if (number <= this.#highestForgotten) return true;
    const own = new Set(ids);
    return this.#recent.some((write) => write.number >= number && write.ids.some((id) => own.has(id)));
  }

  #forgetOlderHalf(): void {
    for (const write of this.#recent.splice(0, Math.ceil(this.#recent.length / 2))) {
      this.#recentIds -= write.ids.length;
      this.#highestForgotten = Math.max(this.#highestForgotten, write.number);
    }
  }
}
