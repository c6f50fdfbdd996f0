/** The ways of sharing documents out among partitions. */
import { hash } from "node:crypto";
import { invalid, quote } from "../../core/errors.ts";
import { partitionOf } from "../../core/ids.ts";
import type { Field } from "../../core/schema.ts";
import { canonical } from "../ingest/generated-ids.ts";
import { formatCount } from "../program/terminal.ts";
import { type Archive, parsed } from "./archive.ts";
import { cutIntoRanges } from "./date-ranges.ts";
import { FieldKeys, type Key } from "./field-keys.ts";
import { percent } from "./figures.ts";
import type { LayoutName } from "./layout-names.ts";

/** Below this share of the documents, missing values and lists change too little to mention. */
const NOTABLE_SHARE = 0.02;

/** Each document's partition, in the archive's order. */
export type Placement = Uint16Array;

export interface Layout extends LayoutName {
  /** For `date` and `field`. */
  readonly keys?: FieldKeys;
  place(partitions: number): Placement;
}

export function layoutOf(name: LayoutName, archive: Archive): Layout {
  const { by, kind } = name;
  const { documents, schema } = archive;
  if (kind === "mod" || kind === "hash") {
    return { ...name, place: (count) => Uint16Array.from(documents, ({ id }) => partitionOf(id, count, kind)) };
  }
  if (kind === "digest") {
    const digests = documents.map(({ json }) => digestOf(json));
    return { ...name, place: (count) => Uint16Array.from(digests, (digest) => digest % count) };
  }
  const keys = new FieldKeys(checkType(name, schema.require(name.field as string, `--by ${by}`)), parsed(documents));
  if (keys.documentsWithout === documents.length) throw invalid(`--by ${by}: no document has ${quote(name.field)}`);
  const place = (count: number) => {
    const partitionOfKey = kind === "date" ? cutIntoRanges(keys, count) : packValues(keys.counts, count);
    return Uint16Array.from(keys.keys, (key) => partitionOfKey.get(key) as number);
  };
  return { ...name, keys, place };
}

function checkType({ by, kind }: LayoutName, field: Field): Field {
  const types = kind === "date" ? ["date", "number"] : ["keyword", "text", "number", "date", "boolean"];
  if (types.includes(field.type)) return field;
  const advice = kind === "date" ? `; --field ${field.name}:date reads it as a date` : "";
  throw invalid(`--by ${by}: ${quote(field.name)} is a ${field.type} field${advice}`);
}

function digestOf(json: Buffer): number {
  return hash("sha256", canonical({ ...JSON.parse(json.toString()), id: null }), "buffer").readUInt32BE();
}

/** Each value, the commonest first, goes whole to the partition that is smallest so far. */
export function packValues(counts: ReadonlyMap<Key, number>, partitions: number): Map<Key, number> {
  const sizes = new Array<number>(partitions).fill(0);
  const placed = new Map<Key, number>();
  for (const [key, count] of [...counts].sort(([, left], [, right]) => right - left)) {
    const smallest = sizes.indexOf(Math.min(...sizes));
    sizes[smallest] += count;
    placed.set(key, smallest);
  }
  return placed;
}

/** What a reader must know to trust a layout's figures. */
export function caveatsOf({ by, keys }: Layout, mostPartitions: number): string[] {
  if (!keys) return [];
  const total = keys.keys.length;
  const name = quote(keys.field.name);
  const some = (count: number) =>
    `${formatCount(count)} of ${formatCount(total, "document")} (${percent(count / total)})`;
  const values = keys.counts.size - Math.sign(keys.documentsWithout);
  const caveats: string[] = [];
  if (keys.documentsWithout >= total * NOTABLE_SHARE) {
    caveats.push(`${some(keys.documentsWithout)} lack ${name}, and all of them go to one partition`);
  }
  if (keys.documentsWithLists >= total * NOTABLE_SHARE) {
    caveats.push(`${some(keys.documentsWithLists)} have several values of ${name}, and go by the first`);
  }
  if (keys.counts.size < mostPartitions) {
    caveats.push(`${name} has ${formatCount(values, "value")}, too few to fill ${mostPartitions} partitions`);
  }
  return caveats.map((caveat) => `${by}: ${caveat}.`);
}
