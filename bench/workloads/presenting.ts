/** The lines that order, page or annotate the hits of two to four words. */
import { explained, highlighted } from "../comparisons/annotations.ts";
import { bestOfEachSource, newestFirst, ranked } from "../comparisons/ranking.ts";
import { plainSearch } from "./plain-searches.ts";
import { idsOnly, type Search, type SearchQuestion } from "./searches.ts";
import { drawnWorkload, type Workload } from "./workload.ts";

const DEPTH = 1000;
const PAGE = 100;
const PASSAGE_LENGTH = 200;

export const HIGHLIGHTS = line("highlights", (_, words) => ({
  concord: { highlight: ["body"], passages: { count: 1, length: PASSAGE_LENGTH } },
  // The highlighter reads the stored text, so the ids may as well come from there.
  openSearch: {
    stored_fields: undefined,
    docvalue_fields: undefined,
    _source: false,
    highlight: { fields: { body: { number_of_fragments: 1, fragment_size: PASSAGE_LENGTH } } },
  },
  comparison: highlighted(words, PASSAGE_LENGTH),
}));

export const PRESENTING: readonly Workload[] = [
  line("sort-by-date", ({ meaning }) => ({
    concord: { sort: [{ field: "date", order: "desc" }] },
    openSearch: { sort: { date: "desc" } },
    isUnscored: true,
    comparison: newestFirst(meaning),
  })),

  line("collapse", ({ meaning }) => ({
    concord: { collapse: "source" },
    openSearch: { collapse: { field: "source" } },
    comparison: bestOfEachSource(meaning),
  })),

  line("top-1000", ({ meaning }) => ({
    concord: { limit: DEPTH },
    openSearch: { size: DEPTH },
    comparison: ranked(meaning, { limit: DEPTH }),
  })),

  line("deep-cursor", ({ meaning }) => ({
    concord: { limit: PAGE },
    openSearch: { size: PAGE, sort: ["_score", "id"] },
    pages: DEPTH / PAGE,
    comparison: ranked(meaning, { limit: DEPTH }),
  })),

  HIGHLIGHTS,

  line("explain", (_, words) => ({
    concord: { explain: true },
    openSearch: { explain: true },
    comparison: explained(words),
  })),
];

function line(name: string, changes: (search: Search, words: string[]) => Partial<SearchQuestion>): Workload {
  return drawnWorkload(name, ["or"], (query) => {
    const search = plainSearch(query);
    return idsOnly(search, changes(search, query.words));
  });
}
