export interface Stored {
  readonly value: string;
  /** Above 0, and higher after each change. */
  readonly version: number;
}

export interface Swap {
  /** The version that each key must have, or 0 where it must be absent. */
  readonly expected: Readonly<Record<string, number>>;
  /** Null deletes a key. */
  readonly changes: Readonly<Record<string, string | null>>;
  /** The keys that are written go when this lease ends. */
  readonly lease?: string;
}

/** All that Concord asks of etcd. Every call is linearizable, and one that fails may yet take effect. */
export interface Coordinator {
  /** The keys that start with `prefix`, at one moment. */
  read(prefix: string): Promise<Map<string, Stored>>;
  /** Makes every change at once, or returns false and makes none. */
  swap(swap: Swap): Promise<boolean>;
  /** A new lease, which lasts at least this long after it was asked for, and after each renewal was. */
  grant(durationMs: number): Promise<string>;
  /** False once the lease has ended. */
  renew(lease: string): Promise<boolean>;
  revoke(lease: string): Promise<void>;
}
