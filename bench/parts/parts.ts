import { coldFilter } from "./cold-filter.ts";
import { commandLine, simulator } from "./commands.ts";
import { features } from "./features.ts";
import { footprint } from "./footprint.ts";
import { partitions, smallCache } from "./layouts.ts";
import { flexSearch, lucene, xapian } from "./libraries.ts";
import { millionValues } from "./million-values.ts";
import { moving } from "./moving.ts";
import { longDocuments, smallCorpus } from "./other-corpora.ts";
import { overload } from "./overload.ts";
import type { Part } from "./part.ts";
import { ranking } from "./ranking.ts";
import { replicas } from "./replicas.ts";
import { restart } from "./restart.ts";
import { unary } from "./unary.ts";
import { vectors } from "./vectors.ts";
import { deletes, updates } from "./writes.ts";

/** In running order. */
export const PARTS: readonly Part[] = [
  // On warm servers.
  ranking,
  features,
  footprint,
  unary,
  xapian,
  commandLine,
  overload,
  // These restart Concord.
  smallCache,
  restart,
  coldFilter,
  // These change the documents.
  updates,
  deletes,
  // Without the servers.
  lucene,
  flexSearch,
  smallCorpus,
  longDocuments,
  partitions,
  moving,
  replicas,
  millionValues,
  simulator,
  vectors,
];
