/** From paths to streams of JSON records. docs/formats.md states the rules. */
import { normalize, posix } from "node:path";
import { invalid, quote } from "../../../core/errors.ts";
import { checkEncodingName } from "./encoding.ts";
import { type FoundFile, findFiles } from "./files.ts";
import { withFolderColumns } from "./folder-columns.ts";
import { detectFormat, formatByName, isDocumentFormat } from "./formats.ts";
import { STANDARD_INPUT, untilPreviewEnds } from "./input.ts";
import { jsonReader } from "./json-reader.ts";
import type { ReadOptions } from "./read-flags.ts";
import type { ColumnHints, Reader, ReaderContext, Records } from "./reader.ts";

export type { ColumnHints, ReadOptions };

/** One file or pipe. Its records come in the same order on every run. */
export interface Source {
  readonly name: string;
  /** In bytes as stored. A pipe has none. */
  readonly size: number | undefined;
  position: number;
  /** What was detected, for the user. It grows as the source is read. */
  readonly notes: string[];
  /** All of a file, or the first 32 MiB of a pipe, without using it up. */
  preview(hints: ColumnHints): Records;
  read(hints: ColumnHints): Records;
  /** Throws what would refuse a file as a whole, at less cost than a preview. */
  check(hints: ColumnHints): Promise<void>;
}

export async function openSources(paths: readonly string[], options: ReadOptions): Promise<Source[]> {
  if (paths.indexOf(STANDARD_INPUT) !== paths.lastIndexOf(STANDARD_INPUT)) {
    throw invalid("standard input can be read only once");
  }
  if (options.encoding !== undefined) checkEncodingName(options.encoding);
  const files = (await Promise.all(paths.map((path) => findFiles(path, options.format)))).flat();
  refuseSharedIds(files.filter(({ input }) => isDocumentFormat(options.format ?? formatByName(input.path))));
  const columnNames = new Set<string>();
  return files.map((file) => new FileSource(file, options, columnNames));
}

/** The folder's name keeps its `README.md` from replacing that of a folder imported earlier. */
function documentId({ input, folderName = "", pathInFolder }: FoundFile): string {
  return pathInFolder ? posix.join(folderName, pathInFolder) : normalize(input.path);
}

function refuseSharedIds(documents: readonly FoundFile[]): void {
  const paths = new Map<string, string>();
  for (const file of documents) {
    const [id, path] = [documentId(file), normalize(file.input.path)];
    const other = paths.get(id) ?? path;
    if (other !== path) throw invalid(`${other} and ${path} would share the id ${quote(id)}; name a folder above both`);
    paths.set(id, path);
  }
}

class FileSource implements Source {
  readonly name: string;
  readonly size: number | undefined;
  readonly notes: string[];
  #reader: Promise<Reader> | undefined;
  #isJson = false;

  constructor(
    private readonly file: FoundFile,
    private readonly options: ReadOptions,
    private readonly columnNames: Set<string>,
  ) {
    this.name = file.input.name;
    this.size = file.input.size;
    this.notes = file.notes;
  }

  get position(): number {
    return this.file.input.position;
  }

  set position(position: number) {
    this.file.input.position = position;
  }

  preview(hints: ColumnHints): Records {
    return untilPreviewEnds(this.#records(this.file.input.preview(), hints));
  }

  read(hints: ColumnHints): Records {
    return this.#records(this.file.input.read(), hints);
  }

  async check(hints: ColumnHints): Promise<void> {
    // Only JSON is refused for what follows its first record: a table is surveyed before it gives one.
    for await (const _ of this.preview({ ...hints, isCheck: true })) if (!this.#isJson) break;
  }

  async *#records(bytes: AsyncIterable<Buffer>, hints: ColumnHints): Records {
    this.#reader ??= this.#chooseReader();
    for await (const batch of (await this.#reader)(bytes, hints)) if (batch.length > 0) yield batch;
  }

  /** The libraries behind the other formats load only when one is met. */
  async #chooseReader(): Promise<Reader> {
    const { input, pathInFolder } = this.file;
    const context: ReaderContext = {
      file: this.name,
      options: this.options,
      columnNames: this.columnNames,
      note: (text) => {
        if (!this.notes.includes(`${this.name}: ${text}`)) this.notes.push(`${this.name}: ${text}`);
      },
    };
    const format = await detectFormat(input, context);
    this.#isJson = format === "json" || format === "jsonl";
    if (isDocumentFormat(format)) {
      return (await import("./document-reader.ts")).documentReader(format, documentId(this.file), context);
    }
    const reader =
      format === "parquet"
        ? (await import("./parquet/parquet-reader.ts")).parquetReader(input, context)
        : format === "csv" || format === "tsv"
          ? (await import("./csv/csv-reader.ts")).csvReader(input, format, context)
          : jsonReader(input, context);
    return withFolderColumns(reader, pathInFolder ?? "");
  }
}
