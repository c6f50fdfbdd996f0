/** The broker's HTTP API. Paths are relative, so the page also works under a proxy's prefix. */
import type {
  ClusterStatus,
  CollectionInfo,
  SearchRequest,
  SearchResponse,
  SuggestRequest,
  SuggestResponse,
} from "../../core/api.ts";
import type { ErrorCode } from "../../core/errors.ts";
import { type JsonObject, parseKeepingDigits } from "./json.ts";
import { currentKey } from "./key.ts";

export class BrokerError extends Error {
  constructor(
    readonly code: ErrorCode | "UNREACHABLE",
    message: string,
    readonly hadKey = false,
  ) {
    super(message);
  }

  get isPartitionDown(): boolean {
    return this.code === "UNAVAILABLE" || this.code === "DEADLINE_EXCEEDED";
  }
}

/** Longer than the broker's own deadlines, whose errors say more. */
const PATIENCE_MS = 35_000;

async function call<Answer>(path: string, signal: AbortSignal, request?: object): Promise<Answer> {
  const sent = request && { method: "POST", body: JSON.stringify(request) };
  const key = currentKey();
  let answer: unknown;
  try {
    const response = await fetch(`v1/${path}`, {
      ...sent,
      ...(key && { headers: { authorization: `Bearer ${key}` }, redirect: "error" }),
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]),
    });
    answer = parseKeepingDigits(await response.text());
    if (response.ok) return answer as Answer;
  } catch {
    // No answer, or a proxy's page in place of one.
  }
  const { error } = (answer ?? {}) as { error?: { code?: ErrorCode; message: string } };
  // A broker that is shutting down is as good as gone, and says nothing of its partitions.
  const isGone = error?.code === "UNAVAILABLE" && error.message.startsWith("the broker ");
  if (!error?.code || isGone) throw new BrokerError("UNREACHABLE", "no answer");
  throw new BrokerError(error.code, error.message, key !== undefined);
}

const pathOf = (collection: string) => `collections/${encodeURIComponent(collection)}`;

export const getStatus = (signal: AbortSignal) => call<ClusterStatus>("status", signal);

export const listCollections = async (signal: AbortSignal) =>
  (await call<{ collections: CollectionInfo[] }>("collections", signal)).collections;

export const search = (collection: string, request: SearchRequest, signal: AbortSignal) =>
  call<SearchResponse<JsonObject>>(`${pathOf(collection)}/search`, signal, request);

export const suggest = (collection: string, request: SuggestRequest, signal: AbortSignal) =>
  call<SuggestResponse>(`${pathOf(collection)}/suggest`, signal, request);

export const getDocument = (collection: string, id: string, signal: AbortSignal) =>
  call<JsonObject>(`${pathOf(collection)}/documents/${encodeURIComponent(id)}`, signal);
