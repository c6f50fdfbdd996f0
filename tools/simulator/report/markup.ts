import { printable } from "../../program/terminal.ts";

/** HTML that `html` made. Nothing else goes into a page unescaped. */
export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | readonly Content[];

/** A template whose strings are text, between tags and within quoted attributes alike. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(String.raw({ raw: parts }, ...contents.map(sourceOf)));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === "number") return String(Number(content.toFixed(2)));
  if (typeof content === "string") return printable(content).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return content === false ? "" : content.map(sourceOf).join("");
}
