import { z } from "zod";
import { readJsonFile } from "../../ingest/text-file.ts";

const microseconds = z.number().min(0).max(1e6);

/** What turns counted work into time, in microseconds. `npm run bench:model` fits them to a machine. */
const keys = z.strictObject({
  /** The broker's processor time for a search, besides its calls. */
  search: microseconds,
  /** The processor time for one call to a partition at each end, when many share a message. */
  brokerCall: microseconds,
  backendCall: microseconds,
  /** A backend's processor time for one unit of work. */
  work: microseconds,
  /** What a call adds to a search's latency by travelling alone. Under load calls share messages, so it limits no rate. */
  message: microseconds,
});

const costs = keys.refine(({ search, brokerCall }) => search + brokerCall > 0, "search and brokerCall are both 0");

export type Costs = z.output<typeof costs>;

/** Fitted by `npm run bench:model` on two cores. They are constants so that a seed decides the whole output. */
export const DEFAULT_COSTS: Costs = { search: 133, brokerCall: 13.8, backendCall: 75.7, work: 0.0186, message: 286 };

export function readCosts(path: string): Promise<Costs> {
  return readJsonFile(path, costs);
}
