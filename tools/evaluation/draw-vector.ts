import type { SearchRequest } from "../../core/api.ts";
import type { ParsedDocument } from "../../core/document.ts";
import type { Schema } from "../../core/schema.ts";
import type { SeededRandom } from "./seeded-random.ts";

/** A search near one of the document's vectors, if it has any. */
export function drawVector(random: SeededRandom, schema: Schema, document: ParsedDocument): SearchRequest | undefined {
  const held = schema.fields.flatMap((field) => {
    const vector = field.space && document.vector(field);
    return vector ? { field: field.name, values: [...vector] } : [];
  });
  if (held.length === 0) return undefined;
  const { field, values } = random.pick(held);
  const window = random.pick([5, 30, 100]);
  return {
    vector: random.oneIn(2) ? { field, id: document.id() } : { field, values },
    fusion: random.pick([undefined, { window }, { method: "score", window, weight: random.integer(0, 10) / 10 }]),
  };
}
