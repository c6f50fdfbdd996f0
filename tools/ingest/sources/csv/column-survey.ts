import { DATE_ORDERS, DECIMAL_MARKS } from "../read-flags.ts";
import { isVersion, readDate } from "./dates.ts";
import { isCutArray, readList } from "./lists.ts";
import { isCode, isOnlyGroups, readNumber } from "./numbers.ts";

/** What databases, R and spreadsheets write for no value. Among text, these are text. */
export const NO_VALUE = /^(?:null|none|nan|nat|#?n\/a|na|\\N)$/i;

export interface Example {
  readonly line: number;
  readonly cell: string;
}

/** Which ways to read a column fit the cells that any of them can read. */
export class Readings<Way> {
  /** How many cells each way read. */
  readonly #counts: number[];
  #total = 0;
  /** The first cell that two ways read differently. */
  disputed: Example | undefined;
  /** The first cell that only some ways read. */
  telling: Example | undefined;

  constructor(
    private readonly ways: readonly Way[],
    private readonly read: (cell: string, way: Way) => string | undefined,
  ) {
    this.#counts = ways.map(() => 0);
  }

  get fitting(): Way[] {
    return this.ways.filter((_, index) => this.#counts[index] === this.#total);
  }

  add(cell: string, line: number): boolean {
    const values = this.ways.map((way) => this.read(cell, way));
    const first = values.find((value) => value !== undefined);
    if (first === undefined) return false;
    this.#total++;
    values.forEach((value, index) => {
      if (value === undefined) this.telling ??= { line, cell };
      else this.#counts[index]++;
      if (value !== undefined && value !== first) this.disputed ??= { line, cell };
    });
    return true;
  }
}

export type CellKind = "boolean" | "number" | "date" | "list" | "text";

/** What the cells of one column have in common. */
export class ColumnSurvey {
  readonly numbers = new Readings(DECIMAL_MARKS, readNumber);
  readonly dates = new Readings(DATE_ORDERS, readDate);
  /** The first cell that says there is no value. */
  noValue: Example | undefined;
  /** Whether every cell is like `7.0`, as data frames write integers once a column has had a gap. */
  isWholeFloats = true;
  #isCutArrays = true;
  #firstText: Example | undefined;
  /** How many more cells are numbers, dates or lists than text. */
  #typedLead = 0;
  #kind: CellKind | undefined;
  #isDoubtful = true;

  get kind(): CellKind {
    return this.#isDoubtful ? "text" : (this.#kind ?? "text");
  }

  /** The cell that made text of a column that is mostly numbers, dates or lists. */
  get spoiler(): Example | undefined {
    return this.#typedLead > 0 ? this.#firstText : undefined;
  }

  /** The first cell, if all are arrays that NumPy printed without their middles. */
  get cutArray(): Example | undefined {
    return this.#isCutArrays ? this.#firstText : undefined;
  }

  add(cell: string, line: number): void {
    if (NO_VALUE.test(cell)) {
      this.noValue ??= { line, cell };
      return;
    }
    this.isWholeFloats &&= /^-?\d+\.0$/.test(cell);
    this.#isCutArrays &&= isCutArray(cell);
    const kind = this.#kindOf(cell, line);
    if (kind === "text") this.#firstText ??= { line, cell };
    this.#typedLead += kind === "text" || kind === "boolean" ? -1 : 1;
    this.#kind = kind === (this.#kind ?? kind) ? kind : "text";
    this.#isDoubtful &&= isOnlyGroups(cell) || isVersion(cell);
  }

  /** Numbers and dates are weighed among text too, since a hint may still make the column theirs. */
  #kindOf(cell: string, line: number): CellKind {
    if (cell[0] === "[") return readList(cell) ? "list" : "text";
    if (cell.length > 400) return "text";
    if (!/\d/.test(cell)) return /^(?:true|false)$/i.test(cell) ? "boolean" : "text";
    if (this.numbers.add(cell, line)) return isCode(cell) ? "text" : "number";
    return this.dates.add(cell, line) ? "date" : "text";
  }
}
