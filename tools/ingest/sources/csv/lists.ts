import { isJson } from "../members.ts";

const PYTHON_STRING = /'[^'\\]*'|"[^"\\]*"/g;
const PYTHON_FLOAT = /^(?:-?(?:0|[1-9]\d*)(?:\.\d*(?:e[+-]\d+)?|e[+-]\d+)|nan)$/;
/** How NumPy 2 prints the items of `list(array)`. */
const NUMPY_SCALAR = /np\.float\d\d\(([^()]*)\)/g;
/** How NumPy prints an array of over 1,000 items. */
const CUT_ARRAY = /^\[\s*(?:[-+\d.e]+\s+){3}\.{3}(?:\s+[-+\d.e]+){3}\s*\]$/;

export function isCutArray(cell: string): boolean {
  return CUT_ARRAY.test(cell);
}

/** The cell as a JSON list on one line, if it is one, or is plain strings or floats as pandas writes them. */
export function readList(cell: string): string | undefined {
  if (cell[0] !== "[" || cell.at(-1) !== "]") return undefined;
  if (isJson(cell)) return cell.replace(/[\r\n]/g, " ");
  const items = cell.slice(1, -1).replace(NUMPY_SCALAR, "$1").trim().split(/,?\s+/);
  if (items.every((item) => PYTHON_FLOAT.test(item))) {
    return `[${items
      .join(",")
      .replace(/\.(?!\d)/g, ".0")
      .replaceAll("nan", "null")}]`;
  }
  const json = cell.replace(PYTHON_STRING, (text) => JSON.stringify(text.slice(1, -1))).replace(/[\r\n]/g, " ");
  return isJson(json) ? json : undefined;
}
