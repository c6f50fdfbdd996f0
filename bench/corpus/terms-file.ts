import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cachedFolder, digestOf } from "../folders.ts";
import { termsOf } from "../reference/token-index.ts";
import type { Stage } from "../stage.ts";
import type { Corpus } from "./corpus.ts";

const FILE = "terms.tsv";
const LINES_PER_WRITE = 10_000;

/**
 * The corpus for peers whose indexing is not timed, so that they hold exactly Concord's terms. Each line has the id,
 * the date in ms and the body's terms, with tabs between. `digest` is that of the content.
 */
export async function termsFile(stage: Stage): Promise<{ path: string; digest: string }> {
  const inputs = digestOf(stage.corpus.digest, `${linesOf}`, `${termsOf}`);
  const folder = await cachedFolder(stage.folder("terms"), inputs, (empty) =>
    writeFile(join(empty, FILE), linesOf(stage.corpus)),
  );
  const path = join(folder, FILE);
  return { path, digest: digestOf(readFileSync(path)) };
}

function* linesOf(corpus: Corpus): Generator<string> {
  let lines = "";
  for (let id = 1; id <= corpus.size; id++) {
    const { date, body } = corpus.document(id);
    lines += `${id}\t${Date.parse(date)}\t${termsOf(body).join(" ")}\n`;
    if (id % LINES_PER_WRITE > 0 && id < corpus.size) continue;
    yield lines;
    lines = "";
  }
}
