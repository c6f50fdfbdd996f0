import { invalid, quote } from "../../core/errors.ts";
import { readText } from "../ingest/text-file.ts";
import { cellText, forEachLine, namesQueryId } from "./record-lines.ts";
import type { Grades } from "./relevance-metrics.ts";

/** By query id. */
export type Judgements = ReadonlyMap<string, Grades>;

interface Layout {
  /** The columns of the query, the document and the grade. */
  readonly places: readonly number[];
  readonly width: number;
}

const DOCUMENT_HEADING = /^(?:corpus|d|doc|document|p|passage)[-_ ]?(?:id|no)?$/i;
const GRADE = /^[-+]?\d{1,9}(?:\.0*)?$/;
const GRADE_HEADING = /^(?:score|grade|label|rel(?:evance)?|judge?ment)$/i;
const EXPECTED = "expected `query document grade` or TREC's `query 0 document grade`, with tabs or spaces between";

/** Reads TREC qrels, or BEIR's three columns. A header may name the columns in any order. */
export async function readJudgements(path: string): Promise<Judgements> {
  const judgements = new Map<string, Map<string, number>>();
  let layout: Layout | undefined;
  forEachLine(path, await readText(path), (line, isFirst) => {
    const cells = cellsOf(line);
    if (isFirst && cells.some(namesQueryId) && cells.some((cell) => GRADE_HEADING.test(cell))) {
      layout = layoutNamedBy(cells);
      return;
    }
    if (!layout && cells.length !== 3 && cells.length !== 4) throw invalid(`${EXPECTED}; found ${quote(line)}`);
    layout ??= { places: [0, cells.length - 2, cells.length - 1], width: cells.length };
    if (cells.length > layout.width || cells.length <= Math.max(...layout.places)) {
      throw invalid(`${cells.length} columns, where earlier lines have ${layout.width}`);
    }
    const [query, document, grade] = layout.places.map((place) => cells[place]);
    if (query === "" || document === "") throw invalid("an id is empty");
    if (!GRADE.test(grade)) throw invalid(`the grade ${quote(grade)} is not a whole number; ${EXPECTED}`);
    const grades = judgements.getOrInsertComputed(query, () => new Map());
    if ((grades.get(document) ?? Number(grade)) !== Number(grade)) {
      throw invalid(`document ${quote(document)} already has another grade for query ${quote(query)}`);
    }
    grades.set(document, Number(grade));
  });
  if (judgements.size === 0) throw invalid(`${path} holds no judgements`);
  return judgements;
}

function layoutNamedBy(header: readonly string[]): Layout {
  const document = header.findIndex((cell) => DOCUMENT_HEADING.test(cell));
  if (document < 0) throw invalid("the header names no column of documents, such as corpus-id or doc_id");
  const grade = header.findIndex((cell) => GRADE_HEADING.test(cell));
  return { places: [header.findIndex(namesQueryId), document, grade], width: header.length };
}

/** Between tabs an id may hold spaces. TREC files mix the two freely. */
function cellsOf(line: string): string[] {
  const tabbed = line.trimEnd().split("\t");
  const isTabbed = tabbed.length >= 3 && !/^\s*\S+ +Q?0\s*$/.test(tabbed[0]) && !/^\s*Q?0 +\S/.test(tabbed[1]);
  return (isTabbed ? tabbed : line.trim().split(/\s+/)).map(cellText);
}
