/** Decides how each column's cells become JSON, from the survey, the hints and the flags. */
import { invalid, quote } from "../../../../core/errors.ts";
import type { FieldType } from "../../../../core/schema.ts";
import type { DateOrder, DecimalMark } from "../read-flags.ts";
import type { ColumnHints, ReaderContext } from "../reader.ts";
import { type CellKind, type ColumnSurvey, NO_VALUE, type Readings } from "./column-survey.ts";
import { readDate } from "./dates.ts";
import { readList } from "./lists.ts";
import { isCode, readNumber } from "./numbers.ts";

export interface Column {
  readonly name: string;
  readonly survey: ColumnSurvey;
}

export interface CellReader {
  /** The JSON of a cell that is not blank, "" for no value, or nothing if it does not fit. */
  read(cell: string): string | undefined;
  /** Follows a cell that does not fit. */
  readonly complaint: string;
}

const TRUE = /^(?:true|t|yes|y|1)$/i;
const FALSE = /^(?:false|f|no|n|0)$/i;
/** Excel keeps 15 digits, and saves only those that it shows. */
const ROUNDED_ID = /^\d(?:[.,]\d+)?E\+\d\d$/i;
/** The formula by which exports keep Excel from dropping leading zeros. */
const TEXT_FORMULA = /^="([^"]*)"$/;

export class ColumnTypes {
  constructor(
    private readonly columns: readonly Column[],
    private readonly delimiter: string,
    private readonly hints: ColumnHints,
    private readonly context: ReaderContext,
  ) {}

  readerOf(column: Column): CellReader {
    const { name, survey } = column;
    const kind = this.#kindOf(column);
    if (name === this.hints.idField) return idReader(survey);
    const { spoiler, cutArray } = survey;
    const hinted = this.hints.fields.get(name)?.type;
    if (cutArray && (!hinted || hinted === "vector")) {
      const cause = 'NumPy wrote "..." in place of most of its numbers; save Parquet, or lists from tolist()';
      if (hinted) throw invalid(`${this.context.file}:${cutArray.line}: ${quote(name)} holds no vectors: ${cause}`);
      this.context.note(`${quote(name)} is read as text, because ${cause}`);
    }
    if (spoiler && !hinted) {
      this.context.note(`${quote(name)} is read as text, because of ${quote(spoiler.cell)} on line ${spoiler.line}`);
    }
    if (kind === "text") return { read: (cell) => JSON.stringify(withoutFormula(cell)), complaint: "" };
    const { read, complaint } = this.#typedReader(column, kind);
    if (survey.noValue) this.context.note(`${quote(survey.noValue.cell)} in ${quote(name)} is read as no value`);
    return { read: (cell) => read(cell.trim()) ?? (NO_VALUE.test(cell.trim()) ? "" : undefined), complaint };
  }

  #kindOf({ name, survey }: Column): CellKind {
    const hinted: FieldType | undefined = this.hints.fields.get(name)?.type;
    if (name === this.hints.idField) return "text";
    if (!hinted || survey.kind === "list") return survey.kind;
    return hinted === "keyword" ? "text" : hinted === "vector" ? "list" : hinted;
  }

  #typedReader(column: Column, kind: Exclude<CellKind, "text">): CellReader {
    const isHinted = this.hints.fields.has(column.name);
    const advice = isHinted ? "" : `; --field ${column.name}:keyword keeps the column as text`;
    if (kind === "list")
      return {
        read: readList,
        complaint: isHinted ? "is not a JSON list" : "is not a JSON list, as the cells before it are",
      };
    if (kind === "boolean") {
      const read = (cell: string) => (TRUE.test(cell) ? "true" : FALSE.test(cell) ? "false" : undefined);
      return { read, complaint: `is not true or false${advice}` };
    }
    if (kind === "number") {
      const mark = this.#decimalMark(column);
      const read = (cell: string) => (!isHinted && isCode(cell) ? undefined : readNumber(cell, mark ?? "point"));
      const isSure = (cell: string) => mark || (readNumber(cell, "comma") ?? read(cell)) === read(cell);
      const complaint = `is not a number${mark ? ` with a decimal ${mark}` : ", or needs --decimal"}${advice}`;
      return { read: (cell) => (isSure(cell) ? read(cell) : undefined), complaint };
    }
    const order = this.#dateOrder(column);
    const read = (cell: string) => {
      const iso = readDate(cell, order ?? "dmy");
      return iso && (order || iso === readDate(cell, "mdy")) ? `"${iso}"` : undefined;
    };
    return {
      read,
      complaint: `is not a date${order ? ` in the order ${order}` : ", or needs --date-format"}${advice}`,
    };
  }

  #decimalMark(column: Column): DecimalMark | undefined {
    if (this.context.options.decimal) return this.context.options.decimal;
    const { numbers } = column.survey;
    const shown = this.#shownWay(column, (survey) => survey.numbers);
    if (shown === "comma") this.context.note("numbers have decimal commas");
    if (shown) return shown;
    // Where commas are decimal, spreadsheets separate cells with semicolons.
    const isPoint = this.delimiter !== ";" && numbers.fitting.length > 0 && numbers.disputed?.cell.includes(".");
    return isPoint ? "point" : this.#refuseIfOpen(column, numbers, "--decimal point or --decimal comma");
  }

  #dateOrder(column: Column): DateOrder | undefined {
    if (this.context.options.dateFormat) return this.context.options.dateFormat;
    const { dates } = column.survey;
    const shown = this.#shownWay(column, (survey) => survey.dates);
    if (shown) this.context.note(`dates are read as --date-format ${shown}`);
    return shown ?? this.#refuseIfOpen(column, dates, "--date-format dmy, mdy or ymd");
  }

  /** The one way that fits the column or, where several do, the one that the other columns of its kind agree on. */
  #shownWay<Way>(column: Column, readingsOf: (survey: ColumnSurvey) => Readings<Way>): Way | undefined {
    const own = readingsOf(column.survey).fitting;
    if (own.length === 1) return own[0];
    const peers = this.columns.filter((other) => this.#kindOf(other) === this.#kindOf(column));
    const agreed = own.filter((way) => peers.every(({ survey }) => readingsOf(survey).fitting.includes(way)));
    return agreed.length === 1 ? agreed[0] : undefined;
  }

  #refuseIfOpen<Way>({ name }: Column, readings: Readings<Way>, flags: string): undefined {
    const isMixed = readings.fitting.length === 0;
    const example = isMixed ? readings.telling : readings.disputed;
    if (!example) return undefined;
    const cause = isMixed ? "is spelled unlike a later cell" : "can be read in more than one way";
    const place = `${this.context.file}:${example.line}: ${quote(example.cell)} in ${quote(name)}`;
    throw invalid(`${place} ${cause}; add ${flags}, or keep it as text with --field ${name}:keyword`);
  }
}

function idReader({ isWholeFloats }: ColumnSurvey): CellReader {
  return {
    read(cell) {
      const id = withoutFormula(cell.trim());
      return ROUNDED_ID.test(id) ? undefined : JSON.stringify(isWholeFloats ? id.replace(/\.0$/, "") : id);
    },
    complaint: "is an id that a spreadsheet rounded; export the column again as text",
  };
}

function withoutFormula(cell: string): string {
  return cell[0] === "=" ? cell.replace(TEXT_FORMULA, "$1") : cell;
}
