import { ParsedDocument } from "../../core/document.ts";
import type { Archive } from "./archive.ts";

const TITLE_LENGTH = 60;

/** Gives the start of a document's title, or else of its first text, to tell hits apart by. */
export function titlesIn({ schema, documents }: Archive): (id: string) => string {
  const isTitle = (name: string) => Number(/title|headline|subject|name/i.test(name));
  const fields = schema.textFields.toSorted((left, right) => isTitle(right.name) - isTitle(left.name));
  return (id) => {
    const document = new ParsedDocument(documents.find((it) => it.id === id)?.json.toString() ?? "{}");
    const [text = ""] = fields.flatMap((field) => document.strings(field));
    return shorten(text.replace(/\s+/g, " ").trim(), TITLE_LENGTH);
  };
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}
