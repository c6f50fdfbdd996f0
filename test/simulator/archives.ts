import { Schema } from "../../core/schema.ts";
import { parseLayoutName } from "../../tools/simulator/layout-names.ts";
import { layoutOf } from "../../tools/simulator/layouts.ts";
import { DEFAULT_COSTS } from "../../tools/simulator/model/costs.ts";
import { simulate } from "../../tools/simulator/simulate.ts";

const FIELDS = { title: { type: "text" }, source: { type: "keyword" }, date: { type: "date" } };

export function archiveOf(documents, fields: object = FIELDS) {
  const archived = documents.map((document) => ({
    id: String(document.id),
    json: Buffer.from(JSON.stringify(document)),
  }));
  return { schema: new Schema({ fields }), documents: archived };
}

export const layoutIn = (archive, by) => layoutOf(parseLayoutName(by), archive);

/** Models nothing unless it is asked to. */
export function simulated(archive, by: string, { model = {}, ...options } = {}) {
  const deployment = { replicas: 2, slowdown: 4, brokers: 1, costs: DEFAULT_COSTS };
  return simulate(archive, {
    partitions: [3],
    by: by.split(",").map(parseLayoutName),
    seed: 1,
    model: { documents: 1e9, partitions: [], ...deployment, ...model },
    ...options,
  });
}

export const range = (length: number) => [...Array(length).keys()];
