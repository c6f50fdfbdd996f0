import { ByteStrings } from "./byte-strings.ts";
import { scratchInts } from "./scratch.ts";
import { TermIndexWriter } from "./term-index.ts";

/** Records tokens in document order, then sorts them by term with one counting pass. */
export class Inverter {
  /** In UTF-8. A term's number is its id. */
  readonly terms = new ByteStrings();
  /**
   * A term id for each token, which takes the next position. Between them, the complement of twice the document
   * that starts, or of one more than twice the positions that are passed over.
   */
  #tokens = scratchInts(64);
  #length = 0;

  constructor(private readonly keepsPositions: boolean) {}

  startDocument(doc: number): void {
    this.add(~(doc * 2));
  }

  skipPositions(count: number): void {
    this.add(~(count * 2 + 1));
  }

  add(termId: number): void {
    if (this.#length === this.#tokens.length) this.#tokens = scratchInts(this.#length * 2, this.#tokens);
    this.#tokens[this.#length++] = termId;
  }

  write(): TermIndexWriter {
    const { bytes, offsets, count } = this.terms;
    const tokens = this.#tokens.subarray(0, this.#length);
    const order = this.terms.sorted();
    const places = scratchInts(count);
    countTokens(tokens, places);
    const occurrences = scratchInts(allot(places, order));
    groupByTerm(tokens, places, occurrences);
    const writer = new TermIndexWriter();
    for (let rank = 0, start = 0; rank < count; rank++) {
      const termId = order[rank];
      writePostings(writer, occurrences, start, places[termId], this.keepsPositions);
      if (writer.endTerm()) writer.terms.addUtf8(bytes, offsets[termId], offsets[termId + 1]);
      start = places[termId];
    }
    return writer;
  }
}

// Each long loop is a function of its own, which V8 compiles once and not again for whatever follows the loop.

function countTokens(tokens: Int32Array, counts: Int32Array): void {
  for (let at = 0; at < tokens.length; at++) if (tokens[at] >= 0) counts[tokens[at]]++;
}

/** Turns each term's count into the start of its occurrences, and returns the end of all. */
function allot(places: Int32Array, order: Int32Array): number {
  let place = 0;
  for (let rank = 0; rank < order.length; rank++) {
    const count = places[order[rank]];
    places[order[rank]] = place;
    place += 2 * count;
  }
  return place;
}

/** An occurrence is a document and a position. Each term's place moves from the start of its own to their end. */
function groupByTerm(tokens: Int32Array, places: Int32Array, occurrences: Int32Array): void {
  for (let at = 0, doc = 0, position = 0; at < tokens.length; at++) {
    const token = tokens[at];
    if (token >= 0) {
      const to = places[token];
      places[token] = to + 2;
      occurrences[to] = doc;
      occurrences[to + 1] = position++;
    } else {
      const isSkip = ~token & 1;
      const amount = ~token >> 1;
      position = isSkip * (position + amount);
      if (isSkip === 0) doc = amount;
    }
  }
}

function writePostings(
  writer: TermIndexWriter,
  occurrences: Int32Array,
  start: number,
  end: number,
  keepsPositions: boolean,
): void {
  for (let at = start; at < end;) {
    const doc = occurrences[at];
    let frequency = 0;
    for (let previous = 0; at < end && occurrences[at] === doc; at += 2, frequency++) {
      if (keepsPositions) writer.positions.varint(occurrences[at + 1] - previous);
      previous = occurrences[at + 1];
    }
    writer.addPosting(doc, frequency);
  }
}
