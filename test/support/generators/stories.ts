/** Random news stories with a field of every type, from pools small enough that queries hit them. */
import * as fc from "fast-check";

export const STORIES = {
  fields: {
    title: { type: "text" },
    body: { type: "text" },
    author: { type: "text", keyword: true },
    places: { type: "keyword" },
    price: { type: "number" },
    urgent: { type: "boolean" },
    date: { type: "date" },
    updated: { type: "date" },
  },
} as const;

/** What the random searches need. */
export const FULL_STORIES = {
  fields: {
    ...STORIES.fields,
    summary: { type: "text", analyzer: "english" },
    // These two never hold lists, so they can be collapsed on.
    source: { type: "keyword" },
    edition: { type: "number" },
  },
  // Sets that overlap, and members of several words, with a stop word inside or at the edge.
  synonyms: [
    ["coco", "gateau", "item2"],
    ["cocoa export", "trade", "e-mail"],
    ["coffee and cocoa", "abc", "item2"],
    ["the coffee", "port"],
  ],
} as const;

export const TEXT_FIELDS = ["title", "body", "summary", "author"];

/** By falling frequency. Many share a prefix or a suffix, or lie an edit or a swap apart. */
export const WORDS = [
  ..."the cocoa export coffee and cocao coco exports port trade rate trader tread item1 item2 item3".split(" "),
  ..."Cocoa EXPORT e-mail mail 3.14 14 gâteau gateau constructor or not ca abc काम किताब 𐌰𐌱𐌲 𐌰𐌲𐌱 𐌰𐌱".split(" "),
];
export const AUTHORS = ["Fox News", "fox news", "Fox", "Cocoa Trade", "The (Coffee) Port", 'Al "Coco" Rate'];
export const PLACES = ["uk", "usa", "UK", "ghana", "ivory coast", "__proto__", "ｚ", "𐌰"];
export const PRICES = [0, 1, 2.5, 10, 10.25, -3, 100, 1e21];
export const DAYS = ["2008-12-31", "2009-01-01", "2009-02-28", "2009-03-07", "2009-03-08", "2009-03-09", "2009-11-01"];
export const PERIODS = [...DAYS, "2008", "2009", "2009-01", "2009-03"];
export const ZONES = ["UTC", "America/New_York", "Asia/Kolkata", "Pacific/Kiritimati"];

/** On and just before midnight in each of the zones. New York changes its clocks on two of the days. */
const CLOCKS = ["00:00:00Z", "23:59:59.999Z", "04:00:00Z", "03:59:59.999Z", "05:00:00Z", "00:00:00+05:30", "10:00:00"];
export const TIMES = DAYS.flatMap((day) => CLOCKS.map((clock) => `${day}T${clock}`));

const ODD_IDS = ["007", "-5", "a", "B", "é", "ｚ", "𐌰", "__proto__", "9007199254740993", "18446744073709551615"];

/** The chance of a word falls as 1 / rank. */
export function zipfian(words: string[]): fc.Arbitrary<string> {
  const steps = 2 ** 20;
  return fc.noBias(fc.nat(steps - 1)).map((step) => words[Math.floor((words.length + 1) ** (step / steps)) - 1]);
}

export function sentence(word: fc.Arbitrary<string>, minLength: number, maxLength: number) {
  return fc.array(word, { minLength, maxLength, size: "max" }).map((words) => words.join(" "));
}

function field<Value>(value: fc.Arbitrary<Value>) {
  return fc.oneof(
    { weight: 6, arbitrary: value },
    { weight: 2, arbitrary: fc.array(value, { maxLength: 3 }) },
    { weight: 1, arbitrary: fc.constantFrom(null, "") },
  );
}

export const id = fc.oneof(
  { weight: 3, arbitrary: fc.noBias(fc.nat(60)) },
  { weight: 1, arbitrary: fc.noBias(fc.nat(60)).map(String) },
  { weight: 1, arbitrary: fc.constantFrom(...ODD_IDS) },
);

export const storyFields = fc.record(
  {
    title: field(fc.oneof({ weight: 9, arbitrary: sentence(zipfian(WORDS), 1, 4) }, fc.constant("?!"))),
    body: field(sentence(zipfian(WORDS), 1, 16)),
    summary: field(sentence(zipfian([...WORDS, "trader's", "trading", "exported", "of", "rates"]), 1, 12)),
    source: fc.constantFrom(...PLACES, "wire", "Wire", null),
    edition: fc.constantFrom(...PRICES, null),
    author: field(fc.constantFrom(...AUTHORS)),
    places: field(fc.constantFrom(...PLACES)),
    price: field(fc.constantFrom(...PRICES)),
    urgent: field(fc.boolean()),
    date: field(fc.oneof(fc.constantFrom(...DAYS), fc.constantFrom(...TIMES))),
    updated: field(fc.constantFrom(...TIMES)),
    note: fc.constantFrom("cocoa", { nested: [1, "two"] }),
  },
  { requiredKeys: [], noNullPrototype: true },
);

export const story = fc.tuple(id, storyFields).map(([id, fields]) => ({ id, ...fields }));
