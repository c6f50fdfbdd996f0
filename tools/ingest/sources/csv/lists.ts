import { isJson } from "../members.ts";

const PYTHON_STRING = /'[^'\\]*'|"[^"\\]*"/g;
const NUMPY_FLOAT = /^-?(?:0|[1-9]\d*)\.\d*(?:e[+-]\d+)?$/;

/** The cell as a JSON list on one line, if it is one, or is plain strings or a NumPy array as pandas writes them. */
export function readList(cell: string): string | undefined {
  if (cell[0] !== "[" || cell.at(-1) !== "]") return undefined;
  if (isJson(cell)) return cell.replace(/[\r\n]/g, " ");
  const items = cell.slice(1, -1).trim().split(/\s+/);
  if (items.every((item) => NUMPY_FLOAT.test(item))) return `[${items.join(",").replace(/\.(?!\d)/g, ".0")}]`;
  const json = cell.replace(PYTHON_STRING, (text) => JSON.stringify(text.slice(1, -1))).replace(/[\r\n]/g, " ");
  return isJson(json) ? json : undefined;
}
