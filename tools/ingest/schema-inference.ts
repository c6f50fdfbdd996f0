import type { JsonObject } from "../../core/json-text.ts";
import { LIMITS } from "../../core/limits.ts";
import { type FieldDefinition, fieldName } from "../../core/schema.ts";
import { visitValues } from "./document-values.ts";
import { FieldProfile } from "./field-profile.ts";
import type { DocumentObserver, Place } from "./rows.ts";

export type Fields = ReadonlyMap<string, FieldDefinition>;

/** Works out a schema from the documents that it is shown. docs/import.md states the rules. */
export class SchemaInference implements DocumentObserver {
  readonly #profiles = new Map<string, FieldProfile>();

  /** `given` fields are taken as they are, and those already `known` are left out. */
  constructor(
    private readonly given: Fields,
    private readonly known: Fields = new Map(),
  ) {}

  observe(document: JsonObject, place: Place): void {
    visitValues(document, {
      scalar: (field, value, listLength) => this.#profile(field)?.add(value, listLength, place),
      numbers: (field, list) => this.#profile(field)?.addNumbers(list, place),
      object: (field) => this.#profile(field)?.addObject(place),
    });
  }

  conclude(): { fields: Fields; notes: string[] } {
    const fields = new Map<string, FieldDefinition>();
    const notes: string[] = [];
    for (const [name, profile] of this.#profiles) {
      const { definition, note } = this.given.has(name) ? { definition: this.given.get(name) } : profile.guess();
      if (definition && fieldName.safeParse(name).success) fields.set(name, definition);
      if (note) notes.push(note);
    }
    for (const [name, definition] of this.given) {
      if (!fields.has(name) && !this.known.has(name))
        notes.push(`no document that was read has a value for ${JSON.stringify(name)}`);
      fields.set(name, definition);
    }
    return { fields, notes };
  }

  #profile(field: string): FieldProfile | undefined {
    let profile = this.#profiles.get(field);
    const hasRoom = this.#profiles.size + this.given.size + this.known.size < LIMITS.fields;
    if (!profile && hasRoom && !this.known.has(field)) {
      profile = new FieldProfile(field);
      this.#profiles.set(field, profile);
    }
    return profile;
  }
}
