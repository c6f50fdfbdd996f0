import { ConcordError } from "./errors.ts";
import { DEFAULTS } from "./limits.ts";

/** Each kind of call has room of its own, so that a flood of one starves no other. */
export const CALL_KINDS = ["searches", "changes", "reports"] as const;

export type CallKind = (typeof CALL_KINDS)[number];

export interface QueueLimits {
  readonly queueCalls?: number;
  readonly queueBytes?: number;
}

/** Bounds the calls that a server holds, from before their bodies are read until they are answered. */
export class RequestQueue {
  readonly held: Record<CallKind, { calls: number; bytes: number }> = {
    searches: { calls: 0, bytes: 0 },
    changes: { calls: 0, bytes: 0 },
    reports: { calls: 0, bytes: 0 },
  };
  /** The refusals are made once, because a stack trace would be most of what shedding a call costs. */
  readonly overloaded: ConcordError;
  readonly stopping: ConcordError;
  readonly #maxCalls: number;
  readonly #maxBytes: number;
  readonly #drainListeners = new Set<() => void>();
  /** Set once it drains. */
  #onEmpty: (() => void) | undefined;

  constructor(owner: "broker" | "backend", limits: QueueLimits = {}) {
    this.#maxCalls = limits.queueCalls ?? DEFAULTS.queueCalls;
    this.#maxBytes = limits.queueBytes ?? DEFAULTS.queueBytes;
    this.overloaded = new ConcordError("RESOURCE_EXHAUSTED", `the ${owner} is overloaded; try again later`);
    this.stopping = new ConcordError("UNAVAILABLE", `the ${owner} is shutting down`);
  }

  get isDraining(): boolean {
    return this.#onEmpty !== undefined;
  }

  /** Takes a call in, or returns its refusal. The last one in may overshoot, so that small calls never starve a large one. */
  enter(kind: CallKind, bytes: number): ConcordError | undefined {
    if (this.#onEmpty) return this.stopping;
    const held = this.held[kind];
    if (held.calls >= this.#maxCalls || held.bytes >= this.#maxBytes) return this.overloaded;
    held.calls++;
    held.bytes += bytes;
    return undefined;
  }

  /** For a call whose size was not known. It may grow while the other calls leave room, or else gets its refusal. */
  resize(kind: CallKind, from: number, to: number): ConcordError | undefined {
    const held = this.held[kind];
    if (to > from && held.bytes - from >= this.#maxBytes) return this.overloaded;
    held.bytes += to - from;
    return undefined;
  }

  leave(kind: CallKind, bytes: number): void {
    this.held[kind].calls--;
    this.held[kind].bytes -= bytes;
    if (this.#onEmpty) this.#reportIfEmpty();
  }

  /** Refuses every later call, and resolves when the last one has left. */
  drain(): Promise<void> {
    return new Promise((resolve) => {
      this.#onEmpty = resolve;
      for (const listener of this.#drainListeners) listener();
      this.#reportIfEmpty();
    });
  }

  /** For streams, which would otherwise stay open for ever. Returns a function that stops the listening. */
  onDrain(listener: () => void): () => void {
    if (this.isDraining) queueMicrotask(listener);
    else this.#drainListeners.add(listener);
    return () => this.#drainListeners.delete(listener);
  }

  #reportIfEmpty(): void {
    if (CALL_KINDS.every((kind) => this.held[kind].calls === 0)) this.#onEmpty?.();
  }
}
