import type { Coordinator, Stored } from "../../../core/replication/coordinator.ts";

/** etcd's keys and leases, in this process. */
export class MemoryEtcd implements Coordinator {
  readonly keys = new Map<string, Stored & { lease?: string }>();
  readonly #leases = new Map<string, { durationMs: number; endsAt: number }>();
  #revision = 0;

  async read(prefix: string) {
    this.#expire();
    return new Map([...this.keys].filter(([key]) => key.startsWith(prefix)));
  }

  async swap({ expected, changes, lease }) {
    this.#expire();
    if (lease && !this.#leases.has(lease)) throw new Error("requested lease not found");
    if (Object.keys(expected).some((key) => (this.keys.get(key)?.version ?? 0) !== expected[key])) return false;
    this.#revision++;
    for (const [key, value] of Object.entries<string | null>(changes)) {
      if (value === null) this.keys.delete(key);
      else this.keys.set(key, { value, version: this.#revision, lease });
    }
    return true;
  }

  async grant(durationMs: number) {
    const lease = `lease ${++this.#revision}`;
    this.#leases.set(lease, { durationMs, endsAt: performance.now() + durationMs });
    return lease;
  }

  async renew(id: string) {
    this.#expire();
    const lease = this.#leases.get(id);
    if (lease) lease.endsAt = performance.now() + lease.durationMs;
    return lease !== undefined;
  }

  async revoke(id: string) {
    this.#leases.delete(id);
    for (const [key, { lease }] of this.keys) if (lease === id) this.keys.delete(key);
  }

  wipe(): void {
    this.keys.clear();
    this.#leases.clear();
  }

  #expire(): void {
    for (const [id, { endsAt }] of this.#leases) if (endsAt < performance.now()) void this.revoke(id);
  }
}
