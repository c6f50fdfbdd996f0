import { type CollectionDefinition, collectionDefinition } from "../../core/schema.ts";
import { validate } from "../../core/validation.ts";
import { readJsonFile } from "./text-file.ts";

/** Reads the JSON that creates a collection over HTTP. */
export function readSchemaFile(path: string): Promise<CollectionDefinition> {
  return readJsonFile(path, collectionDefinition);
}

/** A collection's description, less its name and state. */
export function definitionOf(description: CollectionDefinition): CollectionDefinition {
  return validate(collectionDefinition, description);
}
