import { ConcordError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Snapshot } from "./snapshot.ts";

/** Snapshots that outlive a request, for cursors and exports. Each goes once it has been idle long enough. */
export class KeptSnapshots {
  /** Least recently used first. */
  readonly #kept = new Map<string, { snapshot: Snapshot; timer: NodeJS.Timeout }>();

  get size(): number {
    return this.#kept.size;
  }

  keep(snapshot: Snapshot, idleMs: number): void {
    snapshot.retain();
    this.#drop(snapshot.version);
    const timer = setTimeout(() => this.#drop(snapshot.version), idleMs).unref();
    this.#kept.set(snapshot.version, { snapshot, timer });
    const [oldest] = this.#kept.keys();
    if (this.#kept.size > LIMITS.keptSnapshots) this.#drop(oldest);
  }

  find(version: string): Snapshot | undefined {
    return this.#kept.get(version)?.snapshot;
  }

  /** A kept snapshot, which the caller releases. */
  pin(version: string, idleMs: number): Snapshot {
    const snapshot = this.find(version);
    if (!snapshot) throw snapshotIsGone();
    this.keep(snapshot, idleMs);
    return snapshot.retain();
  }

  close(): void {
    for (const version of this.#kept.keys()) this.#drop(version);
  }

  #drop(version: string): void {
    const entry = this.#kept.get(version);
    this.#kept.delete(version);
    clearTimeout(entry?.timer);
    entry?.snapshot.release();
  }
}

export function snapshotIsGone(): ConcordError {
  return new ConcordError(
    "FAILED_PRECONDITION",
    "the snapshot is gone: it was idle too long, or the backend restarted",
  );
}
