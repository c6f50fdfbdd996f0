import type { CallKind } from "../../core/request-queue.ts";

export interface Operation {
  /** The same on HTTP and gRPC. */
  readonly name: string;
  /** The least key that may call it, on a broker that has keys. */
  readonly needs: "none" | "search" | "admin";
  /** Where it is held in the queue. What costs next to nothing is not held, and so never shed. */
  readonly kind?: CallKind;
}

/** Everything that needs less than an admin key. */
const LESSER_OPERATIONS: readonly Operation[] = [
  // Load balancers and browsers come without a key, and learn nothing of the data from these.
  { name: "checkHealth", needs: "none" },
  { name: "getPage", needs: "none" },
  { name: "getOpenApi", needs: "none" },

  { name: "reflect", needs: "search" },
  // Each search on the stream is queued by itself.
  { name: "searchStream", needs: "search" },
  { name: "search", needs: "search", kind: "searches" },
  { name: "suggest", needs: "search", kind: "searches" },
  { name: "analyze", needs: "search", kind: "searches" },
  { name: "getDocument", needs: "search", kind: "searches" },
  { name: "getCollection", needs: "search", kind: "reports" },
  { name: "listCollections", needs: "search", kind: "reports" },
  { name: "getStatus", needs: "search", kind: "reports" },
  { name: "getMetrics", needs: "search", kind: "reports" },
];

const BY_NAME = new Map(LESSER_OPERATIONS.map((operation) => [operation.name, operation]));

/** An operation that nobody has classed needs an admin key. */
export function operationNamed(name: string): Operation {
  return BY_NAME.get(name) ?? { name, needs: "admin", kind: "changes" };
}
