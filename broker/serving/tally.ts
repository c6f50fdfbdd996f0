/** The upper bounds of the latency histogram's buckets. */
export const BUCKETS_MS = [1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, Number.POSITIVE_INFINITY];

/** What became of one operation's calls. Plain counters, so that the metrics library loads only when it is scraped. */
export class Tally {
  readonly byCode = new Map<string, number>();
  /** Of those that succeeded: quick refusals would make an overloaded broker look fast. */
  readonly byBucket = BUCKETS_MS.map(() => 0);
  totalMs = 0;

  add(code: string, tookMs: number): void {
    this.byCode.set(code, (this.byCode.get(code) ?? 0) + 1);
    if (code !== "OK") return;
    let bucket = 0;
    while (tookMs > BUCKETS_MS[bucket]) bucket++;
    this.byBucket[bucket]++;
    this.totalMs += tookMs;
  }
}
