import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Corpus, CorpusDocument } from "./corpus/corpus.ts";
import type { Engine } from "./engines/engine.ts";

export const UPDATES_PER_SECOND = 1000;
const BATCH = 50;
const PERIOD_MS = (1000 * BATCH) / UPDATES_PER_SECOND;
/** Long enough for a refresh. */
const LEAD_IN_MS = 1000;

/**
 * Runs `work` while random documents are replaced at a steady rate, and gives the updates a second that were
 * acknowledged. A batch leaves on time whether or not the last has been answered, so a slow engine gets no less.
 */
export async function duringUpdates<Result>(
  engine: Pick<Engine, "replace">,
  corpus: Corpus,
  work: () => Promise<Result>,
): Promise<{ result: Result; updatesPerSecond: number }> {
  const start = performance.now();
  const writes: Promise<void>[] = [];
  const timer = setInterval(() => {
    while (start + writes.length * PERIOD_MS <= performance.now()) {
      const write = engine.replace(Array.from({ length: BATCH }, () => revise(corpus)));
      // Its failure is reported below.
      write.catch(() => {});
      writes.push(write);
    }
  }, PERIOD_MS / 5);
  const result = await sleep(LEAD_IN_MS)
    .then(work)
    .finally(() => clearInterval(timer));
  await Promise.all(writes);
  return { result, updatesPerSecond: (1000 * BATCH * writes.length) / (performance.now() - start) };
}

/** Only the title changes, which no search reads, so every answer can still be checked. Both engines index it all anew. */
export function revise(corpus: Corpus): CorpusDocument {
  const document = corpus.document(randomInt(corpus.size) + 1);
  return { ...document, title: `${document.title} revision ${randomInt(1000)}` };
}
