/** Everything that decides what the page shows, and its form as a URL. */

export type Tick = readonly [field: string, value: string];

export interface PageState {
  readonly view: "search" | "cluster";
  readonly collection: string;
  readonly words: string;
  /** The words have no syntax. */
  readonly isPlain: boolean;
  /** The id of a document to resemble, in place of the words. */
  readonly like: string;
  /** The field in which that document turned out to have a vector. It is not in the URL. */
  readonly likeVector?: string;
  readonly ticks: readonly Tick[];
  /** The first and the last day, both included. */
  readonly from: string;
  readonly to: string;
  /** `FIELD:asc` or `FIELD:desc`. Empty for the best match first. */
  readonly sort: string;
  readonly page: number;
  readonly allowsPartial: boolean;
  /** The facet that shows its long list. */
  readonly expanded: string;
  /** The ids of the open document, and of the hit whose rank is explained. */
  readonly opened: string;
  readonly explained: string;
}

const TEXTS = [
  ["collection", "collection"],
  ["words", "q"],
  ["like", "like"],
  ["from", "from"],
  ["to", "to"],
  ["sort", "sort"],
  ["expanded", "more"],
  ["opened", "doc"],
  ["explained", "why"],
] as const;
const TICK_PREFIX = "f.";

export function stateOf(query: string): PageState {
  const parameters = new URLSearchParams(query);
  const texts = Object.fromEntries(TEXTS.map(([key, name]) => [key, parameters.get(name) ?? ""]));
  const page = Number(parameters.get("page"));
  return {
    ...(texts as Record<(typeof TEXTS)[number][0], string>),
    view: parameters.get("view") === "cluster" ? "cluster" : "search",
    isPlain: parameters.get("plain") === "1",
    allowsPartial: parameters.get("partial") === "1",
    page: Number.isSafeInteger(page) && page > 1 ? page : 1,
    ticks: [...parameters]
      .filter(([name]) => name.startsWith(TICK_PREFIX))
      .map(([name, value]) => [name.slice(TICK_PREFIX.length), value]),
  };
}

export function urlOf(state: PageState): string {
  const parameters = new URLSearchParams();
  if (state.view !== "search") parameters.set("view", state.view);
  for (const [key, name] of TEXTS) if (state[key]) parameters.set(name, state[key]);
  for (const [field, value] of state.ticks) parameters.append(TICK_PREFIX + field, value);
  if (state.isPlain) parameters.set("plain", "1");
  if (state.allowsPartial) parameters.set("partial", "1");
  if (state.page > 1) parameters.set("page", `${state.page}`);
  return `?${parameters}`;
}

export const BLANK = stateOf("");
export const NO_FILTERS = { ticks: [], from: "", to: "" } satisfies Partial<PageState>;

/** A change starts again from the first page with nothing open, unless it says otherwise. */
export function changed(state: PageState, change: Partial<PageState>): PageState {
  return { ...state, page: 1, opened: "", explained: "", ...change };
}

export function hasFilters({ ticks, from, to }: PageState): boolean {
  return ticks.length > 0 || from !== "" || to !== "";
}

export function tickedValues({ ticks }: PageState, field: string): string[] {
  return [...new Set(ticks.filter(([name]) => name === field).map(([, value]) => value))];
}

export function toggled({ ticks }: PageState, field: string, value: string): Tick[] {
  const others = ticks.filter((tick) => tick[0] !== field || tick[1] !== value);
  return others.length < ticks.length ? others : [...ticks, [field, value]];
}
