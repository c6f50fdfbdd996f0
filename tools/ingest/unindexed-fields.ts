import type { JsonObject } from "../../core/json-text.ts";
import type { Schema } from "../../core/schema.ts";
import { visitValues } from "./document-values.ts";
import type { DocumentObserver, Place } from "./rows.ts";

/** Objects keyed by data can have any number of field names. */
const MOST_FIELDS = 100;

export interface UnindexedField extends Place {
  readonly field: string;
}

/** Finds the fields that have values but no place in the schema, each with the line where it first appears. */
export class UnindexedFields implements DocumentObserver {
  readonly #found = new Map<string, UnindexedField>();

  constructor(private readonly schema: Schema) {}

  get fields(): UnindexedField[] {
    return [...this.#found.values()];
  }

  knows(field: string): boolean {
    return this.schema.find(field) !== undefined || this.#found.has(field) || this.#found.size >= MOST_FIELDS;
  }

  observe(document: JsonObject, { file, line }: Place): void {
    if (this.#found.size >= MOST_FIELDS) return;
    const note = (field: string) => {
      if (!this.knows(field)) this.#found.set(field, { field, file, line });
    };
    visitValues(document, { scalar: note, numbers: note });
  }
}
