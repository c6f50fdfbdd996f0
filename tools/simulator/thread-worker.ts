import { parentPort, workerData } from "node:worker_threads";
import { asBuffer } from "../../core/json-lines.ts";
import { Schema } from "../../core/schema.ts";
import { measureInTurn } from "./measure.ts";
import type { Assignment } from "./threads.ts";

const { definition, documents, arrangements, requests } = workerData as Assignment;
const archive = {
  schema: new Schema(definition),
  documents: documents.map(({ id, json }) => ({ id, json: asBuffer(json) })),
};
parentPort?.postMessage(await measureInTurn(archive, arrangements, requests, () => {}));
