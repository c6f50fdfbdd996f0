import type { Deadline } from "../core/deadline.ts";
import { invalid } from "../core/errors.ts";
import type { LayoutDescription, LayoutHost, WantedLayout } from "../core/layouts.ts";
import { type ConnectOptions, type FixedDescription, FixedLayout } from "./fixed-layout.ts";

/** How long a repartition waits for its new backends to listen. */
const NEW_BACKENDS_MS = 10_000;

/** Layouts whose backends somebody else starts and stops, at fixed addresses. */
export class FixedHost implements LayoutHost {
  /** Those that were left stay open, for the exports that began there. */
  readonly #layouts: FixedLayout[] = [];
  #announced = "";

  constructor(private readonly options: ConnectOptions) {}

  /** The layout that a broker starts in. */
  async connect(addresses: readonly string[], giveUpAfterMs?: number): Promise<FixedLayout> {
    return this.#keep(await FixedLayout.connect(addresses, { ...this.options, giveUpAfterMs }));
  }

  async create({ partitions, backends }: WantedLayout, deadline: Deadline): Promise<FixedLayout> {
    if (backends.length !== partitions) {
      const start = `start one for each partition on an empty folder, from --partition 0/${partitions} on`;
      throw invalid(
        `${partitions} partitions need as many new backends, not ${backends.length}: ${start}, and give their addresses`,
      );
    }
    return this.connect(backends, Math.min(NEW_BACKENDS_MS, deadline.remainingMs));
  }

  async open(description: LayoutDescription): Promise<FixedLayout> {
    // The broker's own list of addresses counts for more than a description's.
    const known = this.#layouts.find(
      ({ description: { id, backends } }, place) =>
        id === description.id && (place === 0 || backends.join() === description.backends.join()),
    );
    return known ?? this.#keep(FixedLayout.of(description as FixedDescription, this.options));
  }

  async adopt({ id, backends }: LayoutDescription): Promise<void> {
    if (this.#announced === id) return;
    this.#announced = id;
    this.options.log?.warn(
      {},
      `the cluster has been repartitioned; from now on start brokers with --backends ${backends.join(",")}`,
    );
  }

  async release(): Promise<void> {}

  close(): void {
    for (const layout of this.#layouts.splice(0)) layout.close();
  }

  #keep(layout: FixedLayout): FixedLayout {
    this.#layouts.push(layout);
    return layout;
  }
}
