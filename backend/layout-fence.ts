import { setTimeout as sleep } from "node:timers/promises";
import { type Catalog, hasLeft } from "../core/catalog.ts";
import { ConcordError } from "../core/errors.ts";

/** A held write then goes back to its broker, which finds out whether the freeze has been abandoned. */
const HOLD_MS = 250;

/** What a repartition lets a partition of the old layout do. It follows the saved catalog, so it outlasts a crash. */
export class LayoutFence {
  isFrozen = false;
  #hasLeft = false;
  #change = Promise.withResolvers<void>();

  /** Call it in the turn in which a saved catalog takes effect. */
  follow(catalog: Catalog): void {
    this.isFrozen = catalog.departure?.phase === "frozen";
    this.#hasLeft = hasLeft(catalog);
    this.#change.resolve();
    this.#change = Promise.withResolvers();
  }

  /** Waits a little for a freeze to end. */
  async hold(): Promise<void> {
    await Promise.race([this.#change.promise, sleep(HOLD_MS)]);
  }

  checkOwned(): void {
    if (this.#hasLeft) throw new ConcordError("ABORTED", "the cluster has been repartitioned");
  }

  /** The write must be queued in the same turn. */
  checkWritable(): void {
    this.checkOwned();
    if (this.isFrozen) throw new ConcordError("ABORTED", "writes are waiting for a repartition to switch");
  }
}
