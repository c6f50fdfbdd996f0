import type { CollectionInfo } from "../../core/api.ts";

/** What each field of a schema is for on the page. */
export interface Roles {
  readonly collection: string;
  readonly title: string | undefined;
  /** The other text fields, the likeliest to be the body first. */
  readonly texts: readonly string[];
  readonly date: string | undefined;
  /** Fields whose whole values can be ticked. */
  readonly labels: readonly string[];
  readonly booleans: readonly string[];
  readonly dates: readonly string[];
  readonly numbers: readonly string[];
  readonly vectors: readonly string[];
  readonly highlighted: readonly string[];
}

const TITLES = ["title", "headline", "subject", "heading", "name"];
const BODIES = ["body", "text", "content", "article", "definition", "abstract", "description", "summary"];
const DATES = ["date", "published", "created", "timestamp", "time"];
/** Of each kind. A schema may have 1,000 fields, and a request 100 facets. */
const MOST_FIELDS = 30;

export function rolesOf({ name: collection, fields }: CollectionInfo): Roles {
  const entries = Object.entries(fields);
  const typed = (type: string) => entries.filter(([, field]) => field.type === type).map(([name]) => name);
  const whole = entries.filter(([, field]) => field.type === "keyword" || ("keyword" in field && field.keyword));
  const keywords = whole.map(([name]) => name);
  const texts = typed("text");
  const prose = texts.filter((name) => !keywords.includes(name));
  const bodies = named(texts, BODIES);
  const title =
    named(texts, TITLES).at(0) ??
    named(keywords, TITLES).at(0) ??
    (prose.length > 1 ? prose.find((name) => !bodies.includes(name)) : undefined);
  const others = (...names: string[]) => [...new Set(names)].filter((name) => name !== title).slice(0, MOST_FIELDS);
  const dates = others(...named(typed("date"), DATES), ...typed("date"));
  return {
    collection,
    title,
    texts: others(...bodies, ...prose, ...texts),
    date: dates.at(0),
    labels: others(...keywords, ...typed("boolean")),
    booleans: typed("boolean"),
    dates,
    numbers: others(...typed("number")),
    vectors: typed("vector"),
    highlighted: others(...bodies, ...prose, ...texts).concat(texts.filter((name) => name === title)),
  };
}

/** The fields called by one of `words`, then those that have one in their name, such as `published_at`. */
function named(fields: readonly string[], words: readonly string[]): string[] {
  const partsOf = (field: string) => field.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).map((part) => part.toLowerCase());
  // An `author.name` or a `source_name` is no title.
  const telling = words.filter((word) => word !== "name");
  return [
    ...words.flatMap((word) => fields.filter((field) => field.toLowerCase() === word)),
    ...telling.flatMap((word) => fields.filter((field) => partsOf(field).includes(word))),
  ];
}
