import { ConcordError, invalid } from "../../core/errors.ts";
import { type Log, throttled } from "../../core/log.ts";
import { type QueueLimits, RequestQueue } from "../../core/request-queue.ts";
import { KeyRing } from "../../proto/key-ring.ts";
import type { Operation } from "./operations.ts";
import { Tally } from "./tally.ts";

export interface GateOptions extends QueueLimits {
  /** With no keys of either kind, every call is allowed. */
  readonly adminKeys?: readonly string[];
  readonly searchKeys?: readonly string[];
}

const NO_KEY = new ConcordError("UNAUTHENTICATED", "this broker needs a key, as Authorization: Bearer KEY");
const WRONG_KEY = new ConcordError("UNAUTHENTICATED", "this broker does not accept the key");

/** What every call passes, however it came: its key is checked, it is queued or shed, and its outcome is counted. */
export class Gate {
  readonly queue: RequestQueue;
  readonly isOpen: boolean;
  /** By operation. */
  readonly tallies = new Map<string, Tally>();
  readonly #adminKeys: KeyRing;
  readonly #allKeys: KeyRing;
  readonly #faultLog: Log;
  readonly #overloadLog: Log;

  constructor(
    { adminKeys = [], searchKeys = [], ...limits }: GateOptions,
    private readonly log: Log,
  ) {
    if (searchKeys.some((key) => adminKeys.includes(key))) throw invalid("a search key is also an admin key");
    this.queue = new RequestQueue("broker", limits);
    this.#adminKeys = new KeyRing(adminKeys);
    this.#allKeys = new KeyRing([...adminKeys, ...searchKeys]);
    this.isOpen = this.#allKeys.isEmpty;
    this.#faultLog = throttled(log, 10, 1000);
    this.#overloadLog = throttled(log, 1, 10_000);
  }

  /** Why a caller with this `Authorization` header may not call the operation. */
  refusalOf({ name, needs }: Operation, authorization: unknown): ConcordError | undefined {
    if (this.isOpen || needs === "none") return undefined;
    if (!this.#allKeys.accepts(authorization)) return authorization === undefined ? NO_KEY : WRONG_KEY;
    if (needs === "search" || this.#adminKeys.accepts(authorization)) return undefined;
    return new ConcordError("PERMISSION_DENIED", `${name} needs an admin key, and this one can only search`);
  }

  record({ name: operation }: Operation, { code, message }: Outcome, tookMs: number): void {
    this.tallies.getOrInsertComputed(operation, () => new Tally()).add(code, tookMs);
    this.log.debug({ operation, code, tookMs }, "call");
    if (code === "RESOURCE_EXHAUSTED") this.#overloadLog.warn({ operation }, `shedding calls: ${message}`);
    else if (code === "INTERNAL" || code === "DATA_LOSS") this.#faultLog.error({ operation, code }, `${message}`);
  }
}

export interface Outcome {
  readonly code: string;
  readonly message?: string;
}

export const SUCCESS: Outcome = { code: "OK" };
export const ABANDONED: Outcome = { code: "CANCELLED" };

/** One call's way through the gate. It must be ended, admitted or not. */
export class Visit {
  readonly #startedAt = performance.now();
  #heldBytes: number | undefined;
  #hasEnded = false;

  constructor(
    private readonly gate: Gate,
    private readonly operation: Operation,
  ) {}

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** Takes a place in the queue, or returns the refusal. */
  admit(bytes: number): ConcordError | undefined {
    const { kind } = this.operation;
    if (kind === undefined || this.#hasEnded) return undefined;
    const refusal = this.gate.queue.enter(kind, bytes);
    if (!refusal) this.#heldBytes = bytes;
    return refusal;
  }

  /** Changes the size of its place, or returns the refusal. */
  resize(bytes: number): ConcordError | undefined {
    const { kind } = this.operation;
    if (kind === undefined || this.#heldBytes === undefined || this.#hasEnded) return undefined;
    const refusal = this.gate.queue.resize(kind, this.#heldBytes, bytes);
    if (!refusal) this.#heldBytes = bytes;
    return refusal;
  }

  /** Only the first outcome counts. */
  end(outcome: Outcome): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    const { gate, operation } = this;
    if (operation.kind && this.#heldBytes !== undefined) gate.queue.leave(operation.kind, this.#heldBytes);
    gate.record(operation, outcome, performance.now() - this.#startedAt);
  }
}
