#!/usr/bin/env node
// A server tunes V8 before it loads anything else.
if (["serve", "broker", "backend"].includes(process.argv[2])) {
  (await import("../../cluster/runtime-tuning.ts")).tuneRuntimeForServing();
}
await import("./program.ts");
