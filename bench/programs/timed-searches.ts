import { createInterface } from "node:readline";

type Hits = readonly { readonly id: string | number; readonly score: number }[];

/** The program's side of a `SearchProgram`. `prepare` reads a request off the clock, and gives the search to time. */
export async function answerTimed(
  description: string,
  prepare: (line: string) => () => Promise<Hits> | Hits,
): Promise<void> {
  console.log(description);
  const searches = [];
  for await (const line of createInterface({ input: process.stdin })) {
    if (line !== "") {
      searches.push(prepare(line));
      continue;
    }
    const replies: string[] = [];
    for (const search of searches.splice(0)) {
      const start = process.hrtime.bigint();
      const hits = await search();
      const nanoseconds = process.hrtime.bigint() - start;
      replies.push([nanoseconds, ...hits.flatMap(({ id, score }) => [id, score])].join(" "));
    }
    console.log(replies.join("\n"));
  }
}
