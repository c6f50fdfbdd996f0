import { parseIsoDate } from "../../core/dates.ts";
import { quote } from "../../core/errors.ts";
import { numericValue } from "../../core/field-values.ts";
import type { FieldDefinition } from "../../core/schema.ts";
import type { Scalar } from "./document-values.ts";
import { EmbeddingProfile, LEAST_INFERRED_DIMENSIONS } from "./embedding-profile.ts";
import { formatPlace, type Place } from "./rows.ts";

/** Every value can rule a type out. Proportions, which only choose between types that fit, come from this many. */
const SAMPLE_VALUES = 5000;
const NAME_LENGTH = 100;
const TAG_MEAN_LENGTH = 30;
const URL_SHARE = 0.9;

const URL = /^[a-z][a-z\d+.-]*:\/\/\S+$/i;
/** Up to three letters, or unspaced ASCII with a digit or inner punctuation: `en`, `B0042`, `a@b.org`. */
const CODE = /^(?:[A-Za-z]{1,3}|(?=.*(?:\d|[-_./:@#].))[!-~]+)$/;
const LEADING_ZERO = /^[+-]?0\d/;
/** Fields that people group by, even where a small file shows no value twice. */
const GROUPING_NAME =
  /(?:^|[\W_])(?:publisher|publication|source|author|journal|brand|company|category|genre|country|city)s?(?:[\W_]?name)?$/i;

/** Spellings such as 01/02/2009 and 1 Feb 2009. They are never read, since day and month cannot be told apart. */
const LOCAL_DATE =
  /^(?:\d\d?([-./])\d\d?\1\d\d(?:\d\d)?|\d{4}([-./])\d\d?\2\d\d?|(?:\p{L}+, )?(?:\d\d?\.?[ -]\p{L}+\.?|\p{L}+\.? \d\d?),?[ -]\d{4})(?:$|[ T,]+\d\d?:)/u;

const STRICT_TYPES = ["boolean", "number", "date"] as const;
type StrictType = (typeof STRICT_TYPES)[number];

export interface Guess {
  /** Absent when the field is better left unindexed. */
  readonly definition?: FieldDefinition;
  /** What a person should know about a choice that they might not expect. */
  readonly note?: string;
}

/** What has been seen of one field, in bounded memory, and the type that follows from it. */
export class FieldProfile {
  readonly #vectors = new EmbeddingProfile();
  #objects = 0;
  #values = 0;
  #longestList = 0;
  #hasFraction = false;
  #hasSpace = false;
  #hasProse = false;
  #isWellFormed = true;
  /** For each strict type, the first value that it cannot hold. */
  readonly #misfits: Partial<Record<StrictType, string>> = {};
  readonly #sample = {
    values: 0,
    length: 0,
    codes: 0,
    urls: 0,
    boolean: 0,
    number: 0,
    date: 0,
    distinct: new Set<string>(),
  };

  readonly #isGrouping: boolean;

  constructor(readonly name: string) {
    this.#isGrouping = GROUPING_NAME.test(name);
  }

  add(value: Scalar, listLength: number, place: Place): void {
    this.#vectors.addMisfit("a value that is not a list of numbers", place);
    this.#addScalar(value, listLength, place);
  }

  addNumbers(list: readonly number[], place: Place): void {
    if (!this.#vectors.addList(list, place)) for (const value of list) this.#addScalar(value, list.length, place);
  }

  addObject(place: Place): void {
    this.#objects++;
    this.#vectors.addMisfit("an object", place);
  }

  #addScalar(value: Scalar, listLength: number, place: Place): void {
    this.#values++;
    if (listLength > this.#longestList) this.#longestList = listLength;
    if (typeof value === "number") this.#hasFraction ||= !Number.isInteger(value);
    else if (typeof value === "string" && (this.#isGrouping || !this.#hasProse)) this.#addString(value);
    if (this.#sample.values < SAMPLE_VALUES) this.#addToSample(value);
    for (const type of STRICT_TYPES) {
      if (!this.#misfits[type] && !fits(type, value)) this.#misfits[type] = describeMisfit(value, place);
    }
  }

  guess(): Guess {
    const { embeddings } = this.#vectors;
    const hasEmbeddings = embeddings > 0 || (this.#hasFraction && this.#longestList >= LEAST_INFERRED_DIMENSIONS);
    if (hasEmbeddings && (!this.#misfits.number || embeddings >= this.#values)) return this.#vectors.guess(this.name);
    // A field that is indexed rejects the documents that hold an object there.
    if (this.#values <= this.#objects) return {};
    const sample = this.#sample;
    const strict = STRICT_TYPES.find((type) => sample[type] > 0 && !this.#misfits[type]);
    if (strict) return { definition: { type: strict } };
    return { definition: this.#stringDefinition(), note: this.#whyStrings() };
  }

  /** Speaks up only where the values look like another type. */
  #whyStrings(): string | undefined {
    const sample = this.#sample;
    const name = quote(this.name);
    const usual = STRICT_TYPES.find((type) => sample[type] * 2 >= sample.values);
    if (usual) return `${name} is not a ${usual} field, because of ${this.#misfits[usual]}`;
    if (
      !this.#hasProse &&
      [...sample.distinct].filter((text) => LOCAL_DATE.test(text)).length * 2 > sample.distinct.size
    ) {
      return `${name} is not a date field, because ${this.#misfits.date} is not ISO 8601, as 2009-03-01 is`;
    }
    if (this.#misfits.number) return undefined;
    return `${name} is not a number field, because its values are in quotes; --field ${this.name}:number makes it one`;
  }

  #stringDefinition(): FieldDefinition {
    const { values, length, codes, urls, distinct } = this.#sample;
    if (!this.#hasProse && urls >= values * URL_SHARE) return { type: "keyword" };
    if (this.#isGrouping && this.#isWellFormed && length / values <= NAME_LENGTH)
      return { type: "text", keyword: true };
    if (this.#hasProse) return { type: "text" };
    const areTags = this.#longestList > 0 && length / values <= TAG_MEAN_LENGTH;
    if (areTags || codes * 2 > values) return this.#hasSpace ? { type: "text", keyword: true } : { type: "keyword" };
    return distinct.size * 2 <= values ? { type: "text", keyword: true } : { type: "text" };
  }

  #addString(value: string): void {
    this.#hasSpace ||= value.includes(" ");
    // Text that was cut inside an emoji is still text, but a keyword field would reject it.
    this.#isWellFormed &&= value.isWellFormed();
    this.#hasProse ||= (value.length > NAME_LENGTH && !URL.test(value) && !CODE.test(value)) || !this.#isWellFormed;
  }

  #addToSample(value: Scalar): void {
    const sample = this.#sample;
    const text = String(value);
    sample.values++;
    sample.length += text.length;
    if (typeof value === "boolean") sample.boolean++;
    else if (typeof value === "number") sample.number++;
    // A year alone is as likely to be a code, so it takes a month to suggest a date.
    else if (value.length > 4 && parseIsoDate(value)) sample.date++;
    if (this.#hasProse) return;
    if (typeof value !== "string" || URL.test(text) || CODE.test(text)) sample.codes++;
    if (URL.test(text)) sample.urls++;
    sample.distinct.add(text.slice(0, NAME_LENGTH));
  }
}

function fits(type: StrictType, value: Scalar): boolean {
  const number = numericValue(type, value);
  if (number === undefined || type !== "number") return number !== undefined;
  // As numbers, 64-bit ids would run into each other, and so would "007" and "7".
  return !isLongInteger(number) && !(typeof value === "string" && LEADING_ZERO.test(value));
}

function isLongInteger(number: number): boolean {
  return Math.abs(number) > Number.MAX_SAFE_INTEGER && Math.abs(number) <= 2 ** 64;
}

function describeMisfit(value: Scalar, place: Place): string {
  const isExact = typeof value !== "number" || (Number.isFinite(value) && !isLongInteger(value));
  return `${isExact ? quote(value) : "a number that a double cannot hold"} at ${formatPlace(place)}`;
}
