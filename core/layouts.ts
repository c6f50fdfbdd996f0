import type { Deadline } from "./deadline.ts";
import type { Layout } from "./partition.ts";

/** Enough to find a layout again. It is kept in catalogs as JSON, with whatever else its host puts in it. */
export interface LayoutDescription {
  /** No two layouts share it. */
  readonly id: string;
  readonly partitions: number;
  readonly backends: readonly string[];
}

export type WantedLayout = Omit<LayoutDescription, "id">;

/** Where layouts run: at fixed addresses, in processes that `serve` supervises, or in this process. */
export interface LayoutHost {
  /** Starts or reaches the backends of a layout to move to, as a cluster of their own. They may not be empty. */
  create(wanted: WantedLayout, deadline: Deadline): Promise<Layout>;
  /** Gives the same layout for the same id, and does not wait for backends that are down. */
  open(description: LayoutDescription): Promise<Layout>;
  /** The cluster has moved to this layout. Each broker says so, and one that lags may name a layout since left. */
  adopt(description: LayoutDescription): Promise<void>;
  /** The cluster has left this layout for good, or will never use it. Cursors and exports may still be reading it. */
  release(description: LayoutDescription): Promise<void>;
  /** Where the cluster has moved since it left this layout, if the host knows without asking its backends. */
  successorOf?(description: LayoutDescription): LayoutDescription | undefined;
}
