import { fromSortableText, toSortableText } from "../../core/sortable-text.ts";
import type { Column } from "../segment/number-column.ts";
import { PostingsSweep } from "../segment/postings-sweep.ts";
import type { SegmentField } from "../segment/segment.ts";
import type { TermIndex } from "../segment/term-index.ts";
import { derive } from "./derive.ts";
import type { Meter, Steps } from "./steps.ts";

/** Within a segment every value is a number: itself, or a keyword's ordinal. Between segments it is text. */
export interface ValueCodec {
  textOf(value: number): string;
  /** Falls between two ordinals for a keyword that the segment lacks. */
  numberOf(text: string): number;
}

const NUMBERS: ValueCodec = { textOf: toSortableText, numberOf: fromSortableText };

export function codecOf(field: SegmentField): ValueCodec {
  if (field.metadata.numbers) return NUMBERS;
  const { terms } = field.index("values");
  return {
    textOf: (ordinal) => terms.at(ordinal),
    numberOf(text) {
      const ordinal = terms.lowerBound(text);
      return ordinal < terms.count && terms.compareAt(ordinal, text) === 0 ? ordinal : ordinal - 0.5;
    },
  };
}

/** Each document's whole values. */
export function* columnOf(field: SegmentField, meter: Meter): Steps<Column> {
  if (field.metadata.numbers) return field.numbers.load();
  return yield* derive(field.input, `${field.cacheKey} ordinals`, meter, () => uninvert(field.index("values"), meter));
}

/** One sweep over the postings counts each document's values, and a second puts them in place. */
function* uninvert(index: TermIndex, meter: Meter): Steps<Column<Int32Array>> {
  const { docCount } = index.input;
  // Shifted by one more place than a column's starts, so that filling moves each entry to where it belongs.
  const next = new Int32Array(docCount + 2);
  yield* forEachPosting(index, meter, (doc) => next[doc + 2]++);
  for (let doc = 2; doc < next.length; doc++) next[doc] += next[doc - 1];
  const values = new Int32Array(next[docCount + 1]);
  yield* forEachPosting(index, meter, (doc, ordinal) => {
    values[next[doc + 1]++] = ordinal;
  });
  return { starts: next.subarray(0, docCount + 1), values, byteSize: next.byteLength + values.byteLength };
}

function* forEachPosting(index: TermIndex, meter: Meter, visit: (doc: number, ordinal: number) => void): Steps<void> {
  const sweep = new PostingsSweep(index);
  for (let ordinal = 0; ordinal < index.terms.count; ordinal++) {
    const count = sweep.read(ordinal);
    for (let at = 0; at < count; at++) visit(sweep.docs[at], ordinal);
    if (meter.isDue(1 + (count >> 6))) yield;
  }
}
