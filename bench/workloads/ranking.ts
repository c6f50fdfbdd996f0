/** The lines that ask for the ten best hits of ordinary queries. */
import type { Kind } from "../corpus/queries.ts";
import { plainSearch, webSearch } from "./plain-searches.ts";
import { idsOnly, type Search, withDocuments } from "./searches.ts";
import { type Draw, drawnWorkload, type Question, type Workload } from "./workload.ts";

const KINDS: readonly Kind[] = ["term", "or", "and", "phrase", "long", "filtered"];

export const MIXED: Workload = { ...drawn("mixed", KINDS, idsOnly), hasTargets: true };
export const MIXED_WITH_DOCUMENTS: Workload = { ...drawn("mixed+documents", KINDS, withDocuments), hasTargets: true };
export const EACH_KIND: readonly Workload[] = KINDS.map((kind) => drawn(kind, [kind], idsOnly));
const WEB = web("web", idsOnly);

export const RANKING: readonly Workload[] = [
  MIXED,
  ...EACH_KIND,
  WEB,
  MIXED_WITH_DOCUMENTS,
  web("web+documents", withDocuments),
];

export function webIfGiven({ webQueries }: Pick<Draw, "webQueries">): Workload[] {
  return webQueries.length > 0 ? [WEB] : [];
}

function drawn(name: string, kinds: readonly Kind[], ask: (search: Search) => Question): Workload {
  return drawnWorkload(name, kinds, (query) => ask(plainSearch(query)));
}

function web(name: string, ask: (search: Search) => Question): Workload {
  return {
    name,
    hasTargets: true,
    needsWebQueries: true,
    questions: ({ webQueries }) => webQueries.map((text) => ask(webSearch(text))),
  };
}
