import type { SearchResponse } from "../../core/api.ts";
import type { Deadline } from "../../core/deadline.ts";
import { hasCode } from "../../core/errors.ts";
import type { Search } from "../search/search.ts";
import type { CurrentLayout } from "./current-layout.ts";
import type { LayoutView } from "./layout-view.ts";

/** Runs a search in one layout, and sees to the two kinds that a repartition would otherwise spoil. */
export function searchIn(
  view: LayoutView,
  search: Search,
  deadline: Deadline,
  current: CurrentLayout,
): Promise<SearchResponse<string>> {
  const answer = view.searcher.search(search, deadline);
  if (search.cursor?.versions) {
    // No version is ever used twice, so a cursor can be tried on the layout before without risk.
    return answer.catch(async (error) => {
      const previous = hasCode(error, "FAILED_PRECONDITION") && (await current.previous(view).catch(() => {}));
      if (!previous) throw error;
      return previous.searcher.search(search, deadline).catch(() => Promise.reject(error));
    });
  }
  if (!search.request.allowPartial) return answer;
  return answer.then((response) => {
    // The missing partitions may have been stopped only because the cluster has left them.
    if (response.missingPartitions?.length) view.catalog.checkInUse();
    return response;
  });
}
