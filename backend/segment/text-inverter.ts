import { type Analyzer, analyzerNamed } from "../../core/analysis/analyzer.ts";
import { decodeString, type FlatDocument } from "../../core/flat-document.ts";
import { LIMITS } from "../../core/limits.ts";
import { type Field, hasWordsIndex } from "../../core/schema.ts";
import { AsciiWords, endOfOtherText } from "./ascii-words.ts";
import { ByteStrings } from "./byte-strings.ts";
import { Inverter } from "./inverter.ts";

/** Left between the values of a list. No phrase, with all its slop, is long enough to bridge it. */
const VALUE_GAP = LIMITS.phraseLength + LIMITS.phraseSlop + 1;
const DROPPED = -1;

/** Analyzes one text field of many documents. Each distinct spelling goes through the analyzer once. */
export class TextInverter {
  readonly terms = new Inverter(true);
  readonly words = new Inverter(false);
  readonly #analyzer: Analyzer;
  readonly #keepsWords: boolean;
  readonly #ascii: AsciiWords | undefined;
  readonly #spellings = new ByteStrings();
  /** For each spelling. */
  readonly #termIds: number[] = [];
  readonly #wordIds: number[] = [];
  #text = "";
  #doc = -1;
  #tokenCount = 0;

  constructor(field: Field) {
    this.#analyzer = analyzerNamed(field.analyzer);
    this.#keepsWords = hasWordsIndex(field);
    this.#ascii = field.analyzer === "standard" ? new AsciiWords(this.terms) : undefined;
  }

  /** Adds a document's next value, and returns its number of tokens. */
  add(doc: number, text: string): number {
    this.#startValue(doc);
    return this.#analyze(text);
  }

  /** The same, for a value that has not been decoded. */
  addFlat(doc: number, document: FlatDocument, value: number): number {
    const ascii = this.#ascii;
    if (ascii === undefined) return this.add(doc, document.string(value));
    this.#startValue(doc);
    const { bytes } = document;
    const end = document.ends[value];
    const countBefore = ascii.count;
    let tokens = 0;
    for (let at = document.starts[value]; at < end;) {
      const other = ascii.add(bytes, at, end);
      at = endOfOtherText(bytes, other, end);
      if (other < at) tokens += this.#analyze(decodeString(bytes, other, at, document.isEscaped(value)));
    }
    return tokens + ascii.count - countBefore;
  }

  #startValue(doc: number): void {
    if (doc === this.#doc) this.terms.skipPositions(VALUE_GAP);
    else {
      this.terms.startDocument(doc);
      if (this.#keepsWords) this.words.startDocument(doc);
      this.#doc = doc;
    }
  }

  #analyze(text: string): number {
    this.#text = text;
    this.#tokenCount = 0;
    this.#analyzer.split(text, this.#addWord);
    return this.#tokenCount;
  }

  readonly #addWord = (start: number, end: number): void => {
    const spelling = this.#spellings.numberOfUnits(this.#text, start, end);
    if (spelling === this.#termIds.length) this.#learn(this.#text.slice(start, end));
    if (this.#termIds[spelling] === DROPPED) this.terms.skipPositions(1);
    else {
      this.terms.add(this.#termIds[spelling]);
      if (this.#keepsWords) this.words.add(this.#wordIds[spelling]);
      this.#tokenCount++;
    }
  };

  #learn(word: string): void {
    const term = this.#analyzer.encode(word);
    this.#termIds.push(term === "" ? DROPPED : this.terms.terms.numberOfUtf8(term));
    if (this.#keepsWords) this.#wordIds.push(this.words.terms.numberOfUtf8(this.#analyzer.word(word)));
  }
}
