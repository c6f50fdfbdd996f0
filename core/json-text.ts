/** Works on the text of valid JSON, so that no number passes through a double and loses digits. */

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const PUNCTUATION_AND_NUMBERS = /["{}[\]:,]|-?\d[\d.eE+-]*/g;
/** An inner list of numbers, such as a vector, is one mark. */
const PUNCTUATION = /(?!^)\[[-+\d.eE, ]*\]|["{}[\]:,]/g;

/** Calls `visit` with each match of `marks` that stands outside a string. */
function forEachMark(json: string, marks: RegExp, visit: (mark: string, index: number) => void): void {
  marks.lastIndex = 0;
  for (let found = marks.exec(json); found; found = marks.exec(json)) {
    if (found[0] !== '"') {
      visit(found[0], found.index);
      continue;
    }
    let index = found.index + 1;
    while (index < json.length && json[index] !== '"') index += json[index] === "\\" ? 2 : 1;
    marks.lastIndex = index + 1;
  }
}

/** Parses JSON with every number as a string, spelled as it was written. A reviver would overflow on deep nesting. */
export function parseWithNumbersAsText(json: string): unknown {
  let quoted = "";
  let copied = 0;
  forEachMark(json, PUNCTUATION_AND_NUMBERS, (mark, index) => {
    if ("{}[]:,".includes(mark)) return;
    quoted += `${json.slice(copied, index)}"${mark}"`;
    copied = index + mark.length;
  });
  return JSON.parse(quoted + json.slice(copied));
}

/** The pieces between the outermost brackets: a list's items, or an object's keys and values in turn. */
function topLevelPieces(json: string): string[] {
  const pieces: string[] = [];
  let depth = 0;
  let start = 0;
  forEachMark(json, PUNCTUATION, (mark, index) => {
    const closes = mark === "}" || mark === "]";
    if (depth === 1 && (closes || mark === "," || mark === ":")) {
      const piece = json.slice(start, index).trim();
      if (piece !== "") pieces.push(piece);
      start = index + 1;
    }
    if (closes) depth--;
    else if ((mark === "{" || mark === "[") && depth++ === 0) start = index + 1;
  });
  return pieces;
}

/** An object's keys, each with the text of its value. As in `JSON.parse`, the last of a repeated key wins. */
export function splitObject(json: string): Map<string, string> {
  const pieces = topLevelPieces(json);
  const members = new Map<string, string>();
  for (let index = 0; index < pieces.length; index += 2) members.set(JSON.parse(pieces[index]), pieces[index + 1]);
  return members;
}

export function joinObject(members: Iterable<[string, string]>): string {
  return `{${Array.from(members, ([key, value]) => `${JSON.stringify(key)}:${value}`).join(",")}}`;
}

/** Keeps the named members of objects. A dotted name reaches into nested objects and lists of them. */
export class MemberSelector {
  readonly #names: ReadonlySet<string>;
  /** Each name up to each of its dots. */
  readonly #parents: ReadonlySet<string>;

  constructor(names: readonly string[]) {
    this.#names = new Set(names);
    this.#parents = new Set(
      names.flatMap((name) => Array.from(name.matchAll(/\./g), (dot) => name.slice(0, dot.index))),
    );
  }

  select(json: string, prefix = ""): string {
    const kept: [string, string][] = [];
    for (const [key, value] of splitObject(json)) {
      const path = prefix + key;
      const selected = this.#names.has(path) ? value : this.#parents.has(path) && this.#within(value, `${path}.`);
      if (selected) kept.push([key, selected]);
    }
    return joinObject(kept);
  }

  #within(json: string, prefix: string): string | undefined {
    if (json.startsWith("{")) {
      const selected = this.select(json, prefix);
      return selected === "{}" ? undefined : selected;
    }
    const items = json.startsWith("[") ? topLevelPieces(json).flatMap((item) => this.#within(item, prefix) ?? []) : [];
    return items.length > 0 ? `[${items.join(",")}]` : undefined;
  }
}
