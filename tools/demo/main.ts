/** What `npm start` runs: `concord serve`, with a real collection to search. */
import { tuneRuntimeForServing } from "../../cluster/runtime-tuning.ts";

tuneRuntimeForServing();
const { Command } = await import("commander");
const { addServeFlags, notEmpty } = await import("../program/flags.ts");
const { runProgram } = await import("../program/run-program.ts");

const program = addServeFlags(new Command("npm start --").exitOverride())
  .option("--data <dir>", "the cluster's folder", notEmpty, ".concord")
  .action(async (flags) => (await import("./serve-demo.ts")).serveDemo(flags));

await runProgram(program);
