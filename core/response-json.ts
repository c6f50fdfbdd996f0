import type { Hit, SearchResponse } from "./api.ts";

/** An answer as JSON. Documents are spliced in as they are stored, so they keep every digit. */
export function searchResponseToJson(response: SearchResponse<string>): string {
  const { hits } = response;
  if (hits[0]?.document === undefined) return JSON.stringify(response);
  const others = JSON.stringify({ ...response, hits: undefined }).slice(1);
  return `{"hits":[${hits.map(hitToJson).join(",")}]${others === "}" ? "" : ","}${others}`;
}

function hitToJson({ id, score, document, highlights, explanation, fusion }: Hit<string>): string {
  return `${JSON.stringify({ id, score, highlights, explanation, fusion }).slice(0, -1)},"document":${document}}`;
}
