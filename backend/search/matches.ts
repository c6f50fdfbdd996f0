import { NO_SCORING } from "../../core/bm25.ts";
import { digestOf } from "../../core/digest.ts";
import type { Matches, MatchesRequest } from "../../core/reads.ts";
import { BLOCK_DOCS, BLOCK_SHIFT } from "../segment/blocks.ts";
import { snapshotIsGone } from "../store/kept-snapshots.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { QueryBinder } from "./bind-query.ts";
import { type Collector, scanMatches } from "./block-scan.ts";
import type { Meter, Steps } from "./steps.ts";

/** A page ends with the block that takes it past either. Deleting it reads the same documents in one turn. */
const PAGE = { documents: 1024, characters: 4 * 1024 * 1024 };

/** A page of a query's matches, in storage order. A position names the snapshot, a segment and a block. */
export function* matches(snapshot: Snapshot, { query, position }: MatchesRequest, meter: Meter): Steps<Matches> {
  const [serial, firstView, firstBlock] = position === "" ? [snapshot.serial, 0, 0] : position.split(":").map(Number);
  if (serial !== snapshot.serial) throw snapshotIsGone();
  const binder = new QueryBinder(query, NO_SCORING, meter);
  const page = { ids: [] as string[], digests: [] as string[], next: "" };
  let characters = 0;
  for (let index = firstView; index < snapshot.views.length && page.next === ""; index++) {
    const view = snapshot.views[index];
    const matcher = yield* binder.bind(view.segment);
    const collector: Collector = {
      wants: (block) => page.next === "" && (index > firstView || block >= firstBlock),
      *collect(block, mask) {
        for (let bit = 0; bit < BLOCK_DOCS; bit++) {
          if ((mask[bit >> 5] & (1 << bit)) === 0) continue;
          const doc = (block << BLOCK_SHIFT) + bit;
          const json = view.segment.stored.get(doc);
          page.ids.push(view.segment.ids.at(doc));
          page.digests.push(digestOf(json));
          characters += json.length;
          if (meter.isDue(4 + (json.length >> 10))) yield;
        }
        const isFull = page.ids.length >= PAGE.documents || characters >= PAGE.characters;
        if (isFull) page.next = `${serial}:${index}:${block + 1}`;
      },
    };
    if (matcher) yield* scanMatches({ view, matcher, meter, effort: binder.effort }, collector);
  }
  return page;
}
