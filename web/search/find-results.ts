import type { SearchResponse } from "../../core/api.ts";
import { getDocument, search, suggest } from "../broker/calls.ts";
import { type JsonObject, valuesOf } from "../broker/json.ts";
import type { Roles } from "../collection/roles.ts";
import { hasFilters, type PageState } from "../navigation/page-state.ts";
import { isPathStep } from "../results/find-document.ts";
import { filterOf, isRanked, pageRequest } from "./requests.ts";

export interface Results extends SearchResponse<JsonObject> {
  readonly total: number;
  /** The state that these answer. Its words are not those typed if `isCompleted`. */
  readonly searched: PageState;
  readonly isCompleted: boolean;
  readonly elapsedMs: number;
}

export function isCollectionEmpty({ total, searched, missingPartitions }: Results): boolean {
  return total === 0 && !isRanked(searched) && !hasFilters(searched) && !missingPartitions?.length;
}

/** Where a half-typed word finds nothing, its likeliest completion is searched for, so the page does not go blank. */
export async function findResults(state: PageState, roles: Roles, signal: AbortSignal): Promise<Results> {
  const started = performance.now();
  async function resultsOf(searched: PageState): Promise<Results> {
    const { total = 0, ...answer } = await search(roles.collection, pageRequest(searched, roles), signal);
    return {
      ...answer,
      total,
      searched,
      isCompleted: searched.words !== state.words,
      elapsedMs: performance.now() - started,
    };
  }

  const asTyped = await resultsOf({ ...state, likeVector: await vectorFieldOf(state.like, roles, signal) });
  if (asTyped.total > 0 || state.like || !state.words.trim()) return asTyped;
  const request = { text: state.words, filter: filterOf(state, roles), completions: 1, didYouMean: false };
  const offered = await suggest(roles.collection, request, signal).catch(() => undefined);
  const words = offered?.completions.at(0)?.text;
  const completed = words === undefined ? undefined : await resultsOf({ ...state, words });
  return completed?.total ? completed : asTyped;
}

async function vectorFieldOf(id: string, { collection, vectors }: Roles, signal: AbortSignal) {
  if (id === "" || vectors.length === 0 || isPathStep(id)) return undefined;
  const document = await getDocument(collection, id, signal);
  return vectors.find((field) => valuesOf(document, field).length > 0);
}
