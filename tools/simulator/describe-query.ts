import type { SearchRequest } from "../../core/api.ts";

export function describeQuery(request: SearchRequest): string {
  const { query, text = query, filter = "", ...rest } = request;
  if (typeof text !== "string" || typeof filter !== "string" || Object.keys(rest).length > 0)
    return JSON.stringify(request);
  return filter === "" ? text : `${text} [${filter}]`;
}
