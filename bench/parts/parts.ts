import { coldFilter } from "./cold-filter.ts";
import { features } from "./features.ts";
import { footprint } from "./footprint.ts";
import { lucene } from "./lucene.ts";
import { millionValues } from "./million-values.ts";
import type { Part } from "./part.ts";
import { ranking } from "./ranking.ts";
import { restart } from "./restart.ts";

/** In running order: those that need warm servers, those that restart or change them, then those without them. */
export const PARTS: readonly Part[] = [ranking, features, footprint, restart, coldFilter, lucene, millionValues];
