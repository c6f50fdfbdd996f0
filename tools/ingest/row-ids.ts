/** Makes records into rows, by finding or generating their ids. docs/import.md states the rules. */
import { ParsedDocument } from "../../core/document.ts";
import { ConcordError, invalid, quote } from "../../core/errors.ts";
import { FlatDocument } from "../../core/flat-document.ts";
import { type JsonObject, splitObject } from "../../core/json-text.ts";
import { GeneratedIds } from "./generated-ids.ts";
import { type DocumentObserver, documentOf, formatPlace, type Row, type SourceRecord } from "./rows.ts";
import { withId } from "./sources/members.ts";

/** A file's first rows decide where its ids come from. A pipe's generated ids depend on these two numbers. */
const HEAD_ROWS = 10_000;
const HEAD_BYTES = 16 * 1024 * 1024;
const SPELLS_ID = /^_?id$/i;
const SUGGESTS_ID = /(?:^|[\W_]|doc)(?:id|uuid|guid|key|sku|isbn|doi|no)$/i;
const CAMEL_CASE_ID = /[a-z](?:Id|ID)$/;

export interface IdOptions {
  readonly idField?: string;
  /** Generate ids even beside rows that have their own. */
  readonly generateIds?: boolean;
  readonly merge?: boolean;
}

export interface RowListener extends DocumentObserver {
  note(message: string): void;
}

/** What sets a source's generated ids apart from every other's. */
type KeyOf = (head: readonly SourceRecord[]) => string;

export async function* rowsOf(
  chunks: AsyncIterable<SourceRecord[]>,
  options: IdOptions,
  listener: RowListener,
  keyOf: KeyOf,
): AsyncGenerator<Row[]> {
  const head = new Head(options);
  const held: SourceRecord[][] = [];
  let maker: RowMaker | undefined;
  function* release(): Generator<Row[]> {
    maker ??= new RowMaker(head, options, listener, keyOf);
    for (const records of held.splice(0)) yield maker.rows(records);
  }
  for await (const records of chunks) {
    held.push(records);
    if (maker || head.isCompleteWith(records)) yield* release();
  }
  yield* release();
}

/** A file's first rows, for as long as it takes to see that they have ids. */
class Head {
  readonly records: SourceRecord[] = [];
  readonly documents: JsonObject[] = [];
  hasIds = false;
  #bytes = 0;

  constructor(private readonly options: IdOptions) {}

  isCompleteWith(records: readonly SourceRecord[]): boolean {
    for (const record of records) {
      const document = documentOf(record);
      this.records.push(record);
      this.#bytes += record.json.length;
      if (document) this.documents.push(document);
      this.hasIds ||= document !== undefined && hasValue(document, this.options.idField ?? "id");
      if (this.hasIds && !this.options.generateIds) return true;
      if (this.records.length >= HEAD_ROWS || this.#bytes >= HEAD_BYTES) return true;
    }
    return false;
  }

  /** The first key with such a name whose values could be ids. */
  findKey(isNamed: (key: string) => boolean, isFit: (values: unknown[]) => boolean): string | undefined {
    const keys = new Set(this.documents.flatMap((document) => Object.keys(document).filter(isNamed)));
    return [...keys].find((key) => {
      const values = this.documents.filter((document) => hasValue(document, key)).map((document) => document[key]);
      return values.length > 0 && values.every((value) => typeof value !== "object") && isFit(values);
    });
  }
}

const flat = new FlatDocument();

class RowMaker {
  readonly #key: string;
  readonly #generated: GeneratedIds | undefined;
  #rowNumber = 0;
  #expectsNoIds = false;

  constructor(
    head: Head,
    private readonly options: IdOptions,
    private readonly listener: RowListener,
    keyOf: KeyOf,
  ) {
    const isSettled = head.hasIds || head.documents.length === 0;
    const spelled = isSettled || options.idField !== undefined ? undefined : otherSpellingOfId(head);
    if (spelled) listener.note(`${head.records[0].file}: ${quote(spelled)} is read as "id"`);
    this.#key = options.idField ?? spelled ?? "id";
    if (!isSettled && !spelled) this.#acceptNoIds(head);
    if (this.#expectsNoIds || options.generateIds) this.#generated = new GeneratedIds(keyOf(head.records));
  }

  rows(records: readonly SourceRecord[]): Row[] {
    return records.map((record) => {
      this.#rowNumber++;
      if (record.problem !== undefined) return record;
      const id = this.#usualId(record.json);
      if (id !== undefined) return { file: record.file, line: record.line, json: record.json, id };
      try {
        return this.#row(record);
      } catch (error) {
        if (!(error instanceof ConcordError)) throw error;
        return { ...record, problem: error.message };
      }
    });
  }

  /** The id of a record that needs no change and has no news for the listener, which is therefore never parsed. */
  #usualId(json: Buffer): string | undefined {
    const { knows } = this.listener;
    if (!knows || this.#key !== "id" || this.#expectsNoIds || !flat.read(json)) return undefined;
    for (let value = 0; value < flat.valueCount; value++) {
      const { isId, name } = flat.keys[value];
      if (!isId && !knows(name)) return undefined;
    }
    return flat.id();
  }

  #acceptNoIds(head: Head): void {
    const { file } = head.records[0];
    const { idField, merge, generateIds } = this.options;
    if (idField !== undefined || merge) {
      const keys = Object.keys(head.documents[0]).slice(0, 20).map(quote).join(", ");
      const need = merge ? "--merge needs each row's id, and " : "";
      throw invalid(`${need}${file} has no ${quote(this.#key)}; --id-field can name one of ${keys}`);
    }
    this.#expectsNoIds = true;
    if (generateIds) return;
    const likely = head.findKey(
      (key) => SUGGESTS_ID.test(key) || CAMEL_CASE_ID.test(key),
      (values) => new Set(values).size === head.documents.length,
    );
    const advice = likely ? `; if ${quote(likely)} is the id, say so with --id-field` : "";
    this.listener.note(`${file} has no "id", so ids are generated${advice}`);
  }

  #row(record: SourceRecord): Row {
    const { file, line } = record;
    let document = documentOf(record);
    let { json } = record;
    if (!document || this.#key !== "id" || !hasValue(document, "id")) {
      // This says what is wrong with a record that is no document.
      ParsedDocument.fromUser(json);
      json = this.#withId(record, document as JsonObject);
      document = JSON.parse(json.toString()) as JsonObject;
    } else if (this.#expectsNoIds) {
      this.#expectsNoIds = false;
      this.listener.note(`${formatPlace(record)} has an id, unlike the rows before it; such rows keep theirs`);
    }
    const id = plainId(document) ?? ParsedDocument.fromUser(json).id();
    this.listener.observe(document, record);
    return { file, line, json, id };
  }

  #withId(record: SourceRecord, document: JsonObject): Buffer {
    const members = splitObject(record.json.toString());
    const id = (hasValue(document, this.#key) && members.get(this.#key)) || this.#generate(record, document);
    if (!hasValue(document, "id")) members.delete("id");
    if (this.options.idField === undefined) members.delete(this.#key);
    return withId(id, members);
  }

  #generate(record: SourceRecord, document: JsonObject): string {
    if (this.#generated) return JSON.stringify(this.#generated.idOf(record, document, this.#rowNumber));
    const advice = this.options.merge ? "--merge needs one" : "--generate-ids gives it one";
    throw invalid(`the document has no ${quote(this.#key)}; ${advice}`);
  }
}

function otherSpellingOfId(head: Head): string | undefined {
  return head.findKey(
    (key) => SPELLS_ID.test(key),
    () => true,
  );
}

function hasValue(document: JsonObject, key: string): boolean {
  return Object.hasOwn(document, key) && document[key] !== null && document[key] !== "";
}

/** The usual id. `ParsedDocument` reads the others. */
function plainId({ id }: JsonObject): string | undefined {
  return typeof id === "string" || Number.isSafeInteger(id) ? String(id) : undefined;
}
