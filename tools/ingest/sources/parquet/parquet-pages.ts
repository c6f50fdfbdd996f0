/**
 * Reads a column one page at a time. hyparquet's own reader decodes a whole row group, and pandas puts up to a million
 * rows in one, which with embeddings in them no heap could hold.
 */

import { brotliDecompressSync, gunzipSync } from "node:zlib";
import type { ColumnMetaData, RowGroup, SchemaElement, SchemaTree } from "hyparquet";
import { assembleColumn } from "hyparquet/src/assemble.js";
import { parquetHeader, type readColumn, readPage } from "hyparquet/src/column.js";
import { convert, DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { getMaxDefinitionLevel, getSchemaPath, isFlatColumn } from "hyparquet/src/schema.js";
import { compressors } from "hyparquet-compressors";

type ReadBytes = (start: number, end: number) => ArrayBuffer;
type Page = ReturnType<typeof readPage>;
type LeafRow = ReturnType<typeof readColumn>;

/** A header does not state its own length, and its statistics may quote whole values. */
const USUAL_HEADER_BYTES = 1024;
const MOST_HEADER_BYTES = 64 * 1024 * 1024;
const DECODING = {
  compressors: {
    ...compressors,
    GZIP: (page: Uint8Array) => gunzipSync(page),
    BROTLI: (page: Uint8Array) => brotliDecompressSync(page),
  },
  parsers: { ...DEFAULT_PARSERS, timestampFromNanoseconds: (nanos: bigint) => nanos },
  utf8: false,
};

/** The value of a top-level column in each row of the group. */
export function* columnValues(
  read: ReadBytes,
  schema: SchemaElement[],
  group: RowGroup,
  name: string,
): Generator<unknown> {
  const path = getSchemaPath(schema, [name]);
  const leaves = group.columns.flatMap(({ meta_data: chunk, file_path }) => {
    if (chunk?.path_in_schema[0] !== name || file_path) return [];
    const leafPath = getSchemaPath(schema, chunk.path_in_schema);
    const pages = pagesOf(read, chunk, leafPath);
    return { key: chunk.path_in_schema.join("."), pages, rows: rowsOf(pages, getMaxDefinitionLevel(leafPath)) };
  });
  if (isFlatColumn(path)) {
    for (const { data = [] } of leaves[0]?.pages ?? []) yield* data;
    return;
  }
  // This throws once a leaf has run out.
  for (;;) {
    const row = new Map(leaves.map(({ key, rows }) => [key, rows.next().value]));
    yield assembleColumn(path[1], row, DECODING.parsers, 0, 1)[0];
  }
}

function* pagesOf(read: ReadBytes, chunk: ColumnMetaData, schemaPath: SchemaTree[]): Generator<Page> {
  const { element } = schemaPath[schemaPath.length - 1];
  const decoder = { ...chunk, ...DECODING, pathInSchema: chunk.path_in_schema, element, schemaPath };
  let at = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  const end = at + Number(chunk.total_compressed_size);
  let dictionary: Page["data"];
  while (at < end - 1) {
    const { header, headerEnd } = headerAt(read, at, Math.min(end, at + MOST_HEADER_BYTES));
    at = headerEnd + header.compressed_page_size;
    const page = readPage({ view: new DataView(read(headerEnd, at)), offset: 0 }, header, decoder, dictionary, 0);
    if (header.type === "DICTIONARY_PAGE") dictionary = convert(page.data ?? [], decoder);
    else yield page;
  }
}

function headerAt(read: ReadBytes, start: number, limit: number) {
  for (let length = USUAL_HEADER_BYTES; ; length *= 16) {
    const reader = { view: new DataView(read(start, Math.min(limit, start + length))), offset: 0 };
    try {
      return { header: parquetHeader(reader), headerEnd: start + reader.offset };
    } catch (error) {
      if (start + length >= limit) throw error;
    }
  }
}

/** Cuts a nested leaf into rows. One starts at each repetition level of 0, and may go on into the next page. */
function* rowsOf(pages: Iterable<Page>, definedLevel: number): Generator<LeafRow> {
  const values: unknown[] = [];
  const definitions: number[] = [];
  const repetitions: number[] = [];
  const takeRow = () => ({
    skipped: 0,
    data: [values.splice(0)],
    definitionLevels: new Uint8Array(definitions.splice(0)),
    repetitionLevels: new Uint8Array(repetitions.splice(0)),
  });
  for (const { data = [], definitionLevels = [], repetitionLevels = [] } of pages) {
    // Levels that could only be 0 are not stored.
    for (let at = 0, taken = 0; at < (definitionLevels.length || data.length); at++) {
      const [definition, repetition] = [definitionLevels[at] ?? definedLevel, repetitionLevels[at] ?? 0];
      if (repetition === 0 && definitions.length > 0) yield takeRow();
      definitions.push(definition);
      repetitions.push(repetition);
      if (definition === definedLevel) values.push(data[taken++]);
    }
  }
  if (definitions.length > 0) yield takeRow();
}
