/** FlexSearch's own `Index`, which lives in memory and so is built on every start. Usage: flexsearch.js TERMS_FILE */
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { Index } from "flexsearch";
import { answerTimed } from "./timed-searches.ts";

const LIMIT = 10;

// The terms are ready, so its encoder has nothing to do but split them.
const index = new Index({ tokenize: "strict", encode: (text) => text.split(" ") });
for await (const line of createInterface({ input: createReadStream(process.argv[2]) })) {
  const [id, , terms] = line.split("\t");
  index.add(Number(id), terms);
}
const built = `built in ${process.uptime().toFixed(0)} s into ${(process.memoryUsage.rss() / 1e6).toFixed(0)} MB`;
await answerTimed(`FlexSearch's Index, ${built}`, (query) => {
  const words = query.replaceAll("+", "");
  // With `suggest`, a document need not have every word.
  const options = { limit: LIMIT, suggest: !query.startsWith("+") };
  return () => index.search(words, options).map((id) => ({ id, score: 0 }));
});
